"""The GVSM's term correlations G = K K', exact and never held whole.

A minterm is named by its first document and has that document's terms. So K needs no structure
of its own: its values line up with the cells of the index, and are 0 for a minterm's other
documents.
"""

import numpy as np
from numpy import ndarray, uint32, uint64

from search.engine.derived import Arrays, Derived
from search.engine.index import Index
from search.engine.jit import inline, kernel, prefetch, summing
from search.engine.matrix import Matrix, Vector
from search.engine.models.base import inverse
from search.engine.models.weighting import TfIdf


def recipe(tf: str, idf: str, factors: str) -> Derived:
    """The minterms, the lengths of the term vectors, and each document's norm under G."""
    return Derived("gvsm-norms", _build, costly=True, tf=tf, idf=idf, factors=factors)


class Correlations:
    def __init__(self, index: Index, tf: str, idf: str, factors: str) -> None:
        self.index = index
        stored = index.derived(recipe(tf, idf, factors))
        self.minterms = stored["minterms"]  # each document's
        self.lengths = stored["lengths"]  # of each term's vector of correlation factors
        self.norms = stored["norms"]  # sqrt(d' G d)

        def term_vectors(index: Index, tf: str, idf: str, factors: str) -> Arrays:
            k, _ = _term_vectors(index, _weights(index, tf, idf), factors, stored)
            by_term = index.by_document._replace(values=k).transposed(len(index.terms))
            return {"by_minterm": k, "by_term": by_term.values}

        unpacked = index.derived(Derived("gvsm-k", term_vectors, tf=tf, idf=idf, factors=factors))
        self.k: Matrix = index.by_term._replace(values=unpacked["by_term"])
        self.transposed_k: Matrix = index.by_document._replace(values=unpacked["by_minterm"])

    def times(self, vector: Vector) -> ndarray:
        """G v, dense. With a single term of weight 1, that term's row of G."""
        coordinates = _sum_of_rows(*self.k, vector.terms, vector.weights, len(self.index))
        reached = np.flatnonzero(coordinates != 0).astype(np.int32)
        return _sum_of_rows(
            *self.transposed_k, reached, coordinates[reached], len(self.index.terms)
        )


def holders(index: Index, terms: ndarray) -> ndarray:
    """Which documents hold at least one of the terms."""
    return _holders(index.by_term.starts, index.by_term.columns, terms, len(index))


def _build(index: Index, tf: str, idf: str, factors: str) -> Arrays:
    starts, terms, _ = index.by_document
    weights = _weights(index, tf, idf)
    stored = {"minterms": _minterms(starts, terms)}
    k, stored["lengths"] = _term_vectors(index, weights, factors, stored)
    squares = _squared_norms(index.by_term.starts, index.by_term.columns, starts, terms, weights, k)
    return stored | {"norms": np.sqrt(np.maximum(squares, 0))}


def _weights(index: Index, tf: str, idf: str) -> ndarray:
    return index.by_document.mapped(TfIdf(index, tf, idf))


def _term_vectors(
    index: Index, weights: ndarray, factors: str, stored: Arrays
) -> tuple[ndarray, ndarray]:
    """The values of K, and the length that each term's correlation factors had."""
    starts, terms, _ = index.by_document
    k = weights.copy() if factors == "weights" else np.ones_like(weights)
    lengths = np.sqrt(_sum_by_minterm(starts, terms, k, stored["minterms"], len(index.terms)))
    scales = inverse(lengths)
    return Matrix(starts, terms, k).mapped(lambda c, _, term: c * scales[term]), lengths


@kernel
def _minterms(starts: ndarray, terms: ndarray) -> ndarray:
    """For each document, the first one with exactly its terms."""
    minterms = np.empty(len(starts) - 1, np.int32)
    slots = np.full(2 * len(starts) + 1, -1, np.int32)
    for document in range(len(minterms)):
        own = terms[starts[document] : starts[document + 1]]
        code = 0
        for term in own:
            code = (code * 1000003 + term + 1) & 0xFFFFFFFFFFF
        slot = code * 40503 % len(slots)
        while slots[slot] >= 0:
            other = terms[starts[slots[slot]] : starts[slots[slot] + 1]]
            same = len(own) == len(other)
            for i in range(len(own) if same else 0):
                same &= own[i] == other[i]
            if same:
                break
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot] = document
        minterms[document] = slots[slot]
    return minterms


