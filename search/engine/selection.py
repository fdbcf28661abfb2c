"""Keeping the best of many scored documents, inside a kernel.

A key is one integer that sorts by score, and then by collection order. Keys gather in a pool of
twice the size wanted, whose worse half is dropped whenever it fills. That beats a heap, whose
branches the processor cannot predict.
"""

import numpy as np
from numpy import ndarray, uint64

from search.engine.jit import inline, kernel


@inline
def _ordered(bits: int) -> int:
    """Turns a float's bits into an integer that sorts as the float does, and back."""
    return bits if bits >= 0 else bits ^ 0x7FFFFFFF


@inline
def key(document: int, score: np.float32) -> int:
    bits = np.int64(np.float32(score + np.float32(0)).view(np.int32))  # adding 0 turns -0 into 0
    return _ordered(int(bits)) << 32 | 0x7FFFFFFF - document


@inline
def score_of(key: int) -> np.float32:
    return np.int32(_ordered(key >> 32)).view(np.float32)


@inline
def offer(
    pool: ndarray, held: int, floor: float, document: int, score: np.float32, exclude: ndarray
) -> tuple[int, float]:
    """Gives how many the pool then holds, and the score that the next one has to match."""
    pool[held] = key(document, score)
    held += not (len(exclude) and _is_among(document, exclude))
    if held == len(pool):
        held //= 2
        _order(pool, held - 1, held)
        floor = float(score_of(pool[held - 1]))
    return held, floor


@kernel
def ranked(keys: ndarray, top: int) -> tuple[ndarray, ndarray]:
    """The best keys' documents and scores, in order."""
    top = min(top, len(keys))
    _order(keys, 0, top)
    documents, scores = np.empty(top, np.int32), np.empty(top, np.float32)
    for rank in range(top):
        documents[rank], scores[rank] = 0x7FFFFFFF - (keys[rank] & 0xFFFFFFFF), score_of(keys[rank])
    return documents, scores


@kernel
def _is_among(document: int, documents: ndarray) -> bool:
    place = np.searchsorted(documents, document)
    return bool(place < len(documents) and documents[place] == document)


@kernel
def _order(keys: ndarray, first: int, last: int) -> None:
    """Quicksort into falling order, as far as it takes to settle the places first to last - 1."""
    waiting, depth, low, high = np.empty((64, 2), np.int64), 0, 0, len(keys)
    while True:
        while high - low > 1 and low < last and high > first:
            middle = _partition(keys, low, high)
            # The larger part waits, so that few ever do.
            if middle - low > high - middle:
                waiting[depth, 0], waiting[depth, 1], low = low, middle, middle + 1
            else:
                waiting[depth, 0], waiting[depth, 1], high = middle + 1, high, middle
            depth += 1
        if not depth:
            return
        depth -= 1
        low, high = waiting[depth, 0], waiting[depth, 1]


@inline
def _partition(keys: ndarray, low: int, high: int) -> int:
    """Lomuto's, without a branch. Gives the pivot's place."""
    dice = keys[low] * 2654435761 >> 16 & 0xFFFF  # so that no order of scores is slow
    chosen, place = low + (dice * (high - low) >> 16), uint64(low)
    pivot, keys[chosen] = keys[chosen], keys[high - 1]
    for i in range(uint64(low), uint64(high - 1)):
        moving = keys[i]
        keys[i], keys[place] = keys[place], moving
        place += uint64(moving > pivot)
    keys[high - 1], keys[place] = keys[place], pivot
    return int(np.int64(place))
