"""Relevant documents found for the effort of judging: fair whatever each system showed.

A document is found when the qrels call it relevant and the searcher, having read it, agrees.
"""

from typing import NamedTuple

import numpy as np

from experiments.evaluation.measures import ratio
from experiments.evaluation.outcomes import Outcome, Outcomes


class Gain(NamedTuple):
    """Running totals, topics by rounds. Column 0 is the reading of the first ranking."""

    judged: np.ndarray
    found: np.ndarray

    @property
    def per_judgment(self) -> np.ndarray:
        """Each topic's relevant documents found per judgment, over the whole search."""
        return ratio(self.found[:, -1], self.judged[:, -1])


def gain_by_round(outcomes: Outcomes, rounds: int) -> Gain:
    """A searcher who stopped early keeps the totals of the last round."""
    judged, found = np.zeros((2, len(outcomes), rounds + 1), int)
    for row, outcome in enumerate(outcomes.values()):
        for column, finds in enumerate(_finds(outcome.until(rounds))):
            judged[row, column], found[row, column] = len(finds), finds.sum()
    return Gain(judged.cumsum(axis=1), found.cumsum(axis=1))


def gain_by_judgment(outcomes: Outcomes) -> np.ndarray:
    """The mean number found after 1, 2, 3... judgments."""
    searches = [np.concatenate(_finds(outcome)) for outcome in outcomes.values()]
    found = np.zeros(max(map(len, searches), default=0))
    for finds in searches:
        found[: len(finds)] += finds
    return found.cumsum() / max(len(searches), 1)


def _finds(outcome: Outcome) -> list[np.ndarray]:
    return [(outcome.true_grades(each.judged) >= 1) & (each.grades >= 1) for each in outcome.rounds]
