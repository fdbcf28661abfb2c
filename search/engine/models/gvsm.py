"""The generalized vector space model (Wong, Ziarko and Wong, 1985): the cosine under G."""

import numpy as np
from numpy import ndarray

from search.engine.derived import Derived
from search.engine.matrix import Vector
from search.engine.models import correlations
from search.engine.models.base import inverse
from search.engine.models.vsm import VectorModel
from search.engine.parameters import Parameter, Settings
from search.engine.scoring import NO_DOCUMENTS, Hits, best_by_document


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

    def all_impacts(self) -> ndarray:
        """By document, since G q gives nearly every term a weight."""
        return self.index.by_document.mapped(self.impact)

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
        return Hits(*best_by_document(starts, terms, self.impacts, spread, listed, top, exclude))
