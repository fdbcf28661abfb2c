"""Every figure of a finished experiment. Lists of values follow the order of `Report.measures`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from experiments.evaluation import Protocol
from experiments.models import Experiment, StoredReport

SIGNIFICANCE = 0.05
PLACES = 4


@dataclass
class Test:
    """A row against the baseline on one measure. See `evaluation.Comparison`."""

    difference: float
    interval: list[float] | None
    effect_size: float | None
    p_t: float
    p_t_holm: float
    p_randomisation: float
    p_randomisation_holm: float
    wins: int
    ties: int
    losses: int

    @property
    def verdict(self) -> int:
        """1 if significantly better than the baseline, -1 if worse, otherwise 0."""
        return int(np.sign(self.difference)) if self.p_t_holm < SIGNIFICANCE else 0


@dataclass
class Row:
    """A system, an uploaded run, or a sweep with each topic under its held-out setting."""

    name: str
    sources: list[int]  # the system behind each topic; just one if it is the same for all
    uploaded: bool
    by_round: list[list[float]]  # the means after 0, 1, 2... rounds of feedback
    precision: list[float]  # at the 11 levels of recall
    judged: list[float]  # per topic, after reading each ranking
    found: list[float]
    found_per_judgment: float
    tests: list[Test]  # none for the baseline

    @property
    def means(self) -> list[float]:
        return self.by_round[-1]

    def source(self, topic: int) -> int:
        return self.sources[topic if len(self.sources) > 1 else 0]


@dataclass
class Setting:
    values: list[Any]
    means: list[float]  # over all topics
    folds: int  # how many chose it


@dataclass
class Sweep:
    row: int
    parameters: list[str]
    settings: list[Setting]
    best: int  # on all topics
    best_system: str

    @property
    def folds(self) -> int:
        return sum(setting.folds for setting in self.settings)


@dataclass
class Report:
    protocol: str
    measures: list[str]
    topics: list[str]  # all that were searched
    rows: list[Row]  # the baseline first
    sweeps: list[Sweep]
    notices: list[str]
    by_topic: np.ndarray  # rows by measures by topics; NaN for a topic with nothing left to find

    @property
    def rounds(self) -> int:
        return len(self.rows[0].by_round) - 1

    @property
    def protocol_label(self) -> str:
        return Protocol(self.protocol).label if self.rounds else "Whole collection"

    @property
    def flatters(self) -> bool:
        return self.protocol == Protocol.WHOLE and self.rounds > 0

    @cached_property
    def measured(self) -> list[int]:
        """The places of the topics that are in the means."""
        return list(np.flatnonzero(~np.isnan(self.by_topic[0, 0])).tolist())

    @cached_property
    def highest(self) -> list[float]:
        return list(np.max([row.means for row in self.rows], axis=0).tolist())

    def is_best(self, row: Row, measure: int) -> bool:
        """Means that print alike share the mark."""
        same = round(row.means[measure], PLACES) == round(self.highest[measure], PLACES)
        return same and len(self.rows) > 1

    def ranked(self, measure: int) -> list[int]:
        """The places of the rows other than the baseline, best first."""
        return sorted(range(1, len(self.rows)), key=lambda at: -self.rows[at].means[measure])

    def differences(self, row: int, measure: int) -> list[tuple[int, float]]:
        """Each measured topic's place and its difference from the baseline, greatest first."""
        change = (self.by_topic[row, measure] - self.by_topic[0, measure]).tolist()
        return sorted(((at, change[at]) for at in self.measured), key=lambda pair: -pair[1])

    def save(self, experiment: Experiment, removed: Mapping[str, np.ndarray]) -> None:
        summary = asdict(self)
        stored = {
            "by_topic": summary.pop("by_topic").astype("<f8").tobytes(),
            "summary": summary,
            "removed": {topic: documents.tolist() for topic, documents in removed.items()},
        }
        StoredReport.objects.update_or_create(stored, experiment=experiment)

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        stored = StoredReport.objects.defer("removed").get(experiment=experiment)
        summary = stored.summary
        rows = [Row(**r | {"tests": [Test(**t) for t in r["tests"]]}) for r in summary["rows"]]
        sweeps = [
            Sweep(**each | {"settings": [Setting(**setting) for setting in each["settings"]]})
            for each in summary["sweeps"]
        ]
        by_topic = np.frombuffer(stored.by_topic, "<f8").reshape(
            len(rows), len(summary["measures"]), -1
        )
        return cls(**summary | {"rows": rows, "sweeps": sweeps, "by_topic": by_topic})


TEST_FIELDS = [field.name for field in fields(Test)]


def removed_documents(experiment: Experiment) -> dict[str, np.ndarray]:
    """By topic, the documents that the common residual lacks. Empty under other protocols."""
    removed = StoredReport.objects.values_list("removed", flat=True).get(experiment=experiment)
    return {topic: np.array(documents, np.int32) for topic, documents in removed.items()}
