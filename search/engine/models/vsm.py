"""The vector model: the cosine of tf x idf vectors (Baeza-Yates and Ribeiro-Neto, 2.5.3)."""

from typing import ClassVar

from numpy import ndarray

from search.engine.matrix import Vector
from search.engine.models.base import Model
from search.engine.models.weighting import PARAMETERS, TfIdf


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
