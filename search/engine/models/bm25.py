"""BM25, with the idf that is never negative."""

import numpy as np
from numpy import ndarray

from search.engine.matrix import Vector
from search.engine.models.base import Model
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
