"""The record of one system on one topic, from which every protocol and figure is computed.

Documents are numbered by their place in the index, so a record is small and measuring it needs
no work per document in Python.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from experiments.evaluation.runs import (
    Qrels,
    Results,
    grades_by_id,
    ranked_ids,
    require_shared_topics,
)

if TYPE_CHECKING:
    from search.engine.strings import Strings

NO_DOCUMENTS = np.zeros(0, np.int32)


class Round(NamedTuple):
    ranking: np.ndarray  # with the documents judged earlier still in it
    judged: np.ndarray = NO_DOCUMENTS  # what the searcher went on to read of it, in order
    grades: np.ndarray = NO_DOCUMENTS  # as the searcher gave them, mistakes included


@dataclass(frozen=True, eq=False)
class Outcome:
    """`rounds[0]` is the typed query's; each later one follows from all the judgments before it."""

    rounds: tuple[Round, ...]
    documents: np.ndarray  # the topic's qrels, ascending; below 0 if the index lacks them
    grades: np.ndarray

    @classmethod
    def of(cls, rounds: Iterable[Round], documents: np.ndarray, grades: Iterable[int]) -> "Outcome":
        order = np.argsort(documents)
        return cls(tuple(rounds), documents[order], np.fromiter(grades, np.int32)[order])

    def until(self, number: int) -> "Outcome":
        """As it stood after so many rounds of feedback: `until(0)` is the system without any."""
        return replace(self, rounds=self.rounds[: number + 1])

    @property
    def fed_back(self) -> np.ndarray:
        """The documents that the last ranking was told about, in the order judged."""
        return np.concatenate([NO_DOCUMENTS, *(each.judged for each in self.rounds[:-1])])

    def true_grades(self, documents: np.ndarray) -> np.ndarray:
        """The qrels' grade of each document, or NaN."""
        at = np.searchsorted(self.documents, documents).clip(max=len(self.documents) - 1)
        return np.where(self.documents[at] == documents, self.grades[at], np.nan)

    def to_bytes(self) -> bytes:
        """The width of an integer, then the number of arrays, their lengths and the arrays.

        Rankings are close to random, so deflating them costs much and saves little.
        """
        arrays = [self.documents, self.grades, *(array for each in self.rounds for array in each)]
        packed = np.concatenate([[len(arrays)], [len(array) for array in arrays], *arrays])
        width = 2 if np.abs(packed).max() < 2**15 else 4
        return bytes([width]) + packed.astype(f"<i{width}").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Outcome":
        packed = np.frombuffer(data, f"<i{data[0]}", offset=1).astype(np.int32)
        lengths, body = np.split(packed[1:], packed[:1])
        documents, grades, *rest = np.split(body, np.cumsum(lengths)[:-1])
        rounds = (Round(*rest[at : at + 3]) for at in range(0, len(rest), 3))
        return cls(tuple(rounds), documents, grades)


Outcomes = Mapping[str, Outcome]  # one system's, by topic


def number_documents(names: Sequence[str], ids: "Strings") -> np.ndarray:
    """Places among the index's `ids`, and -1, -2 and so on for the names that it lacks."""
    places = ids.find(names)
    return np.where(places < 0, -np.cumsum(places < 0, dtype=int), places).astype(np.int32)


def outcomes_of_run(run: Mapping[str, Results], qrels: Qrels, ids: "Strings") -> dict[str, Outcome]:
    """Another tool's run as a system without feedback, to stand beside simulated ones."""
    require_shared_topics(run, qrels, "run")
    outcomes = {}
    for topic, grades in qrels.items():
        if grades := grades_by_id(topic, grades):
            ranked = ranked_ids(topic, run.get(topic, ()))
            names = list(dict.fromkeys([*grades, *ranked]))
            numbers = number_documents(names, ids)
            number_of = dict(zip(names, numbers.tolist(), strict=True))
            ranking = np.array([number_of[each] for each in ranked], np.int32)
            outcomes[topic] = Outcome.of([Round(ranking)], numbers[: len(grades)], grades.values())
    return outcomes
