"""The generalized vector space model (Wong, Ziarko and Wong, 1985): the cosine under G."""

import numpy as np
from numpy import ndarray

from search.engine.derived import Arrays, Derived
from search.engine.explanation import Explanation, figure, largest, query_weight, sum_of
from search.engine.matrix import Vector
from search.engine.models import correlations, g
from search.engine.models.base import inverse
from search.engine.models.vsm import VectorModel, cosine
from search.engine.parameters import Parameter, Settings
from search.engine.scoring import NO_DOCUMENTS, Hits, best_by_document

LINKS_SHOWN = 5  # query terms that reach one term of a document


class GeneralizedVectorModel(VectorModel):
    name = "gvsm"
    label = "Generalized vector model"
    parameters = (
        *VectorModel.parameters,
        Parameter(
            "factors",
            "weights",
            "What a document adds to a term's correlation factor: its weight, or 1",
            choices=("weights", "binary"),
        ),
        Parameter(
            "normalization",
            "cosine",
            "The cosine under G, or the plain product W G q",
            choices=("cosine", "none"),
        ),
        Parameter(
            "correlation",
            "minterm",
            "Term correlations from minterms, or G = I, which is the vector model",
            choices=("minterm", "identity"),
        ),
    )
    impact_parameters = tuple(parameter.name for parameter in parameters)

    @classmethod
    def needs(cls, settings: Settings) -> list[Derived]:
        if settings["correlation"] == "identity":
            return []
        return [correlations.recipe(settings["tf"], settings["idf"], settings["factors"])]

    def prepare(self) -> None:
        weighting = (self.settings[name] for name in ("tf", "idf", "factors"))
        identity = self.settings["correlation"] == "identity"
        self.correlations = None if identity else correlations.Correlations(self.index, *weighting)
        super().prepare()

    def document_scales(self) -> ndarray:
        if self.settings["normalization"] == "none":
            return np.ones(len(self.index))
        return inverse(self.correlations.norms) if self.correlations else super().document_scales()

    def all_impacts(self) -> Arrays:
        """By document, since G q gives nearly every term a weight."""
        return {"impacts": self.index.by_document.mapped(self.impact)}

    def spread(self, query: Vector) -> tuple[ndarray, float]:
        """G q, and the query's norm: sqrt(q' G q), or 1 without normalization."""
        size = len(self.index.terms)
        spread = self.correlations.times(query) if self.correlations else query.dense(size)
        if self.settings["normalization"] == "none":
            return spread, 1.0
        return spread, float(max(spread[query.terms] @ query.weights, 0)) ** 0.5 or 1.0

    def multipliers(self, query: Vector) -> Vector:
        spread, norm = self.spread(query)
        terms = np.flatnonzero(spread).astype(np.int32)
        return Vector(terms, spread[terms] / norm)

    def rank(self, query: Vector, top: int, exclude: ndarray = NO_DOCUMENTS) -> Hits:
        starts, terms, _ = self.index.by_document
        spread, norm = self.spread(query)
        listed = correlations.holders(self.index, query.terms)
        spread /= norm
        impacts = self.arrays["impacts"]
        return Hits(*best_by_document(starts, terms, impacts, spread, listed, top, exclude))

    def explain(self, query: Vector, document: int) -> Explanation:
        """By the document's terms, each with the query terms that reach it."""
        places, terms, counts = self.index.by_document.cells(np.array([document]))
        weights = self.explain_weights(counts, np.full(len(places), document), terms)
        shares = []
        for (term, w_d), row in zip(weights.items(), self.among(terms, query.terms), strict=True):
            if row.any():
                reach = self._explain_reach(query.where(row != 0), row[row != 0])
                shares.append(self.about(term, w_d.value * reach.value, "w_d * Gq", w_d, reach))
        product = sum_of("inner product under G", *shares, symbol="dGq")
        if self.settings["normalization"] == "none":
            return product
        if not self.correlations:
            return cosine(product, *self.explain_norms(query, document))
        return cosine(
            product,
            figure("norm_d", self.correlations.norms[document], "the document's norm, √(d′Gd)"),
            figure("norm_q", self.spread(query)[1], "the query's norm, √(q′Gq)"),
        )

    def among(self, rows: ndarray, columns: ndarray) -> ndarray:
        """G for some terms against some others."""
        if self.correlations:
            return g.block(self.correlations, rows, columns)
        return np.equal.outer(rows, columns).astype(np.float64)

    def _explain_reach(self, query: Vector, row: ndarray) -> Explanation:
        links = [
            self.about(term, c * w, "G * w_q", figure("G", c, "correlation"), query_weight(w, term))
            for term, w, c in zip(query.terms, query.weights, row, strict=True)
        ]
        shown = largest(links, LINKS_SHOWN, "sum")
        return sum_of("reached from the query's terms", *shown, symbol="Gq")
