"""The two sparse shapes that the engine works with."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from search.engine.jit import kernel


class Vector(NamedTuple):
    """Weights of distinct terms: a query, or a sum of documents."""

    terms: ndarray  # int32 numbers in the vocabulary
    weights: ndarray  # float64
    holds_idf: bool = False  # BM25 applies idf itself unless this is set

    def where(self, keep: ndarray) -> "Vector":
        return Vector(self.terms[keep], self.weights[keep], self.holds_idf)

    def weighted(self, weights: ndarray) -> "Vector":
        return Vector(self.terms, weights, self.holds_idf)

    def times(self, factor: float) -> "Vector":
        return self.weighted(self.weights * factor)

    def length(self) -> float:
        return float(self.weights.dot(self.weights)) ** 0.5

    def unit(self) -> "Vector":
        return self.times(1 / (self.length() or 1))

    def best(self, count: int) -> "Vector":
        """The heaviest terms, heaviest first. Ties go in alphabetical order."""
        return self.where(np.lexsort((self.terms, -self.weights.astype(np.float32)))[:count])

    def at(self, terms: ndarray) -> ndarray:
        """The weights of other terms, 0 where absent."""
        return _weights_at(self.terms, self.weights, terms)

    def holds(self, terms: ndarray) -> ndarray:
        return _weights_at(self.terms, np.ones(len(self.terms)), terms) > 0

    def dense(self, size: int) -> ndarray:
        weights = np.zeros(size)
        weights[self.terms] = self.weights
        return weights


def total(*vectors: Vector) -> Vector:
    """The sum of vectors, in which terms may repeat."""
    terms = np.concatenate([vector.terms for vector in vectors])
    weights = np.concatenate([vector.weights for vector in vectors], dtype=np.float64)
    terms, weights = _merged(terms, weights)
    return Vector(terms, weights, vectors[0].holds_idf)


def counted(terms: ndarray) -> Vector:
    """How often each term occurs. A negative number is no term."""
    return Vector(*_counted(terms))


class Matrix(NamedTuple):
    """Compressed sparse rows, each with its columns in order."""

    starts: ndarray  # int64
    columns: ndarray  # int32
    values: ndarray  # float32

    def row(self, number: int) -> tuple[ndarray, ndarray]:
        span = slice(self.starts[number], self.starts[number + 1])
        return self.columns[span], self.values[span]

    def cells(self, rows: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """For each cell of the given rows: its place in `rows`, its column and its value."""
        return _cells(*self, rows.astype(np.int32, copy=False))

    def runs(self, size: int = 1 << 16) -> Iterator[tuple[int, int]]:
        """Ranges of rows with about `size` cells each, together covering the matrix."""
        first, rows = 0, len(self.starts) - 1
        while first < rows:
            last = min(rows, int(self.starts.searchsorted(self.starts[first] + size)))
            yield first, last
            first = last

    def slices(self) -> Iterator[tuple[slice, ndarray]]:
        """Spans of cells small enough for the processor's cache, with each cell's row."""
        for first, last in self.runs():
            rows = np.repeat(np.arange(first, last), np.diff(self.starts[first : last + 1]))
            yield slice(self.starts[first], self.starts[last]), rows

    def mapped(self, formula: Callable[[ndarray, ndarray, ndarray], ndarray]) -> ndarray:
        """`formula(value, row, column)` for every cell."""
        values = np.empty(len(self.values), np.float32)
        for span, rows in self.slices():
            values[span] = formula(self.values[span], rows, self.columns[span])
        return values

    def transposed(self, columns: int) -> "Matrix":
        return Matrix(*_transposed(*self, columns))


@kernel
def _transposed(starts: ndarray, columns: ndarray, values: ndarray, width: int) -> tuple:
    free = np.zeros(width + 2, np.int64)
    for column in columns:
        free[column + 2] += 1
    for column in range(width):
        free[column + 2] += free[column + 1]
    rows, moved = np.empty(len(columns), np.int32), np.empty(len(columns), np.float32)
    for row in range(len(starts) - 1):
        for cell in range(starts[row], starts[row + 1]):
            place = free[columns[cell] + 1]
            rows[place], moved[place] = row, values[cell]
            free[columns[cell] + 1] = place + 1
    return free[:-1], rows, moved


@kernel
def _cells(starts: ndarray, columns: ndarray, values: ndarray, rows: ndarray) -> tuple:
    size = 0
    for row in rows:
        size += starts[row + 1] - starts[row]
    places, found, held = np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size)
    size = 0
    for place, row in enumerate(rows):
        for cell in range(starts[row], starts[row + 1]):
            places[size], found[size], held[size] = place, columns[cell], values[cell]
            size += 1
    return places, found, held


@kernel
def _merged(terms: ndarray, weights: ndarray) -> tuple[ndarray, ndarray]:
    distinct, sums = np.empty(len(terms), np.int32), np.zeros(len(terms))
    places, size = _places(terms), 0
    for i, term in enumerate(terms):
        slot = _place(places, distinct, term)
        if places[slot] < 0:
            places[slot], distinct[size] = size, term
            size += 1
        sums[places[slot]] += weights[i]
    return distinct[:size], sums[:size]


@kernel
def _counted(terms: ndarray) -> tuple[ndarray, ndarray]:
    terms = terms[terms >= 0]
    return _merged(terms, np.ones(len(terms)))


@kernel
def _weights_at(terms: ndarray, weights: ndarray, wanted: ndarray) -> ndarray:
    places, found = _places(terms), np.zeros(len(wanted))
    for i, term in enumerate(terms):
        places[_place(places, terms, term)] = i
    for i, term in enumerate(wanted):
        place = places[_place(places, terms, term)]
        if place >= 0:
            found[i] = weights[place]
    return found


@kernel
def _places(terms: ndarray) -> ndarray:
    """An empty hash table with room for the terms."""
    size = 4
    while size < 3 * len(terms):
        size *= 2
    return np.full(size, -1, np.int32)


@kernel
def _place(places: ndarray, terms: ndarray, term: int) -> int:
    slot = (term * 2654435761 >> 8) & (len(places) - 1)
    while places[slot] >= 0 and terms[places[slot]] != term:
        slot = (slot + 1) & (len(places) - 1)
    return slot
