"""Robertson and Spärck Jones's relevance weights (Baeza-Yates and Ribeiro-Neto, 2.5.4)."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from search.engine.explanation import Explanation, figure
from search.engine.feedback.base import Evidence, Feedback, terms_parameter
from search.engine.index import Index
from search.engine.matrix import Vector, total
from search.engine.models.base import rarity
from search.engine.models.bim import explain_weight, relevance_weight, relevant_counts
from search.engine.parameters import Parameter

FLOOR = 1e-6  # on BM25, holding a query term never counts against a document


class Estimates(NamedTuple):
    terms: ndarray
    v: ndarray  # how many of the relevant documents hold each term
    p: ndarray
    u: ndarray
    c: ndarray

    def offers(self) -> Vector:
        """Robertson's selection value, v x c, for the terms where it is positive."""
        return Vector(self.terms, self.v * self.c).where(self.v * self.c > 0)


def estimate(index: Index, query: Vector, relevant: ndarray, smoothing: str = "half") -> Estimates:
    """For the query's terms, first, and then the other terms of the relevant documents."""
    _, held, _ = index.by_document.cells(relevant)
    terms, v, _ = total(query.times(0), Vector(held, np.ones(len(held))))
    n, size = index.document_frequencies[terms], len(index)
    prior = n / size if smoothing == "df" else 0.5
    p = (v + prior) / (len(relevant) + 1)
    u = (n - v + prior) / (size - len(relevant) + 1)
    return Estimates(terms, v, p, u, relevance_weight(p, u))


class RelevanceWeighting(Feedback):
    label = "Robertson–Spärck Jones"
    models = ("bim", "bm25")

    @classmethod
    def parameters(cls, model: str) -> tuple[Parameter, ...]:
        return (
            Parameter(
                "smoothing",
                "half",
                "What is added to counts: 0.5, or n / N",
                choices=("half", "df"),
            ),
            terms_parameter(0 if model == "bim" else 10),
        )

    def rewrite(self, query: Vector, evidence: Evidence) -> Vector:
        if not len(evidence.relevant):
            return query
        estimates = estimate(self.index, query, evidence.relevant, self.settings["smoothing"])
        offers = estimates.offers()
        new = offers.where(~query.holds(offers.terms)).best(self.settings["terms"])
        terms = np.concatenate((query.terms, new.terms))
        c = Vector(estimates.terms, estimates.c).at(terms)
        if self.model.name == "bim":
            return Vector(terms, c)
        counts = np.concatenate((query.weights, np.ones(len(new.terms))))
        return Vector(terms, counts * np.maximum(c, FLOOR), holds_idf=True)

    def explain_query(self, typed: Vector, evidence: Evidence) -> dict[int, Explanation]:
        if not len(evidence.relevant):
            return {}
        query = self.rewrite(typed, evidence)
        estimates = estimate(self.index, query, evidence.relevant, self.settings["smoothing"])
        prior = "n / N" if self.settings["smoothing"] == "df" else "0.5"
        written_p, written_u = f"(v + {prior}) / (V + 1)", f"(n - v + {prior}) / (N - V + 1)"
        counts, origins = typed.at(query.terms), {}
        # The estimates begin with the query's terms.
        for weight, f, term, v, p, u, c in zip(query.weights, counts, *estimates, strict=False):
            inputs = (*rarity(self.index, term), *relevant_counts(len(evidence.relevant), v))
            origins[term] = explain_weight(
                c,
                figure("p", p, "P(term | relevant)", written_p, *inputs),
                figure("u", u, "P(term | not relevant)", written_u, *inputs),
            )
            if query.holds_idf:
                factors = figure("f_q", f or 1, "occurrences in the query"), origins[term]
                formula = f"f_q * max(c, {FLOOR})"
                origins[term] = figure("w_q", weight, "weight in the query", formula, *factors)
        return origins
