"""Ways to measure feedback, which differ in what becomes of the documents already judged."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import TYPE_CHECKING

import numpy as np

from experiments.evaluation.hits import JudgedRun
from experiments.evaluation.measures import DEFAULT_MEASURES, parse_measures
from experiments.evaluation.outcomes import NO_DOCUMENTS, Outcomes, number_documents
from experiments.evaluation.results import Evaluation, some
from experiments.evaluation.runs import NOTHING_LEFT, Qrels
from search.errors import Refusal

if TYPE_CHECKING:
    from search.engine.strings import Strings

DEPTH = 1000


class Protocol(StrEnum):
    RESIDUAL = "residual"
    FROZEN = "frozen"
    WHOLE = "whole"

    @property
    def label(self) -> str:
        return {
            "residual": "Residual collection",
            "frozen": "Frozen ranks",
            "whole": "Whole collection (flatters feedback)",
        }[self]

    @classmethod
    def _missing_(cls, value: object) -> None:
        raise Refusal(f"Unknown protocol “{value}”. Choose from {', '.join(cls)}.")


class Trial:
    """Systems that met the same topics, seen under one protocol.

    The residual is common: what any system was told about, in any round, is taken from every
    system and every round. All the figures of a trial can therefore stand side by side.
    Systems too many to hold at once can each have a trial, given the `removed` of them all.
    """

    def __init__(
        self,
        systems: Mapping[str, Outcomes],
        protocol: str = "residual",
        depth: int = DEPTH,
        removed: Mapping[str, np.ndarray] | None = None,
    ) -> None:
        self.systems, self.protocol, self.depth = systems, Protocol(protocol), depth
        first = _first_of_matching(systems)
        self.removed: Mapping[str, np.ndarray] = {}
        if self.protocol is Protocol.RESIDUAL:
            self.removed = removed or fed_back(systems.values())
        self.exhausted: list[str] = []  # the topics left out, with nothing relevant to find
        self._grades: dict[str, np.ndarray] = {}
        for topic, outcome in first.items():
            grades = outcome.grades
            if self.protocol is Protocol.RESIDUAL:
                grades = grades[_outside(outcome.documents, self.removed[topic])]
                if grades.max(initial=0) < 1:
                    self.exhausted.append(topic)
                    continue
            self._grades[topic] = grades
        if not self._grades:
            raise Refusal(NOTHING_LEFT)

    @property
    def rounds(self) -> int:
        """The most rounds of feedback that any search had."""
        return max(len(each.rounds) for of in self.systems.values() for each in of.values()) - 1

    def ranking(self, system: str, topic: str, after: int | None = None) -> np.ndarray:
        """The documents that are measured after so many rounds of feedback (default: all)."""
        outcome = self.systems[system][topic]
        if after is not None:
            outcome = outcome.until(after)
        ranking = outcome.rounds[-1].ranking
        if self.protocol is Protocol.RESIDUAL:
            ranking = ranking[_outside(ranking, self.removed[topic])]
        elif self.protocol is Protocol.FROZEN:
            seen = outcome.fed_back
            ranking = np.concatenate([seen, ranking[_outside(ranking, seen)]])
        return ranking[: self.depth]

    def evaluate(
        self, measures: str | Iterable[object] = DEFAULT_MEASURES, after: int | None = None
    ) -> dict[str, Evaluation]:
        """Every system after so many rounds of feedback (default: all)."""
        wanted, topics = parse_measures(measures), self._grades
        evaluations = {}
        for system, outcomes in self.systems.items():
            rankings = [outcomes[t].true_grades(self.ranking(system, t, after)) for t in topics]
            run = JudgedRun.gather(rankings, list(topics.values()))
            evaluations[system] = Evaluation.of(run, topics, wanted, exhausted=self.exhausted)
        return evaluations

    def run(
        self, system: str, ids: "Strings", after: int | None = None, qrels: Qrels | None = None
    ) -> dict[str, list[tuple[str, float]]]:
        """What `evaluate` measures, as a run whose scores count down to 1. `ids` is the index's.

        Another tool's run may hold documents that the index lacks. `qrels` names the judged ones.
        """
        run = {}
        for topic in self.systems[system]:
            ranking = self.ranking(system, topic, after)
            names = ids.take(ranking.clip(min=0))
            if len(lacking := np.flatnonzero(ranking < 0)):
                judged = list(qrels[topic]) if qrels else []
                known = dict(zip(number_documents(judged, ids).tolist(), judged, strict=True))
                for at in lacking:
                    names[at] = known.get(ranking[at], f"not-indexed{ranking[at]}")
            run[topic] = list(zip(names, np.arange(len(names), 0, -1.0).tolist(), strict=True))
        return run

    def residual(self, ids: "Strings") -> dict[str, list[str]]:
        """The ids taken from each topic, with which `evaluate` scores an exported run."""
        return {topic: ids.take(documents) for topic, documents in self.removed.items()}


def fed_back(systems: Iterable[Outcomes]) -> dict[str, np.ndarray]:
    """By topic, the documents that any of the systems was told about."""
    told: dict[str, np.ndarray] = {}
    for outcomes in systems:
        for topic, outcome in outcomes.items():
            told[topic] = np.union1d(told.get(topic, NO_DOCUMENTS), outcome.fed_back)
    return told


def _outside(documents: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.isin(documents, others, invert=True, kind="table")


def _first_of_matching(systems: Mapping[str, Outcomes]) -> Outcomes:
    first = next(iter(systems.values()), {})
    if not first:
        raise Refusal("There is nothing to evaluate: it takes a system and a judged topic.")
    for name, outcomes in systems.items():
        if apart := first.keys() ^ outcomes.keys():
            raise Refusal(f"“{name}” was run on other topics: {some(sorted(apart))}.")
    return first
