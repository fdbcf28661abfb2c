"""Latent semantic analysis: the main directions of the documents' unit BM25 vectors.

Only the terms' coordinates are stored. A document's are summed from its terms' when it is wanted,
so neither the size nor the cost of building grows with the collection.
"""

import numpy as np
from numpy import ndarray

from search.engine.derived import Arrays, Derived
from search.engine.index import Index
from search.engine.jit import kernel
from search.engine.matrix import Matrix, Vector
from search.engine.models.base import Model, inverse
from search.engine.models.bm25 import BM25

SAMPLE_CELLS = 2_000_000  # about 100,000 short documents
MOST_TERMS = 30_000
DOCUMENTS_PER_DIMENSION = 4  # with a dimension for each document, nothing would be generalised
SPARE_DIMENSIONS = 16
POWER_ITERATIONS = 4


def recipe(dimensions: int, seed: int) -> Derived:
    return Derived("blend-projection", _build, costly=True, dimensions=dimensions, seed=seed)


class LatentSpace:
    def __init__(self, stored: Arrays) -> None:
        self.rows = stored["rows"]  # each term's row of `axes`, or -1
        self.axes = stored["axes"]

    def affinities(self, query: Vector, documents: Matrix) -> tuple[ndarray, float]:
        """Each document's cosine with the query, and the share of the query's energy kept here."""
        terms, weights, _ = query.unit()
        as_row = Matrix(np.array([0, len(terms)]), terms, weights.astype(np.float32))
        [target], points = (_folded(*each, self.rows, self.axes) for each in (as_row, documents))
        length = float(np.linalg.norm(target))
        lengths = np.sqrt(np.einsum("ij,ij->i", points, points)) * length
        # Not BLAS, whose rounding depends on a row's place and would part identical documents.
        return np.einsum("ij,j->i", points, target) * inverse(lengths), length**2


def unit_rows(model: Model, documents: ndarray) -> Matrix:
    places, terms, weights = model.unit_vectors(documents)
    starts = places.searchsorted(np.arange(len(documents) + 1))
    return Matrix(starts, terms, weights.astype(np.float32))


def _build(index: Index, dimensions: int, seed: int) -> Arrays:
    from scipy.sparse import csr_array

    random = np.random.default_rng(seed)
    order = random.permutation(len(index)).astype(np.int32)
    cells = np.diff(index.by_document.starts)[order].cumsum()
    sample = np.sort(order[: cells.searchsorted(SAMPLE_CELLS) + 1])
    # Always the default k1 and b, so that sweeping them needs no new projection.
    model = BM25(index, {each.name: each.default for each in BM25.parameters})
    starts, terms, weights = unit_rows(model, sample)

    # A term of one document links it to no other.
    holders = np.bincount(terms, minlength=len(index.terms))
    kept = np.argsort(-holders, kind="stable")[: min(MOST_TERMS, int((holders > 1).sum()))]
    rows = np.full(len(index.terms), -1, np.int32)
    rows[kept] = np.arange(len(kept))
    dimensions = min(dimensions, len(sample) // DOCUMENTS_PER_DIMENSION, len(kept))
    if not dimensions:
        return {"rows": rows, "axes": np.zeros((len(kept), 0), np.float32)}
    matrix = csr_array((weights, terms, starts), shape=(len(sample), len(index.terms)))[:, kept]

    # Subspace iteration on X'X from a random start (Halko, Martinsson and Tropp, 2011).
    spread = random.standard_normal((len(kept), dimensions + SPARE_DIMENSIONS), np.float32)
    for _ in range(POWER_ITERATIONS + 1):
        spread = _principal_axes(matrix.T @ (matrix @ spread))
    return {"rows": rows, "axes": np.ascontiguousarray(spread[:, :dimensions])}


def _principal_axes(columns: ndarray) -> ndarray:
    """An orthonormal basis of the columns, strongest first, without those that are only noise."""
    wide = columns.astype(np.float64)
    squares, rotation = np.linalg.eigh(wide.T @ wide)
    strong = np.flatnonzero(squares > squares[-1] * 1e-10)[::-1]
    return (wide @ (rotation[:, strong] / np.sqrt(squares[strong]))).astype(np.float32)


@kernel
def _folded(
    starts: ndarray, terms: ndarray, weights: ndarray, rows: ndarray, axes: ndarray
) -> ndarray:
    points = np.zeros((len(starts) - 1, axes.shape[1]), np.float32)
    for document in range(len(points)):
        for cell in range(starts[document], starts[document + 1]):
            row, weight = rows[terms[cell]], weights[cell]
            if row >= 0:
                for axis in range(axes.shape[1]):
                    points[document, axis] += weight * axes[row, axis]
    return points
