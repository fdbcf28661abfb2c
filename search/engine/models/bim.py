"""The probabilistic (binary independence) model (Baeza-Yates and Ribeiro-Neto, 2.5.4)."""

from functools import cached_property

import numpy as np
from numpy import ndarray

from search.engine.explanation import Explanation, figure, query_weight, sum_of
from search.engine.matrix import Vector
from search.engine.models.base import Model, rarity


def relevance_weight(p: ndarray, u: ndarray) -> ndarray:
    """c, from p = P(term | relevant) and u = P(term | not relevant); 0 where either is 0 or 1."""
    for_it, against = p * (1 - u), u * (1 - p)
    odds = np.divide(for_it, against, out=np.ones(len(u)), where=(for_it > 0) & (against > 0))
    return np.log10(odds)


def explain_weight(c: float, p: Explanation, u: Explanation) -> Explanation:
    if {p.value, u.value} & {0, 1}:
        return figure("c", c, "relevance weight, which is 0 where p or u is 0 or 1", "", p, u)
    return figure("c", c, "relevance weight", "log(p / (1 - p)) + log((1 - u) / u)", p, u)


def relevant_counts(size: int, v: float) -> tuple[Explanation, Explanation]:
    """|V| and v, as explanations show them."""
    return (
        figure("V", size, "documents taken as relevant"),
        figure("v", v, "relevant documents that hold the term"),
    )


class BinaryIndependenceModel(Model):
    name = "bim"
    label = "Probabilistic model"
    default_feedback = "rsj"

    def first_estimates(self, terms: ndarray) -> tuple[ndarray, ndarray]:
        """p = 0.5 and u = n / N, so a term in most documents counts against those that hold it."""
        return np.full(len(terms), 0.5), self.index.document_frequencies[terms] / len(self.index)

    @cached_property
    def first_weights(self) -> ndarray:
        return relevance_weight(*self.first_estimates(np.arange(len(self.index.terms))))

    def weigh_query(self, counts: Vector) -> Vector:
        return counts.weighted(self.first_weights[counts.terms])

    def impact(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        return np.ones(len(counts))

    def explain(self, query: Vector, document: int) -> Explanation:
        *_, terms = self.shared_cells(query, document)
        shares = [
            self.about(term, c, "c", query_weight(c, term, "c"))
            for term, c in zip(terms, query.at(terms), strict=True)
        ]
        return sum_of("score", *shares)

    def explain_query(self, counts: Vector) -> dict[int, Explanation]:
        terms, weights, _ = self.weigh_query(counts)
        return {
            term: explain_weight(
                c,
                figure("p", p, "P(term | relevant)", "", *relevant_counts(0, 0)),
                figure("u", u, "P(term | not relevant)", "n / N", *rarity(self.index, term)),
            )
            for term, c, p, u in zip(terms, weights, *self.first_estimates(terms), strict=True)
        }
