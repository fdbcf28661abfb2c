"""The vector model: the cosine of tf x idf vectors (Baeza-Yates and Ribeiro-Neto, 2.5.3)."""

from typing import ClassVar

import numpy as np
from numpy import ndarray

from search.engine.explanation import Explanation, figure, largest, norm_of, query_weight, sum_of
from search.engine.matrix import Vector
from search.engine.models.base import Model
from search.engine.models.weighting import PARAMETERS, TfIdf

SQUARES_SHOWN = 12  # under a norm's root


class VectorModel(Model):
    name = "vsm"
    label = "Vector model"
    parameters = PARAMETERS
    default_feedback = "rocchio"
    impact_parameters: ClassVar[tuple[str, ...]] = ("tf", "idf")

    def prepare(self) -> None:
        self.tf_idf = TfIdf(self.index, self.settings["tf"], self.settings["idf"])
        self.inverse_norms = self.document_scales()

    def document_scales(self) -> ndarray:
        return self.tf_idf.inverse_norms()

    def weigh_query(self, counts: Vector) -> Vector:
        return self.tf_idf.of_query(counts)

    def weight(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        return self.tf_idf(counts, documents, terms)

    def impact(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        return self.weight(counts, documents, terms) * self.inverse_norms[documents]

    def multipliers(self, query: Vector) -> Vector:
        return query.unit()

    def explain(self, query: Vector, document: int) -> Explanation:
        cells = self.shared_cells(query, document)
        shares = [
            self.about(term, w_d.value * w_q, "w_d * w_q", w_d, query_weight(w_q, term))
            for (term, w_d), w_q in zip(
                self.explain_weights(*cells).items(), query.at(cells[2]), strict=True
            )
        ]
        product = sum_of("inner product", *shares, symbol="d_q")
        return cosine(product, *self.explain_norms(query, document))

    def explain_query(self, counts: Vector) -> dict[int, Explanation]:
        most, (terms, weights, _) = counts.weights.max(initial=0), self.weigh_query(counts)
        return {
            term: figure(
                "w_q", w, "weight in the query", "tf * idf", *self.tf_idf.explain(term, f, most)
            )
            for term, f, w in zip(terms, counts.weights, weights, strict=True)
        }

    def explain_weights(
        self, counts: ndarray, documents: ndarray, terms: ndarray
    ) -> dict[int, Explanation]:
        """The working of `weight`, by term, for cells of one document."""
        weights, maxima = self.weight(counts, documents, terms), self.index.max_counts[documents]
        return {
            term: figure(
                "w_d", w, "weight in the document", "tf * idf", *self.tf_idf.explain(term, f, most)
            )
            for term, f, most, w in zip(terms, counts, maxima, weights, strict=True)
        }

    def document_vector(self, document: int) -> Vector:
        places, terms, counts = self.index.by_document.cells(np.array([document]))
        return Vector(terms, self.weight(counts, np.full(len(places), document), terms))

    def explain_norms(self, query: Vector, document: int) -> tuple[Explanation, Explanation]:
        own, asked = (
            largest(list(map(self.about, vector.terms, vector.weights)), SQUARES_SHOWN, "norm")
            for vector in (self.document_vector(document), query)
        )
        return (
            norm_of("the document's norm", *own, symbol="norm_d"),
            norm_of("the query's norm", *asked, symbol="norm_q"),
        )


def cosine(product: Explanation, norm_d: Explanation, norm_q: Explanation) -> Explanation:
    if not (norms := norm_d.value * norm_q.value):
        return product  # which is 0 too
    formula = f"{product.symbol} / (norm_d * norm_q)"
    return figure("", product.value / norms, "score", formula, product, norm_d, norm_q)
