"""How a simulated person judges, and when they stop. Nothing here knows of rankings."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from search.errors import Refusal

MOST_ROUNDS = 100
MOST_JUDGMENTS_PER_ROUND = 1000


@dataclass(frozen=True)
class Assessor:
    """Judges as the qrels do, but for mistakes.

    A mistake depends on the seed, the topic and the document alone. So every system meets the same
    mistakes, and neither the order of the work nor its division into jobs changes them.
    """

    miss: float = 0.0  # the chance of calling a relevant document not relevant
    false_relevant: float = 0.0  # the chance of the opposite
    seed: int = 0

    def __post_init__(self) -> None:
        for name, chance in (("miss", self.miss), ("false_relevant", self.false_relevant)):
            if not isinstance(chance, int | float) or not 0 <= chance <= 1:
                raise Refusal(f"{name} must be a chance from 0 to 1, not {chance!r}.")

    def grade(self, topic: str, document: str, true_grade: int) -> int:
        relevant = true_grade >= 1
        chance = self.miss if relevant else self.false_relevant
        if chance and self._draw(topic, document) < chance:
            return int(not relevant)
        return max(true_grade, 0)

    def _draw(self, topic: str, document: str) -> float:
        digest = hashlib.sha256(f"{self.seed}\0{topic}\0{document}".encode()).digest()
        return int.from_bytes(digest[:6]) / 2**48


@dataclass(frozen=True)
class SimulatedSearcher:
    """Reads the best unjudged documents from the top, asks for a new ranking, and repeats."""

    judge: int = 15  # documents per round
    rounds: int = 1  # of feedback
    miss: float = 0.0
    false_relevant: float = 0.0
    patience: int = 0  # stop after so many non-relevant documents in a row; 0 for never
    target: int = 0  # stop once so many are judged relevant; 0 for never
    seed: int = 0

    def __post_init__(self) -> None:
        most_judgments = MOST_JUDGMENTS_PER_ROUND * MOST_ROUNDS
        for name, least, most in (
            ("judge", 1, MOST_JUDGMENTS_PER_ROUND),
            ("rounds", 0, MOST_ROUNDS),
            ("patience", 0, most_judgments),
            ("target", 0, most_judgments),
        ):
            value = getattr(self, name)
            if not isinstance(value, int) or not least <= value <= most:
                raise Refusal(
                    f"{name} must be a whole number from {least} to {most:,}, not {value!r}."
                )
        self.assessor()  # refuses bad chances now, before a job is queued

    def assessor(self) -> Assessor:
        return Assessor(self.miss, self.false_relevant, self.seed)

    def stops_after(self, grades: Sequence[int]) -> int | None:
        """How many of a search's grades, in the order judged, it takes to end it; None if more."""
        if not (self.target or self.patience):
            return None
        found = in_vain = 0
        for count, grade in enumerate(grades, 1):
            found, in_vain = (found + 1, 0) if grade >= 1 else (found, in_vain + 1)
            if 0 < self.target <= found or 0 < self.patience <= in_vain:
                return count
        return None