@kernel
def _sum_by_minterm(
    starts: ndarray, terms: ndarray, values: ndarray, minterms: ndarray, vocabulary: int
) -> ndarray:
    """Move each row into its minterm's row, and give each term's sum of squares."""
    for document, minterm in enumerate(minterms):
        if minterm != document:
            for i in range(starts[document + 1] - starts[document]):
                values[starts[minterm] + i] += values[starts[document] + i]
                values[starts[document] + i] = 0
    squares = np.zeros(vocabulary)
    for cell, term in enumerate(terms):
        squares[term] += np.float64(values[cell]) ** 2
    return squares


@summing
def _squared_norms(
    term_starts: ndarray,
    documents: ndarray,
    starts: ndarray,
    terms: ndarray,
    weights: ndarray,
    k: ndarray,
) -> ndarray:
    """d' G d for every document, making one row of G at a time, up to its diagonal."""
    squares, row = np.zeros(len(starts) - 1), np.zeros(len(term_starts) - 1)
    # Terms come in order, so the next cell of a document is always the current term's.
    cursors = starts[:-1].astype(np.uint64)
    for term in range(len(row)):
        holding = documents[term_starts[term] : term_starts[term + 1]]
        diagonal, work = 0.0, 0
        for i, document in enumerate(holding):
            _look_ahead(holding, i, starts, cursors, terms, k)
            first, own = uint64(starts[document]), cursors[document]
            factor = np.float64(k[own])
            diagonal += factor * factor
            work += int(np.int64(own - first))
            for cell in range(first, own):
                row[uint32(terms[cell])] += factor * k[cell]
        for i, document in enumerate(holding):
            _look_ahead(holding, i, starts, cursors, terms, weights)
            own, product = cursors[document], 0.0
            for cell in range(uint64(starts[document]), own):
                product += weights[cell] * row[uint32(terms[cell])]
            squares[document] += weights[own] * (weights[own] * diagonal + 2 * product)
            cursors[document] = own + uint64(1)
        if work > term // 8:
            row[:term] = 0
        else:
            for document in holding:
                for cell in range(uint64(starts[document]), cursors[document]):
                    row[uint32(terms[cell])] = 0
    return squares


@inline
def _look_ahead(
    documents: ndarray, i: int, starts: ndarray, cursors: ndarray, terms: ndarray, values: ndarray
) -> None:
    """A term's documents lie all over memory, so those that come next are asked for early."""
    last = len(documents) - 1
    soon, later = documents[min(i + 6, last)], documents[min(i + 12, last)]
    prefetch(starts, later)
    prefetch(cursors, later)
    for cell in (starts[soon], np.int64(cursors[soon])):
        prefetch(terms, cell)
        prefetch(values, cell)


@kernel
def _holders(starts: ndarray, documents: ndarray, terms: ndarray, size: int) -> ndarray:
    holds = np.zeros(size, np.bool_)
    for term in terms:
        for document in documents[starts[term] : starts[term + 1]]:
            holds[document] = True
    return holds


@kernel
def _sum_of_rows(
    starts: ndarray, columns: ndarray, values: ndarray, rows: ndarray, weights: ndarray, width: int
) -> ndarray:
    result = np.zeros(width)
    for i, row in enumerate(rows):
        soon, weight = starts[rows[min(i + 8, len(rows) - 1)]], weights[i]
        for cell in (soon, soon + 16):
            prefetch(columns, cell)
            prefetch(values, cell)
        for cell in range(uint64(starts[row]), uint64(starts[row + 1])):
            result[uint32(columns[cell])] += values[cell] * weight
    return result
