"""Parts of the term correlations G = K K', for people to read and to download."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy import ndarray, uint32, uint64

from search.engine.jit import kernel
from search.engine.matrix import Vector
from search.engine.models.correlations import Correlations, holders

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CELLS_AT_ONCE = 1 << 24


def minterms(correlations: Correlations) -> ndarray:
    """The first document of each minterm. Documents with no terms make none."""
    first = correlations.minterms == np.arange(len(correlations.minterms))
    return np.flatnonzero(first & (correlations.index.lengths > 0))


def factor(correlations: Correlations) -> "csr_array":
    """K, terms by minterms: each row is a term's vector."""
    from scipy.sparse import csr_array, get_index_dtype

    starts, terms, values = correlations.transposed_k
    starts = starts.astype(get_index_dtype(maxval=len(terms)))  # or scipy would copy `terms`
    shape = (len(starts) - 1, len(correlations.index.terms))
    k = csr_array((values, terms, starts), shape)[minterms(correlations)].T.tocsr()
    k.eliminate_zeros()
    return k


def block(correlations: Correlations, rows: ndarray, columns: ndarray) -> ndarray:
    """G for some distinct terms against some others, dense."""
    index, result = correlations.index, np.zeros((len(rows), len(columns)))
    places = np.full((len(index.terms), 2), -1, np.int32)
    places[rows, 0], places[columns, 1] = np.arange(len(rows)), np.arange(len(columns))
    reached = holders(index, rows) & holders(index, columns)
    _add_products(*correlations.transposed_k, np.flatnonzero(reached), places, result)
    return result


@kernel
def _add_products(
    starts: ndarray, terms: ndarray, k: ndarray, reached: ndarray, places: ndarray, result: ndarray
) -> None:
    """Each reached minterm's part of K K'. `places` has each term's row and column, or -1."""
    columns = np.empty(result.shape[1], np.int32)
    factors = np.empty(len(columns))
    for minterm in reached:
        first, end, count = uint64(starts[minterm]), uint64(starts[minterm + 1]), 0
        for cell in range(first, end):
            column = places[uint32(terms[cell]), 1]
            if column >= 0:
                columns[count] = column
                factors[count] = k[cell]
                count += 1
        for cell in range(first, end):
            row = places[uint32(terms[cell]), 0]
            for i in range(count if row >= 0 else 0):
                result[row, columns[i]] += k[cell] * factors[i]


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
