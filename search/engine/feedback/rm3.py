"""RM3: the relevant documents' language model, mixed with the query."""

import numpy as np

from search.engine.feedback.base import Evidence, Feedback, terms_parameter
from search.engine.matrix import Vector, total
from search.engine.parameters import Parameter


class RelevanceModel(Feedback):
    label = "RM3"
    models = ("bm25",)

    @classmethod
    def parameters(cls, model: str) -> tuple[Parameter, ...]:
        return (
            terms_parameter(50),
            Parameter("query_share", 0.3, "The typed query's share of the new one", high=1),
        )

    def rewrite(self, query: Vector, evidence: Evidence) -> Vector:
        relevant, share = evidence.relevant, self.settings["query_share"]
        if not len(relevant):
            return query
        trust = np.ones(len(relevant)) if evidence.scores is None else evidence.scores
        places, terms, counts = self.index.by_document.cells(relevant)
        likelihoods = counts * (trust / self.index.lengths[relevant])[places]
        best = total(Vector(terms, likelihoods)).best(self.settings["terms"])
        mixed = total(_summing_to(share, query), _summing_to(1 - share, best))
        return mixed.where(mixed.weights > 0)


def _summing_to(share: float, vector: Vector) -> Vector:
    return vector.times(share / (vector.weights.sum() or 1))
