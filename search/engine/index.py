"""The inverted index: raw counts by term and by document."""

import json
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy import ndarray

from search.engine.analysis import Analyzer
from search.engine.counting import TermCounter
from search.engine.derived import Arrays, Derived, open_arrays, save_arrays
from search.engine.jit import kernel
from search.engine.matrix import Matrix, Vector, counted
from search.engine.strings import Strings, decode, encode
from search.errors import Refusal
from search.limits import QUERY_CHARACTERS

FORMAT = 1
BATCH_CHARACTERS = 1 << 20
DERIVED_IN_MEMORY = 16


class Index:
    """Documents are numbered in collection order, and terms in alphabetical order."""

    def __init__(self, analyzer: Analyzer, arrays: Arrays) -> None:
        self.analyzer = analyzer
        self.arrays = arrays
        self.ids = Strings(*_parts(arrays, "ids"))
        self.terms = Strings(*_parts(arrays, "terms"))
        self.words = Strings(*_parts(arrays, "words"))  # each term's commonest spelling
        self.by_term = Matrix(*_parts(arrays, "by_term"))  # the postings
        self.by_document = Matrix(*_parts(arrays, "by_document"))
        self.lengths = arrays["lengths"]
        self.max_counts = arrays["max_counts"]
        self._derived: OrderedDict[str, Arrays] = OrderedDict()
        self._deriving = threading.Lock()

    @classmethod
    def build(
        cls,
        documents: Iterable[tuple[object, str]] | Mapping[Any, str],
        analyzer: Analyzer | None = None,
    ) -> Self:
        """Index (id, text) pairs, or {id: text}. Ids become text."""
        if not isinstance(analyzer, Analyzer | None):
            raise Refusal(f"Give an analyzer such as Analyzer('en'), not {analyzer!r}.")
        counter = TermCounter(analyzer or Analyzer())
        ids, batch, size = [], [], 0
        for pair in documents.items() if isinstance(documents, Mapping) else documents:
            document_id, text = _id_and_text(pair)
            ids.append(document_id)
            batch.append(text)
            size += len(text) + 1
            if size > BATCH_CHARACTERS:
                counter.add(batch)
                batch, size = [], 0
        counter.add(batch)
        return cls.assemble(counter.analyzer, Strings.of(ids), *counter.finish())

    @classmethod
    def assemble(
        cls,
        analyzer: Analyzer,
        ids: Strings,
        terms: Sequence[str],
        words: Sequence[str],
        by_term: Matrix,
    ) -> Self:
        """An index from its postings."""
        by_document = by_term.transposed(len(ids))
        lengths, max_counts = _sums_and_maxima(by_document.starts, by_document.values)
        arrays = {"lengths": lengths, "max_counts": max_counts}
        tables = {"ids": ids, "terms": Strings.of(terms), "words": Strings.of(words)}
        groups = {name: (table.data, table.starts, table.slots) for name, table in tables.items()}
        for name, parts in (groups | {"by_term": by_term, "by_document": by_document}).items():
            arrays |= {f"{name}-{number}": part for number, part in enumerate(parts)}
        return cls(analyzer, arrays)

    def save(self, folder: Path | str) -> None:
        """Write the index into a new folder."""
        folder = Path(folder)
        if folder.is_file() or any(folder.glob("*")):
            raise Refusal(f"{folder} is not an empty folder.")
        header = json.dumps({"format": FORMAT, "analyzer": self.analyzer.settings()})
        save_arrays(self.arrays | {"header": encode([header])}, folder)

    @classmethod
    def open(cls, folder: Path | str) -> Self:
        """Map a saved index into memory."""
        arrays = open_arrays(Path(folder))
        if "header" not in arrays:
            raise Refusal(f"{folder} holds no saved index.")
        header = json.loads(decode(arrays["header"])[0])
        if header["format"] > FORMAT:
            raise Refusal(f"{folder} was saved by a newer irlab.")
        return cls(Analyzer(**header["analyzer"]), arrays)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def document_frequencies(self) -> ndarray:
        """n: how many documents hold each term."""
        return np.diff(self.by_term.starts)

    @cached_property
    def mean_length(self) -> float:
        return float(self.lengths.mean()) if self.lengths.any() else 1.0

    def count(self, text: str) -> Vector:
        """How often a query holds each term of the vocabulary."""
        if not isinstance(text, str):
            raise Refusal(f"A query must be text, not {text!r:.60}.")
        if len(text) > QUERY_CHARACTERS:
            raise Refusal(f"A query can have {QUERY_CHARACTERS:,} characters at most.")
        return counted(self.terms.find(self.analyzer(text)))

    def unknown_words(self, text: str) -> list[str]:
        """The words of a text, other than stop words, whose term no document holds."""
        terms = dict(token for chunk in text.split() for token in self.analyzer.tokens(chunk))
        numbers = self.terms.find(list(terms.values()))
        return [word for word, number in zip(terms, numbers, strict=True) if number < 0]

    def derived(self, recipe: Derived) -> Arrays:
        # Fetching happens outside the lock, so that one slow recipe holds up no other search.
        arrays = self._derived.get(recipe.key) or self.fetch(recipe)
        with self._deriving:
            self._derived[recipe.key] = arrays
            self._derived.move_to_end(recipe.key)
            if len(self._derived) > DERIVED_IN_MEMORY:
                self._derived.popitem(last=False)
        return arrays

    def fetch(self, recipe: Derived) -> Arrays:
        """Where derived arrays come from when they are not in memory."""
        return recipe.build(self)


def _id_and_text(pair: Any) -> tuple[str, str]:
    """A data frame's cells read as a file's do: a number is its digits, and a gap is empty."""
    try:
        id, text = pair if type(pair) is tuple or not isinstance(pair, str | Mapping) else ()
    except (TypeError, ValueError):
        raise Refusal(f"Give each document as an (id, text) pair, not {pair!r:.60}.") from None
    if not isinstance(id, str) and _is_missing(id):
        raise Refusal(f"The document {text!r:.60} has no id.")
    if not isinstance(text, str):
        if not (_is_missing(text) or isinstance(text, Real)):
            raise Refusal(f"The text of “{id}” is of type {type(text).__name__}, not str.")
        text = "" if _is_missing(text) else str(text)
    return str(id), text


def _is_missing(value: object) -> bool:
    return str(value) in ("None", "nan", "<NA>")


def _parts(arrays: Arrays, name: str) -> list[ndarray]:
    return [arrays[f"{name}-{number}"] for number in range(3)]


@kernel
def _sums_and_maxima(starts: ndarray, counts: ndarray) -> tuple[ndarray, ndarray]:
    sums, maxima = np.zeros(len(starts) - 1), np.zeros(len(starts) - 1)
    for row in range(len(sums)):
        for cell in range(starts[row], starts[row + 1]):
            sums[row] += counts[cell]
            maxima[row] = max(maxima[row], counts[cell])
    return sums, maxima
