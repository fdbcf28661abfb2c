"""Documents as blend sees them: sqrt(f) x idf, scaled to length 1.

BM25's weights saturate, which suits matching a query. Comparing whole documents goes better when
a repeated term keeps counting.
"""

import numpy as np
from numpy import ndarray, uint32, uint64

from search.engine.index import Index
from search.engine.jit import kernel, prefetch
from search.engine.matrix import Matrix


def profiles(index: Index, idf: ndarray, documents: ndarray) -> tuple[Matrix, ndarray]:
    """A row for each document, and each row's length before scaling."""
    *rows, lengths = _profiles(*index.by_document, idf, documents)
    return Matrix(*rows), lengths


@kernel
def _profiles(
    starts: ndarray, terms: ndarray, counts: ndarray, idf: ndarray, documents: ndarray
) -> tuple:
    ends, lengths = np.zeros(len(documents) + 1, np.int64), np.empty(len(documents))
    for row, document in enumerate(documents):
        ends[row + 1] = ends[row] + starts[document + 1] - starts[document]
        for cell in range(starts[document], starts[document + 1], 16):
            prefetch(terms, cell)
            prefetch(counts, cell)
    found, weights = np.empty(ends[-1], np.int32), np.empty(ends[-1], np.float32)
    for row, document in enumerate(documents):
        place, squares = uint64(ends[row]), 0.0
        for cell in range(uint64(starts[document]), uint64(starts[document + 1])):
            weight = np.sqrt(counts[cell]) * idf[uint32(terms[cell])]
            found[place], weights[place] = terms[cell], weight
            place, squares = place + uint64(1), squares + weight * weight
        lengths[row] = np.sqrt(squares)
        scale = np.float32(1 / lengths[row])
        for cell in range(uint64(ends[row]), place):
            weights[cell] *= scale
    return ends, found, weights, lengths
