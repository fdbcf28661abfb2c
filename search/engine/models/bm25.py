"""BM25, with the idf that is never negative."""

import numpy as np
from numpy import ndarray

from search.engine.explanation import Explanation, figure, query_weight, sum_of
from search.engine.matrix import Vector
from search.engine.models.base import Model, rarity
from search.engine.parameters import Parameter


class BM25(Model):
    name = "bm25"
    label = "BM25"
    parameters = (
        Parameter("k1", 1.2, "How slowly repeats of a term stop counting", high=100),
        Parameter("b", 0.75, "How much a document's length counts against it", high=1),
    )
    default_feedback = "blend"
    impact_parameters = ("k1", "b")

    def prepare(self) -> None:
        n = self.index.document_frequencies
        self.idf = np.log1p((len(self.index) - n + 0.5) / (n + 0.5))

    def weigh_query(self, counts: Vector) -> Vector:
        return counts

    def impact(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        """The saturated tf."""
        k1, b, f = self.settings["k1"], self.settings["b"], counts.astype(np.float64, copy=False)
        length = self.index.lengths[documents] / self.index.mean_length
        return f * (k1 + 1) / (f + k1 * (1 - b + b * length))

    def multipliers(self, query: Vector) -> Vector:
        if query.holds_idf:
            return query
        return Vector(query.terms, query.weights * self.idf[query.terms], holds_idf=True)

    query_vector = multipliers

    def weight(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        return self.impact(counts, documents, terms) * self.idf[terms]

    def explain(self, query: Vector, document: int) -> Explanation:
        counts, _, terms = cells = self.shared_cells(query, document)
        constants = (
            figure("k_1", self.settings["k1"], "parameter"),
            figure("b", self.settings["b"], "parameter"),
            figure("L_d", self.index.lengths[document], "the document's length"),
            figure("L_avg", self.index.mean_length, "mean length"),
        )
        saturation = "f * (k_1 + 1) / (f + k_1 * (1 - b + b * (L_d / L_avg)))"
        impacts, weights = self.impact(*cells), query.at(terms)
        parts = self.multipliers(query).at(terms) * impacts
        shares = []
        for term, f, impact, weight, part in zip(
            terms, counts, impacts, weights, parts, strict=True
        ):
            count = figure("f", f, "occurrences")
            factors = [
                query_weight(weight, term),
                *([] if query.holds_idf else [self._explain_idf(term)]),
                figure("tf", impact, "term frequency", saturation, count, *constants),
            ]
            product = " * ".join(factor.symbol for factor in factors)
            shares.append(self.about(term, part, product, *factors))
        return sum_of("score", *shares)

    def explain_query(self, counts: Vector) -> dict[int, Explanation]:
        return {
            term: figure("w_q", f, "occurrences in the query")
            for term, f in zip(counts.terms, counts.weights, strict=True)
        }

    def _explain_idf(self, term: int) -> Explanation:
        formula, inputs = "ln(1 + (N - n + 0.5) / (n + 0.5))", rarity(self.index, term)
        return figure("idf", self.idf[term], "inverse document frequency", formula, *inputs)
