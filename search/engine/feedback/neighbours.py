"""The cluster hypothesis at work: documents that are alike tend to be relevant together."""

import numpy as np
from numpy import ndarray, uint32, uint64

from search.engine.jit import kernel
from search.engine.matrix import Matrix


def neighbour_means(documents: Matrix, values: ndarray, count: int) -> ndarray:
    """For each unit vector, the mean value of its neighbours, weighted by their squared cosine.

    Each document links to its `count` nearest, and any that tie with the last. A link counts at
    both its ends. A document that shares no term with another keeps its own value.
    """
    by_term = documents.transposed(int(documents.columns.max()) + 1)
    cosines = _cosines(*documents, *by_term)
    # Floats of one sign sort as their bits do, and comparisons of integers vectorise.
    cutoffs = _cutoffs(cosines.view(np.int32), count).view(np.float32)
    return _means(cosines, cutoffs, values)


@kernel
def _cosines(
    starts: ndarray,
    terms: ndarray,
    weights: ndarray,
    term_starts: ndarray,
    holders: ndarray,
    held: ndarray,
) -> ndarray:
    """Of every pair, with 0 on the diagonal. Only pairs that share a term cost anything."""
    cosines = np.zeros((len(starts) - 1, len(starts) - 1), np.float32)
    for document in range(len(cosines)):
        row = cosines[document]
        for cell in range(starts[document], starts[document + 1]):
            other, weight = uint64(term_starts[terms[cell]]), weights[cell]
            while holders[other] < document:  # ends at the document itself
                row[uint32(holders[other])] += weight * held[other]
                other += uint64(1)
        for earlier in range(document):
            cosines[earlier, document] = row[earlier]
    return cosines


@kernel
def _cutoffs(cosines: ndarray, count: int) -> ndarray:
    """Each column's `count`-th largest value: an insertion sort of all columns at once.

    It does more comparisons than sorting each in turn, but has no branches.
    """
    largest = np.zeros((count, len(cosines)), cosines.dtype)
    for row in cosines:
        falling = row.copy()
        for level in range(count):
            held = largest[level]
            for column in range(len(falling)):
                new, old = falling[column], held[column]
                held[column], falling[column] = max(new, old), min(new, old)
    return largest[count - 1]


@kernel
def _means(cosines: ndarray, cutoffs: ndarray, values: ndarray) -> ndarray:
    sums, weights = np.zeros(len(values)), np.zeros(len(values))
    for document in range(len(values)):
        row, cutoff, value = cosines[document], cutoffs[document], values[document]
        for other in range(len(row)):
            cosine = row[other]
            ends = np.float32(cosine >= cutoff) + np.float32(cosine >= cutoffs[other])
            weight = ends * cosine * cosine
            sums[other] += weight * value
            weights[other] += weight
    return np.where(weights > 0, sums / weights, values)
