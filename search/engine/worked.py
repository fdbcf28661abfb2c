"""The tables of a worked example, read from the models. They are dense: for small indices."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy import ndarray

from search.engine.analysis import Analyzer
from search.engine.feedback.vector import Rocchio
from search.engine.index import Index
from search.engine.matrix import Matrix, Vector
from search.engine.models import Model, g
from search.engine.models.correlations import Correlations
from search.engine.ranking import Ranking
from search.engine.strings import Strings


class GivenWeights(Index):
    """An inverted file whose weights stand in for counts: rank it with tf=raw and idf=none."""

    query: Vector  # its one query, whatever text is searched for

    @classmethod
    def of(
        cls, analyzer: Analyzer, ids: Sequence[str], weights: Mapping[str, Mapping[str, float]]
    ) -> Self:
        """From each term's weights by document."""
        terms, numbers = sorted(weights), {id: number for number, id in enumerate(ids)}
        rows = [sorted((numbers[id], w) for id, w in weights[term].items()) for term in terms]
        by_term = Matrix(
            np.cumsum([0, *map(len, rows)], dtype=np.int64),
            np.array([document for row in rows for document, _ in row], np.int32),
            np.array([weight for row in rows for _, weight in row], np.float32),
        )
        return cls.assemble(analyzer, Strings.of(ids), terms, terms, by_term)

    def count(self, text: str) -> Vector:
        return getattr(self, "query", None) or super().count(text)


def weight_matrix(model: Model) -> ndarray:
    """W, documents by terms."""
    index = model.index
    documents, terms, counts = index.by_document.cells(np.arange(len(index)))
    matrix = np.zeros((len(index), len(index.terms)))
    matrix[documents, terms] = model.weight(counts, documents, terms)
    return matrix


class Minterms(NamedTuple):
    documents: list[list[str]]  # of each minterm
    patterns: ndarray  # minterms by terms, 1 where its documents hold the term
    factors: ndarray  # terms by minterms
    lengths: ndarray  # of each term's factors
    vectors: ndarray  # K


def minterms(correlations: Correlations) -> Minterms:
    index, firsts = correlations.index, g.minterms(correlations)
    members = [index.ids.take(np.flatnonzero(correlations.minterms == first)) for first in firsts]
    patterns = np.zeros((len(firsts), len(index.terms)))
    patterns[index.by_document.cells(firsts)[:2]] = 1
    k, lengths = g.factor(correlations).toarray(), correlations.lengths
    return Minterms(members, patterns, k * lengths[:, None], lengths, k)


def rocchio_parts(ranking: Ranking) -> ndarray:
    """By term: the three parts, their sum, and the new query, which has nothing below 0."""
    method, typed, size = ranking.method, ranking.typed, len(ranking.method.index.terms)
    assert isinstance(method, Rocchio)
    parts = [part.dense(size) for part in method.parts(typed, typed, ranking.evidence)]
    return np.column_stack([*parts, sum(parts), ranking.vector.dense(size)])


def angle(first: ndarray, second: ndarray) -> float:
    """In degrees, between two vectors of a plane. NaN if either is the origin."""
    if not (first.any() and second.any()):
        return math.nan
    return abs(math.degrees(math.atan2(first[1], first[0]) - math.atan2(second[1], second[0])))
