"""The cluster hypothesis at work: documents that are alike tend to be relevant together."""

import numpy as np
from numpy import ndarray, uint32, uint64

from search.engine.jit import kernel
from search.engine.matrix import Matrix

LANES = 32  # the matrix is padded to whole steps of the vectorised loops; a multiple of 4
COMMON = 48  # holders of a term, above which adding whole rows beats visiting each pair


def neighbour_means(documents: Matrix, values: ndarray, count: int) -> ndarray:
    """For each unit vector, the mean value of its neighbours, weighted by their squared cosine.

    Each document links to its `count` nearest, and any that tie with the last. A link counts at
    both its ends. A document that shares no term with another keeps its own value.
    """
    starts, terms, weights = documents
    by_term = Matrix(starts, _renumbered(terms), weights).transposed(len(terms))
    cosines = _cosines(*by_term, len(values))
    # Floats of one sign sort as their bits do, and comparisons of integers vectorise.
    cutoffs = _cutoffs(cosines.view(np.int32), count).view(np.float32)
    return _means(cosines, cutoffs, values)


@kernel
def _renumbered(terms: ndarray) -> ndarray:
    """Each term as the place of its last use, so that no work grows with the vocabulary."""
    last, numbers = np.empty(terms.max() + 1, np.int32), np.empty_like(terms)
    for cell in range(len(terms)):
        last[uint32(terms[cell])] = cell
    for cell in range(len(terms)):
        numbers[cell] = last[uint32(terms[cell])]
    return numbers


@kernel
def _cosines(starts: ndarray, holders: ndarray, held: ndarray, size: int) -> ndarray:
    """Of every pair, with 0 on the diagonal. Only pairs that share a term cost anything."""
    width = -(-size // LANES) * LANES
    cosines = np.zeros((width, width), np.float32)
    for term in range(len(starts) - 1):
        first, end = uint64(starts[term]), uint64(starts[term + 1])
        if end - first > COMMON:
            dense = np.zeros(width, np.float32)
            for cell in range(first, end):
                document, weight = uint32(holders[cell]), held[cell]
                for other in range(document // LANES * LANES + LANES):
                    cosines[document, other] += weight * dense[other]
                dense[document] = weight
        else:
            for cell in range(first + uint64(1), end):
                document, weight = uint32(holders[cell]), held[cell]
                for earlier in range(first, cell):
                    cosines[document, uint32(holders[earlier])] += weight * held[earlier]
    for row in range(size):
        for later in range(uint32(row), uint32(size)):
            cosines[row, later] = cosines[later, row]
    return cosines


@kernel
def _cutoffs(cosines: ndarray, count: int) -> ndarray:
    """Each column's `count`-th largest value: an insertion sort of all columns at once.

    It does more comparisons than sorting each in turn, but has no branches.
    """
    largest = np.zeros((count, len(cosines)), cosines.dtype)
    for first in range(0, len(cosines), 4):
        falling = cosines[first : first + 4].copy()
        for level in range(count):
            for column in range(len(cosines)):
                held = largest[level, column]
                for row in range(4):
                    new = falling[row, column]
                    held, falling[row, column] = max(new, held), min(new, held)
                largest[level, column] = held
    return largest[count - 1]


@kernel
def _means(cosines: ndarray, cutoffs: ndarray, values: ndarray) -> ndarray:
    sums, weights = np.zeros(len(cutoffs)), np.zeros(len(cutoffs))
    for document in range(len(values)):
        row, cutoff, value = cosines[document], cutoffs[document], values[document]
        for other in range(len(row)):
            cosine = row[other]
            ends = np.float32(cosine >= cutoff) + np.float32(cosine >= cutoffs[other])
            weight = ends * cosine * cosine
            sums[other] += weight * value
            weights[other] += weight
    for document, value in enumerate(values):
        sums[document] = sums[document] / weights[document] if weights[document] else value
    return sums[: len(values)]
