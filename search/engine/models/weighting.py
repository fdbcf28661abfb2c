"""tf x idf, as the vector model and the GVSM weigh terms (Baeza-Yates and Ribeiro-Neto, 2.5.3)."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray

from search.engine.derived import Arrays, Derived
from search.engine.explanation import Explanation, figure
from search.engine.index import Index
from search.engine.matrix import Vector
from search.engine.models.base import inverse, rarity
from search.engine.parameters import Parameter

# f is a term's count, and `most` the largest count in the same document or query.
TF: dict[str, Callable[[ndarray, ndarray], ndarray]] = {
    "max": lambda f, most: f / most,
    "raw": lambda f, most: f,
    "log": lambda f, most: 1 + np.log10(f),
    "augmented": lambda f, most: 0.5 + 0.5 * f / most,
    "binary": lambda f, most: np.ones(len(f)),
}
IDF: dict[str, Callable[[int, ndarray], ndarray]] = {
    "log": lambda size, n: np.log10(size / n),
    "none": lambda size, n: np.ones(len(n)),
}
# The same, as explanations write them.
WRITTEN = {
    "tf": {
        "max": "f / f_max",
        "raw": "f",
        "log": "1 + log(f)",
        "augmented": "0.5 + 0.5 * (f / f_max)",
        "binary": "",
    },
    "idf": {"log": "log(N / n)", "none": ""},
}
PARAMETERS: tuple[Parameter, ...] = (
    Parameter("tf", "max", "How a term's count becomes its term frequency", choices=tuple(TF)),
    Parameter("idf", "log", "Whether rare terms weigh more: log(N / n)", choices=tuple(IDF)),
)


class TfIdf:
    def __init__(self, index: Index, tf: str, idf: str) -> None:
        self.index = index
        self.names = {"tf": tf, "idf": idf}
        self.tf = TF[tf]
        self.idf = IDF[idf](len(index), index.document_frequencies)

    def of_query(self, counts: Vector) -> Vector:
        most = np.float64(max(counts.weights.tolist(), default=1))
        return counts.weighted(self.tf(counts.weights, most) * self.idf[counts.terms])  # type: ignore[arg-type]

    def __call__(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        return self.tf(counts, self.index.max_counts[documents]) * self.idf[terms]

    def explain(self, term: int, f: float, most: float) -> tuple[Explanation, Explanation]:
        """tf and idf, for a term of a document or a query."""
        tf, idf = (WRITTEN[factor][self.names[factor]] for factor in ("tf", "idf"))
        counts = (
            figure("f", f, "occurrences"),
            figure("f_max", most, "most occurrences of any term"),
        )
        [value] = self.tf(np.array([f]), np.array([most]))
        return (
            figure("tf", value, "term frequency", tf, *counts[: 1 + ("f_max" in tf)]),
            figure(
                "idf", self.idf[term], "inverse document frequency", idf, *rarity(self.index, term)
            ),
        )

    def inverse_norms(self) -> ndarray:
        """1 / each document's Euclidean length."""
        return self.index.derived(Derived("norms", _inverse_norms, **self.names))["inverse"]  # type: ignore[arg-type]


def _inverse_norms(index: Index, tf: str, idf: str) -> Arrays:
    weigh, matrix, squares = TfIdf(index, tf, idf), index.by_document, np.zeros(len(index))
    for span, rows in matrix.slices():
        np.add.at(squares, rows, weigh(matrix.values[span], rows, matrix.columns[span]) ** 2)
    return {"inverse": inverse(np.sqrt(squares))}
