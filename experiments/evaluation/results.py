"""The values of some measures for one system, topic by topic."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from experiments.evaluation.hits import JudgedRun
from experiments.evaluation.measures import Measure, parse_measure
from search.errors import Refusal


@dataclass(frozen=True, eq=False)
class Evaluation(Mapping[str, float]):
    """Reads as {measure: mean}, and keeps each topic's values."""

    topics: tuple[str, ...]  # those in the means
    by_measure: dict[str, np.ndarray]  # in the order of `topics`
    unanswered: tuple[str, ...] = ()  # have no results: they score 0 and stay in the means
    unjudged: tuple[str, ...] = ()  # in the run and not in the qrels: left out
    exhausted: tuple[str, ...] = ()  # have no relevant document in the residual: left out

    @classmethod
    def of(
        cls,
        run: JudgedRun,
        topics: Iterable[str],
        measures: Iterable[Measure],
        unjudged: Iterable[str] = (),
        exhausted: Iterable[str] = (),
    ) -> "Evaluation":
        topics = tuple(topics)
        return cls(
            topics,
            {str(measure): measure(run) for measure in measures},
            tuple(topics[at] for at in np.flatnonzero(run.retrieved == 0)),
            tuple(unjudged),
            tuple(exhausted),
        )

    def __getitem__(self, measure: str) -> float:
        return float(self.by_measure[measure].mean())

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_measure)

    def __len__(self) -> int:
        return len(self.by_measure)

    def __repr__(self) -> str:
        means = ", ".join(f"{measure}={mean:.4f}" for measure, mean in self.items())
        return f"Evaluation({means}; {len(self.topics)} topics)"

    @property
    def means(self) -> dict[str, float]:
        return dict(self)

    def column(self, measure: str) -> np.ndarray:
        """One measure's values, in the order of `topics`."""
        name = str(parse_measure(measure))
        if name not in self.by_measure:
            raise Refusal(f"{name} was not measured, only {', '.join(self)}.")
        return self.by_measure[name]

    def per_topic(self, measure: str) -> dict[str, float]:
        return dict(zip(self.topics, self.column(measure).tolist(), strict=True))

    def notices(self) -> list[str]:
        """A sentence for each kind of topic that a reader of the means should know about."""
        kinds = {
            "Topics with no results, scored 0": self.unanswered,
            "Topics with no judgments, left out": self.unjudged,
            "Topics with nothing relevant left to find, left out": self.exhausted,
        }
        return [f"{kind} ({len(ids)}): {some(ids, 20)}." for kind, ids in kinds.items() if ids]


def some(ids: Iterable[str], most: int = 5) -> str:
    """The first few ids, for a message."""
    listed = [str(each) for each in ids]
    return ", ".join(listed[:most]) + (", …" if len(listed) > most else "") or "none"


def paired_values(evaluations: Mapping[str, Evaluation], measure: str) -> np.ndarray:
    """Systems by topics, in the first system's order of topics. All must share their topics."""
    (first, topics), *others = ((name, each.topics) for name, each in evaluations.items())
    for name, theirs in others:
        if apart := set(topics) ^ set(theirs):
            raise Refusal(
                f"“{first}” and “{name}” were measured on different topics ({some(sorted(apart))})."
                " Use the same qrels and a common residual."
            )
    rows = [each.per_topic(measure) for each in evaluations.values()]
    return np.array([[row[topic] for topic in topics] for row in rows])
