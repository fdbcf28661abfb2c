"""What every ranking model is."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from numpy import ndarray

from search.engine.derived import Arrays, Derived
from search.engine.explanation import Explanation, figure
from search.engine.index import Index
from search.engine.matrix import Vector
from search.engine.parameters import Parameter, Settings
from search.engine.scoring import NO_DOCUMENTS, Hits, best_by_term, largest_by_row


class Model(ABC):
    """A document's score is the sum over its terms of multiplier(query) x impact(document).

    Scores are finite, a document that holds a query term is listed whatever its score, and ties
    keep collection order. Formulas take arrays with one entry per (count, document, term).
    """

    name: ClassVar[str]
    label: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    default_feedback: ClassVar[str]
    impact_parameters: ClassVar[tuple[str, ...]] = ()  # those that change the impacts

    def __init__(self, index: Index, settings: Settings) -> None:
        self.index = index
        self.settings = settings
        self.prepare()
        own = {name: settings[name] for name in self.impact_parameters}
        self.arrays = index.derived(Derived(self.name, lambda _, **__: self.all_impacts(), **own))

    @classmethod
    def needs(cls, settings: Settings) -> list[Derived]:
        """The costly data that must be built before this model can rank."""
        return []

    def prepare(self) -> None:  # noqa: B027
        """Gather the statistics that the formulas use."""

    @abstractmethod
    def weigh_query(self, counts: Vector) -> Vector:
        """The typed query's weights."""

    @abstractmethod
    def impact(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        """The document's side of each term's contribution."""

    def multipliers(self, query: Vector) -> Vector:
        """The query's side of each term's contribution."""
        return query

    def weight(self, counts: ndarray, documents: ndarray, terms: ndarray) -> ndarray:
        """A term's coordinate when the document is seen as a vector."""
        return self.impact(counts, documents, terms)

    def query_vector(self, query: Vector) -> Vector:
        """A query in the space of `weight`."""
        return query

    def unit_vectors(self, documents: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """Documents scaled to length 1, as cells: place in `documents`, term, weight."""
        places, terms, counts = self.index.by_document.cells(documents)
        weights = self.weight(counts, documents[places], terms)
        lengths = np.sqrt(np.bincount(places, weights * weights))
        return places, terms, weights * inverse(lengths)[places]

    def all_impacts(self) -> Arrays:
        """What `rank` reads."""
        postings = self.index.by_term
        impacts = postings.mapped(lambda f, term, document: self.impact(f, document, term))
        return {"impacts": impacts, "maxima": largest_by_row(postings.starts, impacts)}

    def rank(self, query: Vector, top: int, exclude: ndarray = NO_DOCUMENTS) -> Hits:
        """The best `top` documents (at least 1), without those in the sorted `exclude`."""
        starts, documents, _ = self.index.by_term
        terms, weights, _ = self.multipliers(query)
        impacts, maxima, size = self.arrays["impacts"], self.arrays["maxima"], len(self.index)
        return Hits(
            *best_by_term(starts, documents, impacts, maxima, terms, weights, size, top, exclude)
        )

    def contributions(self, query: Vector, documents: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """Each term's share of the documents' scores, as cells like `unit_vectors`."""
        places, terms, counts = self.index.by_document.cells(documents)
        impacts = self.impact(counts, documents[places], terms)
        return places, terms, self.multipliers(query).at(terms) * impacts

    def scores(self, query: Vector, documents: ndarray) -> ndarray:
        places, _, shares = self.contributions(query, documents)
        return np.bincount(places, shares, len(documents)).astype(np.float32)

    @abstractmethod
    def explain(self, query: Vector, document: int) -> Explanation:
        """A document's score. The query's weights are leaves, made by `query_weight`."""

    @abstractmethod
    def explain_query(self, counts: Vector) -> dict[int, Explanation]:
        """The working of `weigh_query`, by term."""

    def shared_cells(self, query: Vector, document: int) -> tuple[ndarray, ndarray, ndarray]:
        """A document's cells for the terms of a query, as the formulas take them."""
        _, terms, counts = self.index.by_document.cells(np.array([document]))
        shared = query.holds(terms)
        return counts[shared], np.full(shared.sum(), document), terms[shared]

    def about(
        self, term: int, value: float, formula: str = "", *inputs: Explanation
    ) -> Explanation:
        """A term's part of a sum."""
        word, name = self.index.words[term], self.index.terms[term]
        return Explanation(float(value), word, inputs, formula, term=name)


def rarity(index: Index, term: int) -> tuple[Explanation, Explanation]:
    """N and n, as explanations show them."""
    return (
        figure("N", len(index), "documents in the collection"),
        figure("n", index.document_frequencies[term], "documents that hold the term"),
    )


def inverse(lengths: ndarray) -> ndarray:
    """1 / length, and 0 for a vector of length 0."""
    return np.divide(1.0, lengths, out=np.zeros(len(lengths)), where=lengths > 0)
