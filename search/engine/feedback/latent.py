"""Latent semantic analysis: the main directions of the documents' profiles.

Only the terms' coordinates are stored. A document's are summed from its terms' when it is wanted,
so neither the size nor the cost of building grows with the collection.
"""

import numpy as np
from numpy import ndarray, uint32, uint64

from search.engine.derived import Arrays, Derived
from search.engine.feedback.profiles import profiles
from search.engine.index import Index
from search.engine.jit import kernel, prefetch, summing
from search.engine.matrix import Matrix, Vector
from search.engine.models.bm25 import BM25

SAMPLE_CELLS = 2_000_000  # about 100,000 short documents
MOST_TERMS = 30_000  # rows are numbered in 16 bits
DOCUMENTS_PER_DIMENSION = 4  # with a dimension for each document, nothing would be generalised
ITERATIONS = 4


def recipe(dimensions: int, seed: int) -> Derived:
    return Derived("blend-space", _build, costly=True, dimensions=dimensions, seed=seed)


class LatentSpace:
    def __init__(self, stored: Arrays) -> None:
        self.rows = stored["rows"]  # each term's row of `axes`
        self.axes = stored["axes"]  # bytes, since fetching rows is most of the cost of using them
        self.units = stored["units"]  # what 1 stands for in each term's row; 0 if it has none

    def affinities(self, query: Vector, documents: Matrix) -> tuple[ndarray, float]:
        """Each document's cosine with the query, and the share of the query's energy kept here."""
        terms, weights, _ = query.unit()
        [target] = self.points(Matrix(np.array([0, len(terms)]), terms, weights.astype(np.float32)))
        energy = float(target @ target)
        return _cosines(self.points(documents), target / (energy**0.5 or 1)), energy

    def points(self, vectors: Matrix) -> ndarray:
        return _folded(*_known(*vectors, self.rows, self.units), self.axes)


def _build(index: Index, dimensions: int, seed: int) -> Arrays:
    from scipy.sparse import csr_array

    random = np.random.default_rng(seed)
    order = random.permutation(len(index)).astype(np.int32)
    cells = np.diff(index.by_document.starts)[order].cumsum()
    sample = np.sort(order[: cells.searchsorted(SAMPLE_CELLS) + 1])
    model = BM25(index, {each.name: each.default for each in BM25.parameters})
    (starts, terms, weights), _ = profiles(index, model.idf, sample)

    # A term of one document links it to no other.
    holders = np.bincount(terms, minlength=len(index.terms))
    kept = np.argsort(-holders, kind="stable")[: min(MOST_TERMS, int((holders > 1).sum()))]
    dimensions = min(dimensions, len(sample) // DOCUMENTS_PER_DIMENSION, len(kept))
    matrix = csr_array((weights, terms, starts), shape=(len(sample), len(index.terms)))[:, kept]

    # Subspace iteration on X'X from a random start (Halko, Martinsson and Tropp, 2011).
    axes = random.standard_normal((len(kept), dimensions), np.float32)
    for _ in range(ITERATIONS if dimensions else 0):
        axes = _principal_axes(matrix.T @ (matrix @ axes))
    # No one size suits every query. Fading the axes out averages the products over all sizes.
    axes *= np.sqrt(np.linspace(1, 0, axes.shape[1], endpoint=False))
    rows, units = np.zeros(len(index.terms), np.uint16), np.zeros(len(index.terms), np.float32)
    rows[kept], units[kept] = np.arange(len(kept)), np.abs(axes).max(axis=1, initial=1e-20) / 127
    return {"rows": rows, "axes": np.rint(axes / units[kept, None]).astype(np.int8), "units": units}


def _principal_axes(columns: ndarray) -> ndarray:
    """An orthonormal basis of the columns, strongest first, without those that are only noise."""
    wide = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(wide.T @ wide)
    strong = np.flatnonzero(squares > squares[-1] * 1e-10)[::-1]
    return (wide @ (rotation[:, strong] / np.sqrt(squares[strong]))).astype(np.float32)


@kernel
def _known(
    starts: ndarray, terms: ndarray, weights: ndarray, rows: ndarray, units: ndarray
) -> tuple[ndarray, ndarray, ndarray]:
    """Vectors over the rows of the axes, each padded with weights of 0 to a multiple of four."""
    ends, room = np.zeros_like(starts), len(terms) + 4 * len(starts)
    found, scaled, size = np.zeros(room, np.uint32), np.zeros(room, np.float32), 0
    for vector in range(len(starts) - 1):
        for cell in range(uint64(starts[vector]), uint64(starts[vector + 1])):
            row, unit = rows[uint32(terms[cell])], units[uint32(terms[cell])]
            found[size], scaled[size] = row, weights[cell] * unit
            size += unit > 0
        ends[vector + 1] = size = -(-size // 4) * 4
    return ends, found, scaled


@summing
def _folded(starts: ndarray, rows: ndarray, weights: ndarray, axes: ndarray) -> ndarray:
    """Four terms at a time, which spares most of the loads and stores of the sum."""
    points = np.zeros((len(starts) - 1, axes.shape[1]), np.float32)
    for vector, point in enumerate(points):
        for cell in range(starts[vector], starts[vector + 1], 4):
            a, b, c, d = rows[cell], rows[cell + 1], rows[cell + 2], rows[cell + 3]
            u, v, w, x = weights[cell], weights[cell + 1], weights[cell + 2], weights[cell + 3]
            for coming in rows[cell + 16 : cell + 20]:
                for i in range(0, len(point), 64):
                    prefetch(axes, coming * len(point) + i)
            for i in range(len(point)):
                point[i] += u * axes[a, i] + v * axes[b, i] + w * axes[c, i] + x * axes[d, i]
    return points


@summing
def _cosines(points: ndarray, target: ndarray) -> ndarray:
    """Each point's cosine with a unit vector.

    Not BLAS, whose rounding depends on a row's place and would part identical documents.
    """
    cosines = np.zeros(len(points))
    for row in range(len(points)):
        product = squares = np.float32(0)
        for i in range(len(target)):
            product += points[row, i] * target[i]
            squares += points[row, i] * points[row, i]
        if squares > 0:
            cosines[row] = product / np.sqrt(squares)
    return cosines
