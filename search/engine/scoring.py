"""The loops that find the best documents.

Scores are summed in float64 and rounded to float32, so that documents which tie on paper tie
here too, whatever the order of their terms. Ties keep collection order.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray, uint32, uint64

from search.engine.jit import inline, kernel
from search.engine.selection import key, offer, ranked, score_of

BLOCK = 4096  # documents scored at a time: their sums stay in the first-level cache
ASIDE = 0.2  # of the score to beat. With more set aside, lookups cost more than they save
ROUNDING = 1e-6  # more than float32's
NO_DOCUMENTS = np.zeros(0, np.int32)


class Hits(NamedTuple):
    documents: ndarray  # int32 numbers in the index, best first
    scores: ndarray  # float32


@kernel
def best_by_term(
    starts: ndarray,
    documents: ndarray,
    impacts: ndarray,
    maxima: ndarray,
    terms: ndarray,
    weights: ndarray,
    size: int,
    top: int,
    exclude: ndarray,
) -> tuple[ndarray, ndarray]:
    """Rank the documents that hold a term by the sum of weight x impact. `exclude` is sorted.

    As in MaxScore (Turtle and Flood, 1995), terms that together cannot lift a document into the
    top are set aside, and only looked up for documents that the others bring near it.
    """
    order, reach = _by_reach(maxima, terms, weights)
    # Unsigned, to spare checks for negative indices.
    cursors, ends = np.empty(len(terms), np.uint64), np.empty(len(terms), np.uint64)
    for i, term in enumerate(terms):
        cursors[i], ends[i] = starts[term], starts[term + 1]
    pool, held, floor, aside = np.empty(2 * top, np.int64), 0, -np.inf, 0
    sums, seen = np.zeros(BLOCK), np.zeros(BLOCK, np.bool_)  # 0 is a score, so `seen` is needed
    hopeful, began = np.empty(BLOCK, np.uint32), cursors.copy()
    first = 0
    while first < size:
        last = first + min(BLOCK, 64 + 2 * first)  # short at first, so that a floor soon stands
        while aside < len(terms) and reach[aside + 1] < ASIDE * floor:
            aside += 1
        needed, count, postings = floor - abs(floor) * ROUNDING - reach[aside], 0, uint64(0)
        for i in order[aside:]:
            cell = began[i] = cursors[i]
            end, weight = ends[i], weights[i]
            while cell < end and documents[cell] < last:
                place = uint32(documents[cell] - first)
                sums[place] = total = sums[place] + weight * impacts[cell]
                if total >= needed and not seen[place]:
                    hopeful[count], seen[place], count = place, True, count + 1
                cell += uint64(1)
            cursors[i], postings = cell, postings + cell - began[i]
        for place in hopeful[:count]:
            score, left, seen[place] = sums[place], aside, False
            while left and np.float32(score + reach[left]) >= floor:
                left -= 1
                i = order[left]
                cursors[i] = _seek(documents, cursors[i], ends[i], first)
                cell = _seek(documents, cursors[i], ends[i], first + place)
                if cell < ends[i] and documents[cell] == first + place:
                    score += weights[i] * impacts[cell]
            if not left and np.float32(score) >= floor:
                held, floor = offer(pool, held, floor, first + place, np.float32(score), exclude)
        if postings * 8 > last - first:
            sums[: last - first] = 0
        else:
            for i in order[aside:]:
                for cell in range(began[i], cursors[i]):
                    sums[uint32(documents[cell] - first)] = 0
        if floor > -np.inf:  # from here on, a tie loses
            floor = float(np.nextafter(np.float32(score_of(pool[top - 1])), np.float32(np.inf)))
        first = last
    return ranked(pool[:held], top)


@kernel
def largest_by_row(starts: ndarray, impacts: ndarray) -> ndarray:
    """Each term's largest impact, whatever its sign."""
    maxima = np.zeros(len(starts) - 1, np.float32)
    for row in range(len(maxima)):
        for impact in impacts[starts[row] : starts[row + 1]]:
            maxima[row] = max(maxima[row], abs(impact))
    return maxima


@kernel
def _by_reach(maxima: ndarray, terms: ndarray, weights: ndarray) -> tuple[ndarray, ndarray]:
    """The query's places, weakest first, and the most that the first n can add to a score."""
    keys, reach = np.empty(len(terms), np.int64), np.zeros(len(terms) + 1)
    for i, term in enumerate(terms):
        keys[i] = key(i, np.float32(-abs(weights[i]) * maxima[term]))
    order, bounds = ranked(keys, len(keys))
    for n, bound in enumerate(bounds):
        reach[n + 1] = reach[n] - bound * (1 + ROUNDING)
    return order, reach


@inline
def _seek(documents: ndarray, cell: uint64, end: uint64, document: int) -> uint64:
    """The first cell from `cell` on that holds this document or a later one."""
    step = uint64(1)
    while cell + step <= end and documents[cell + step - uint64(1)] < document:
        cell, step = cell + step, step * uint64(2)
    while step > 1:
        step >>= uint64(1)
        if cell + step <= end and documents[cell + step - uint64(1)] < document:
            cell += step
    return cell


@kernel
def best_by_document(
    starts: ndarray,
    terms: ndarray,
    impacts: ndarray,
    weights: ndarray,
    listed: ndarray,
    top: int,
    exclude: ndarray,
) -> tuple[ndarray, ndarray]:
    """Rank against dense `weights`: the documents that score above 0, and those `listed`."""
    pool, held, floor = np.empty(2 * top, np.int64), 0, -np.inf
    for document in range(len(starts) - 1):
        # Two sums, so that no addition waits for the one before.
        cell, end, odd, even = uint64(starts[document]), uint64(starts[document + 1]), 0.0, 0.0
        while cell + uint64(1) < end:
            odd += impacts[cell] * weights[uint32(terms[cell])]
            even += impacts[cell + uint64(1)] * weights[uint32(terms[cell + uint64(1)])]
            cell += uint64(2)
        if cell < end:
            odd += impacts[cell] * weights[uint32(terms[cell])]
        score = np.float32(odd + even)
        if score >= floor and (score > 0 or listed[document]):
            held, floor = offer(pool, held, floor, document, score, exclude)
    return ranked(pool[:held], top)
