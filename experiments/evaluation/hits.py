"""What measures need to know of a run: where the judged documents stand, for all topics at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Hits:
    """One entry per judged document in a ranking, ordered by topic and then by rank."""

    topics: int
    topic: np.ndarray
    rank: np.ndarray  # from 1
    grade: np.ndarray

    @classmethod
    def gather(cls, ranks: Sequence[ArrayLike], grades: Sequence[ArrayLike]) -> "Hits":
        """From each topic's ranks and grades."""
        topic = np.repeat(np.arange(len(ranks)), [np.size(each) for each in ranks])
        return cls(len(ranks), topic, np.concatenate(ranks), np.concatenate(grades))

    def where(self, keep: np.ndarray) -> "Hits":
        return Hits(self.topics, self.topic[keep], self.rank[keep], self.grade[keep])

    def total(self, values: np.ndarray | None = None) -> np.ndarray:
        """Per topic, the sum of a value given for each hit; without one, the number of hits."""
        return np.bincount(self.topic, values, self.topics).astype(float)

    def best(self, values: np.ndarray) -> np.ndarray:
        """Per topic, the largest of a value given for each hit, or 0."""
        largest = np.zeros(self.topics)
        np.maximum.at(largest, self.topic, values)
        return largest

    def count_before(self, marked: np.ndarray) -> np.ndarray:
        """For each hit, how many of its topic's earlier hits are marked."""
        before = np.cumsum(marked) - marked
        return before - before[np.searchsorted(self.topic, self.topic)]

    @cached_property
    def place(self) -> np.ndarray:
        """For each hit, 1 if it is its topic's first, 2 if its second, and so on."""
        return self.count_before(np.ones(len(self.topic), int)) + 1


@dataclass(frozen=True)
class JudgedRun:
    """A run laid against qrels."""

    found: Hits
    ideal: Hits  # every judged document, best grade first
    retrieved: np.ndarray  # the length of each topic's ranking

    @classmethod
    def gather(cls, rankings: Sequence[np.ndarray], qrels: Sequence[np.ndarray]) -> "JudgedRun":
        """From each topic's grades in rank order (NaN where unjudged), and in the qrels."""
        places = [np.flatnonzero(~np.isnan(grades)) for grades in rankings]
        found = Hits.gather(
            [at + 1 for at in places],
            [grades[at] for grades, at in zip(rankings, places, strict=True)],
        )
        ideal = Hits.gather(
            [np.arange(1, len(grades) + 1) for grades in qrels],
            [np.sort(grades)[::-1] for grades in qrels],
        )
        return cls(found, ideal, np.array([len(grades) for grades in rankings]))
