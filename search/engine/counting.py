"""Texts to term counts. Each distinct chunk of text, and each word, is analysed only once."""

import string
from array import array
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from search.engine.analysis import Analyzer
from search.engine.jit import kernel
from search.engine.matrix import Matrix
from search.engine.strings import END, Numbering, grown

STOPPED = -2


class TermCounter:
    """Fed texts in batches, gives the vocabulary and the documents x terms counts."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        separators = np.arange(256) < 128
        separators[list((string.ascii_letters + string.digits + analyzer.joiners).encode())] = False
        self.chunks = Numbering(separators)
        self.chunk_starts, self.chunk_words = array("q", [0]), array("i")
        self.words: dict[str, int] = {}
        self.word_terms = array("i")
        self.word_counts = np.zeros(0, np.int64)
        self.terms: dict[str, int] = {}
        self.names: list[str] = []
        self.places = np.zeros(0, np.int64)
        self.cells = 0
        self.batches = [(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))]

    def add(self, texts: Sequence[str]) -> None:
        stream, new_chunks = self.chunks.add(texts)
        for chunk in new_chunks:
            for word in self.analyzer.words(chunk):
                self.chunk_words.append(self._word(word))
            self.chunk_starts.append(len(self.chunk_words))
        self.word_counts = grown(self.word_counts, len(self.words))
        tables = map(np.asarray, (self.chunk_starts, self.chunk_words, self.word_terms))
        stream = _terms(stream, *tables, self.word_counts)
        if self.analyzer.has_compounds:
            stream = self._with_compounds(stream)
        self.places = grown(self.places, len(self.terms))
        ends, terms, counts = _count(stream, len(texts), self.places, self.cells)
        self.batches.append((ends, terms, counts))
        self.cells += len(terms)

    def finish(self) -> tuple[list[str], list[str], Matrix]:
        """The terms in alphabetical order, the commonest word of each, and their postings."""
        starts, terms, counts = map(np.concatenate, zip(*self.batches, strict=True))
        self.batches.clear()
        kept = sorted(self._kept(terms), key=self.names.__getitem__)
        renumbered = np.full(len(self.names), len(kept), np.int32)  # one last row for the dropped
        renumbered[kept] = np.arange(len(kept))
        starts, documents, counts = Matrix(starts, renumbered[terms], counts).transposed(
            len(kept) + 1
        )
        postings = Matrix(starts[:-1], documents[: starts[-2]], counts[: starts[-2]])
        vocabulary = [self.names[term] for term in kept]
        return vocabulary, self._commonest_words(vocabulary), postings

    def _word(self, word: str) -> int:
        number = self.words.setdefault(word, len(self.words))
        if number == len(self.word_terms):
            term = self.analyzer.term(word)
            self.word_terms.append(self._term(term) if term else STOPPED)
        return number

    def _term(self, term: str) -> int:
        number = self.terms.setdefault(term, len(self.names))
        if number == len(self.names):
            self.names.append(term)
        return number

    def _with_compounds(self, stream: ndarray) -> ndarray:
        longer, start = array("i"), 0
        for end in np.flatnonzero(stream == END).tolist():
            terms = stream[start:end].tolist()
            compounds = self.analyzer.compounds([self.names[term] for term in terms])
            longer.extend([*terms, *map(self._term, compounds), END])
            start = end + 1
        return np.asarray(longer)

    def _kept(self, terms: ndarray) -> Sequence[int]:
        """Every term but the word pairs that turned out rare."""
        if not self.analyzer.pairs:
            return range(len(self.names))
        frequent = (np.bincount(terms) >= self.analyzer.pairs).tolist()
        return [
            number
            for number, name in enumerate(self.names)
            if frequent[number] or " " not in name or self.analyzer.is_phrase(name)
        ]

    def _commonest_words(self, vocabulary: list[str]) -> list[str]:
        words = list(self.words)
        rarest_first = np.argsort(-self.word_counts[: len(words)], kind="stable")[::-1].tolist()
        best = {self.word_terms[word]: words[word] for word in rarest_first}
        return [
            best.get(self.terms[term]) or " ".join(best[self.terms[t]] for t in term.split(" "))
            for term in vocabulary
        ]


@kernel
def _terms(
    chunks: ndarray, starts: ndarray, words: ndarray, word_terms: ndarray, word_counts: ndarray
) -> ndarray:
    """A stream of chunks as a stream of terms."""
    size = 0
    for chunk in chunks:
        size += 1 if chunk == END else starts[chunk + 1] - starts[chunk]
    stream = np.empty(size, np.int32)
    size = 0
    for chunk in chunks:
        if chunk == END:
            stream[size] = END
            size += 1
            continue
        for i in range(starts[chunk], starts[chunk + 1]):
            word_counts[words[i]] += 1
            stream[size] = word_terms[words[i]]
            size += stream[size] != STOPPED
    return stream[:size]


@kernel
def _count(stream: ndarray, documents: int, places: ndarray, offset: int) -> tuple:
    """A stream of terms as rows of counts. `places` is one past each term's latest cell."""
    ends = np.empty(documents, np.int64)
    terms, counts = np.empty(len(stream), np.int32), np.zeros(len(stream), np.float32)
    size = start = document = 0
    for term in stream:
        if term == END:
            ends[document] = offset + size
            start, document = size, document + 1
            continue
        if places[term] <= offset + start:
            terms[size] = term
            size += 1
            places[term] = offset + size
        counts[places[term] - offset - 1] += 1
    return ends, terms[:size].copy(), counts[:size].copy()
