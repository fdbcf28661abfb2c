"""Parts of the term correlations G = K K', for people to read and to download."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray

from search.engine.matrix import Vector
from search.engine.models.correlations import Correlations

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CELLS_AT_ONCE = 1 << 24


def minterms(correlations: Correlations) -> ndarray:
    """The first document of each minterm. Documents with no terms make none."""
    first = correlations.minterms == np.arange(len(correlations.minterms))
    return np.flatnonzero(first & (correlations.index.lengths > 0))


def factor(correlations: Correlations) -> "csr_array":
    """K, terms by minterms: each row is a term's vector."""
    k = _transposed_k(correlations)[minterms(correlations)].T.tocsr()
    k.eliminate_zeros()
    return k


def block(correlations: Correlations, rows: ndarray, columns: ndarray) -> ndarray:
    """G for some terms against some others, dense."""
    chosen = _transposed_k(correlations)[:, np.concatenate((rows, columns))].astype(np.float64)
    return (chosen[:, : len(rows)].T @ chosen[:, len(rows) :]).toarray()


def stripes(k: "csr_array") -> Iterator["csr_array"]:
    """All of G from the top down, a bounded number of cells at a time."""
    transposed, step = k.T.tocsr(), max(CELLS_AT_ONCE // (k.shape[0] or 1), 1)
    for first in range(0, k.shape[0], step):
        yield k[first : first + step] @ transposed


def closest(correlations: Correlations, query: Vector, count: int, at_least: int = 1) -> Vector:
    """The other terms with the most of G q, among those that `at_least` documents hold."""
    spread = correlations.times(query)
    spread[query.terms] = 0
    held = correlations.index.document_frequencies >= at_least
    terms = np.flatnonzero((spread > 0) & held).astype(np.int32)
    if len(terms) > count:
        terms = terms[spread[terms] >= np.partition(spread[terms], -count)[-count]]
    return Vector(terms, spread[terms]).best(count)


def _transposed_k(correlations: Correlations) -> "csr_array":
    from scipy.sparse import csr_array, get_index_dtype

    starts, terms, values = correlations.transposed_k
    starts = starts.astype(get_index_dtype(maxval=len(terms)))  # or scipy would copy `terms`
    return csr_array((values, terms, starts), (len(starts) - 1, len(correlations.index.terms)))
