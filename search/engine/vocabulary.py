"""An index read as an inverted file: terms by prefix or by frequency, and weighted postings."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from search.engine.derived import Arrays, Derived
from search.engine.index import Index
from search.engine.models.weighting import TfIdf


class Posting(NamedTuple):
    document: str
    f: float
    weight: float


class Entry(NamedTuple):
    term: str
    word: str
    n: int
    idf: float
    postings: list[Posting]


def entry(tf_idf: TfIdf, term: int, span: slice = slice(None)) -> Entry:
    """A term's line of the inverted file, with the postings in `span`."""
    index = tf_idf.index
    documents, counts = (part[span] for part in index.by_term.row(term))
    weights = tf_idf(counts.astype(np.float64), documents, np.full(len(counts), term))
    postings = list(map(Posting, index.ids.take(documents), counts.tolist(), weights.tolist()))
    n, idf = int(index.document_frequencies[term]), float(tf_idf.idf[term])
    return Entry(index.terms[term], index.words[term], n, idf, postings)


def matching(index: Index, text: str) -> ndarray:
    """The terms that begin like one of the words typed, or like its stem, in order."""
    analyzer, found = index.analyzer, np.zeros(len(index.terms), bool)
    for word in analyzer.words(text):
        for prefix in {analyzer.fold(word), analyzer.term(word)} - {""}:
            first, end = (
                bisect_left(range(len(found)), bound, key=index.terms.__getitem__)
                for bound in (prefix, prefix + "\U0010ffff")
            )
            found[first:end] = True
    return np.flatnonzero(found)


def frequencies(index: Index) -> Arrays:
    """Each term's `occurrences`, and the terms in falling order of those and of n."""
    return index.derived(Derived("term-frequencies", _frequencies))


def _frequencies(index: Index) -> Arrays:
    occurrences = np.zeros(len(index.terms))
    for first, last in index.by_term.runs():
        starts = index.by_term.starts[first : last + 1]
        counts = index.by_term.values[starts[0] : starts[-1]]
        occurrences[first:last] = np.add.reduceat(counts, starts[:-1] - starts[0], dtype=float)
    return {
        "occurrences": occurrences,
        "by_occurrences": np.argsort(-occurrences, kind="stable").astype(np.int32),
        "by_n": np.argsort(-index.document_frequencies, kind="stable").astype(np.int32),
    }
