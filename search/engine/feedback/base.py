"""What every feedback method is."""

from typing import ClassVar, NamedTuple

import numpy as np
from numpy import ndarray

from search.engine.derived import Derived
from search.engine.explanation import Explanation
from search.engine.matrix import Vector
from search.engine.models import MODELS, Model
from search.engine.parameters import Parameter, Settings
from search.engine.scoring import NO_DOCUMENTS, Hits


class Evidence(NamedTuple):
    """The judged documents that have terms, in collection order."""

    documents: ndarray = NO_DOCUMENTS
    grades: ndarray = np.zeros(0)
    rounds: ndarray = np.zeros(0)
    scores: ndarray | None = None  # from the first ranking, when feedback is pseudo

    @classmethod
    def assumed(cls, hits: Hits) -> "Evidence":
        """The top of a ranking, taken as relevant."""
        order, ones = np.argsort(hits.documents), np.ones(len(hits.documents))
        return cls(hits.documents[order], ones, ones, hits.scores[order])

    @property
    def relevant(self) -> ndarray:
        return self.documents[self.grades >= 1]

    @property
    def nonrelevant(self) -> ndarray:
        return self.documents[self.grades < 1]

    def of_round(self, number: int) -> "Evidence":
        keep = self.rounds == number
        return Evidence(self.documents[keep], self.grades[keep], self.rounds[keep])


class Feedback:
    """Makes a new query from the typed one and all the evidence so far.

    This base class is the method `none`: judgments change nothing.
    """

    label: ClassVar[str] = "No feedback"
    models: ClassVar[tuple[str, ...]] = tuple(MODELS)

    def __init__(self, model: Model, settings: Settings) -> None:
        self.model = model
        self.index = model.index
        self.settings = settings

    @classmethod
    def parameters(cls, model: str) -> tuple[Parameter, ...]:
        return ()

    @classmethod
    def needs(cls, settings: Settings) -> list[Derived]:
        """The costly data that must be built before this method can run."""
        return []

    def rewrite(self, query: Vector, evidence: Evidence) -> Vector:
        """The new query. Called only when there is evidence."""
        return query

    def rank(self, query: Vector, evidence: Evidence, top: int, exclude: ndarray) -> Hits:
        """Rank for the final query. The evidence may be empty."""
        return self.model.rank(query, top, exclude)

    def explain(self, query: Vector, evidence: Evidence, document: int) -> Explanation:
        return self.model.explain(query, document)

    def explain_query(self, typed: Vector, evidence: Evidence) -> dict[int, Explanation]:
        """The working of `rewrite`, by term, where the method can show one."""
        return {}

    def sources(self, typed: Vector, evidence: Evidence) -> ndarray:
        """The judged documents whose terms `rewrite` reads."""
        return evidence.relevant


def terms_parameter(default: int) -> Parameter:
    return Parameter("terms", default, "How many new terms to add, at most", high=1_000_000)
