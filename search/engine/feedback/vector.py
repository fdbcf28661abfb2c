"""Rocchio's method and Ide's two: move the query towards the relevant documents.

Baeza-Yates and Ribeiro-Neto, 5.2.1, with every vector first scaled to length 1.
"""

from typing import ClassVar

import numpy as np
from numpy import ndarray

from search.engine.explanation import Explanation, figure
from search.engine.feedback.base import Evidence, Feedback, terms_parameter
from search.engine.matrix import Vector, total
from search.engine.parameters import Parameter

ROUNDING = 1e-12  # what is left when weights cancel


class Rocchio(Feedback):
    label = "Rocchio"
    models: ClassVar[tuple[str, ...]] = ("vsm", "gvsm", "bm25")
    factors = (1.0, 0.75, 0.15)

    @classmethod
    def parameters(cls, model: str) -> tuple[Parameter, ...]:
        alpha, beta, gamma = cls.factors
        return (
            Parameter("alpha", alpha, "The weight of the typed query"),
            Parameter("beta", beta, "The weight of the relevant documents"),
            Parameter("gamma", gamma, "The weight of the documents that are not relevant"),
            terms_parameter(50),
            Parameter("chain", False, "Apply each round's judgments to the previous round's query"),
        )

    def rewrite(self, query: Vector, evidence: Evidence) -> Vector:
        if not self.settings["chain"]:
            return self.moved(query, query, evidence)
        current = query
        for number in np.unique(evidence.rounds):
            moved = self.moved(query, current, evidence.of_round(number))
            current = moved if len(moved.terms) else query
        return current

    def moved(self, typed: Vector, query: Vector, evidence: Evidence) -> Vector:
        summed = total(*self.parts(typed, query, evidence))
        old, positive = query.holds(summed.terms), summed.weights > ROUNDING
        if not positive.any():
            return summed.where(positive)
        # A typed term that is in every document weighs 0, and still lists them.
        weightless = (query.at(summed.terms) == 0) & (summed.weights == 0)
        new = summed.where(positive & ~old).best(self.settings["terms"])
        return total(summed.where(old & (positive | weightless)), new)

    def parts(self, typed: Vector, query: Vector, evidence: Evidence) -> tuple[Vector, ...]:
        """The three vectors whose sum is the new query, before weights below 0 are dropped."""
        return (
            self.model.query_vector(query).unit().times(self.settings["alpha"]),
            self.pull(evidence.relevant, self.settings["beta"]),
            self.pull(self.subtracted(typed, evidence), -self.settings["gamma"]),
        )

    def explain_query(self, typed: Vector, evidence: Evidence) -> dict[int, Explanation]:
        if self.settings["chain"] and len(np.unique(evidence.rounds)) > 1:
            return {}
        terms, weights, _ = self.rewrite(typed, evidence)
        parts = (part.at(terms) for part in self.parts(typed, typed, evidence))
        return {
            term: figure(
                "w_q",
                weight,
                "weight in the query",
                "q_0 + D_r - D_n",
                figure("q_0", own, "from the typed query"),
                figure("D_r", towards, "from the relevant documents"),
                figure("D_n", -away, "from the documents that are not relevant"),
            )
            for term, weight, own, towards, away in zip(terms, weights, *parts, strict=True)
            if abs(own + towards + away - weight) < ROUNDING  # a subclass may do more than add
        }

    def sources(self, typed: Vector, evidence: Evidence) -> ndarray:
        groups = (
            map(evidence.of_round, np.unique(evidence.rounds))
            if self.settings["chain"]
            else [evidence]
        )
        return np.concatenate(
            [evidence.relevant, *(self.subtracted(typed, each) for each in groups)]
        )

    def pull(self, documents: ndarray, factor: float) -> Vector:
        _, terms, weights = self.model.unit_vectors(documents)
        return total(Vector(terms, weights * factor * self.share(len(documents))))

    def share(self, documents: int) -> float:
        """Each document's share of its side: Rocchio takes means."""
        return 1 / (documents or 1)

    def subtracted(self, typed: Vector, evidence: Evidence) -> ndarray:
        return evidence.nonrelevant


class Ide(Rocchio):
    label = "Ide regular"
    models = ("vsm", "gvsm")
    factors = (1.0, 1.0, 1.0)

    def share(self, documents: int) -> float:
        return 1.0


class IdeDecHi(Ide):
    label = "Ide dec-hi"

    def subtracted(self, typed: Vector, evidence: Evidence) -> ndarray:
        """Only the non-relevant document that the typed query ranks highest."""
        documents = evidence.nonrelevant
        return documents[np.argsort(-self.model.scores(typed, documents), kind="stable")[:1]]
