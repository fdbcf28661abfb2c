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
    return _means(_cosines(*documents, *by_term), values, count)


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
def _means(cosines: ndarray, values: ndarray, count: int) -> ndarray:
    sums, weights = np.zeros(len(values)), np.zeros(len(values))
    nearest = np.empty(count, np.float32)  # the largest cosines so far, largest first
    for document, row in enumerate(cosines):
        nearest[:] = 1e-6
        for cosine in row:
            if cosine > nearest[count - 1]:
                place = count - 1
                while place and nearest[place - 1] < cosine:
                    nearest[place] = nearest[place - 1]
                    place -= 1
                nearest[place] = cosine
        for other, cosine in enumerate(row):
            if cosine >= nearest[count - 1]:
                weight = np.float64(cosine) ** 2
                sums[document] += weight * values[other]
                sums[other] += weight * values[document]
                weights[document] += weight
                weights[other] += weight
    return np.where(weights > 0, sums / weights, values)
