"""The probabilistic (binary independence) model (Baeza-Yates and Ribeiro-Neto, 2.5.4)."""

from functools import cached_property

import numpy as np
from numpy import ndarray

from search.engine.matrix import Vector
from search.engine.models.base import Model


def relevance_weight(p: ndarray, u: ndarray) -> ndarray:
    """c, from p = P(term | relevant) and u = P(term | not relevant); 0 where either is 0 or 1."""
    for_it, against = p * (1 - u), u * (1 - p)
    odds = np.divide(for_it, against, out=np.ones(len(u)), where=(for_it > 0) & (against > 0))
    return np.log10(odds)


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
