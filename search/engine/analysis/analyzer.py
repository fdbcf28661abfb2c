"""The steps from a text to its terms: normalise, case, split, stop, stem, fold accents."""

import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import regex
import Stemmer

from search.engine.analysis.languages import (
    ACCENTED_ENDINGS,
    LANGUAGES,
    LETTERS,
    OWN_LETTERS,
    STEMMED_TWICE,
    default_stopwords,
)
from search.errors import Refusal

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]"
LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}--[ʼ]]"
WORD = regex.compile(
    rf"{LETTER}(?:[{LETTER}\p{{M}}\xad\u200c\u200d\u2060]+|(?<=[lL])·(?=[lL]))*|{UNSPACED}+",
    regex.V1,
)
UNSPACED_RUN = regex.compile(UNSPACED)
# Soft hyphens, joiners, and the stress marks of Russian dictionaries.
INVISIBLE = regex.compile(r"[\xad\u200c\u200d\u2060]|(?<=\p{Cyrillic})[\u0300\u0301]")
TYPED_MIDDLE_DOT = regex.compile(r"(?<=\w[lL])[.•∙‧](?=l\w|L\p{Lu})")
ACCENT = regex.compile(r"[\u0300-\u036f·]")


class Analyzer:
    """Turns text into terms, the same way for documents and queries.

    `stopwords` replaces the language's own list; `()` keeps every word. `phrases` become terms
    of their own beside their words, as do word pairs found in at least `pairs` documents.
    """

    def __init__(
        self,
        language: str = "en",
        *,
        normalize: bool = True,
        lowercase: bool = True,
        stopwords: Iterable[str] | None = None,
        stemming: bool = True,
        fold_accents: bool = True,
        phrases: Iterable[str] = (),
        pairs: int = 0,
    ) -> None:
        if language not in LANGUAGES:
            raise Refusal(f"Unknown language “{language}”. Choose from {', '.join(LANGUAGES)}.")
        if isinstance(stopwords, str) or isinstance(phrases, str):
            raise Refusal("Give stop words and phrases as lists, not as one string.")
        self.language = language
        self.normalize = normalize
        self.lowercase = lowercase
        self.stopwords = default_stopwords(language) if stopwords is None else tuple(stopwords)
        self.stemming = stemming
        self.fold_accents = fold_accents
        self.phrases = tuple(phrases)
        self.pairs = pairs

        self._stemmers = threading.local()  # a Snowball stemmer is not thread-safe
        self._folding = _Folding(LETTERS + OWN_LETTERS.get(language, ""))
        endings = ACCENTED_ENDINGS.get(language, "").split()
        self._endings = {self.fold(ending): ending for ending in endings}
        self._ending = regex.compile(rf"(?:{'|'.join(self._endings)})$")
        # "nao" is a stop word because "não" is, but "té" is not one just because "te" is.
        stopped = {word.casefold() for entry in self.stopwords for word in self.words(entry)}
        self._stopped = stopped | {self.fold(word) for word in stopped}
        self.tokens: Callable[[str], tuple[tuple[str, str], ...]] = lru_cache(50_000)(self._tokens)
        self._phrases = {tuple(self._single_terms(phrase)) for phrase in self.phrases}
        self._phrase_lengths = sorted({len(phrase) for phrase in self._phrases} - {0, 1})

    def __call__(self, text: str) -> list[str]:
        terms = self._single_terms(text)
        return terms + self.compounds(terms) if self.has_compounds else terms

    def settings(self) -> dict[str, Any]:
        """Plain values, such that `Analyzer(**settings)` analyses alike."""
        return {
            "language": self.language,
            "normalize": self.normalize,
            "lowercase": self.lowercase,
            "stopwords": list(self.stopwords),
            "stemming": self.stemming,
            "fold_accents": self.fold_accents,
            "phrases": list(self.phrases),
            "pairs": self.pairs,
        }

    @staticmethod
    def stemmer_version() -> str:
        return str(Stemmer.version())

    @property
    def has_compounds(self) -> bool:
        return bool(self.pairs or self._phrase_lengths)

    @property
    def joiners(self) -> str:
        """The ASCII punctuation that may stand inside a word."""
        return "." if self.language == "ca" else ""

    def normalized(self, text: str) -> str:
        if not self.normalize:
            return text
        if self.joiners:
            text = TYPED_MIDDLE_DOT.sub("·", text)
        if text.isascii():
            return text
        # NFKC would glue a symbol to its word: "Java™" must not become "JavaTM".
        return unicodedata.normalize("NFKC", INVISIBLE.sub("", text.replace("™", " ")))

    def cased(self, text: str) -> str:
        if self.lowercase and self.language == "tr":  # whose I is the capital of a dotless i
            text = text.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}").replace("İ", "i")
        return text.casefold() if self.lowercase else text

    def words(self, text: str) -> list[str]:
        text = self.cased(self.normalized(text))
        if text.isascii():
            return [text] if text.isalnum() else WORD.findall(text)
        return [word for run in WORD.findall(text) for word in _segmented(run)]

    def is_stopword(self, word: str) -> bool:
        return word.casefold() in self._stopped

    def stem(self, word: str) -> str:
        if not self.stemming:
            return word
        if self._endings and self.fold_accents:
            word = self._ending.sub(lambda ending: self._endings[ending[0]], self.fold(word))
        if not (stemmer := getattr(self._stemmers, "stemmer", None)):
            stemmer = self._stemmers.stemmer = Stemmer.Stemmer(LANGUAGES[self.language], 0)
        if self.language in STEMMED_TWICE:
            word = stemmer.stemWord(word) or word
        return str(stemmer.stemWord(word)) or word

    def fold(self, word: str) -> str:
        return word if word.isascii() or not self.fold_accents else word.translate(self._folding)

    def term(self, word: str) -> str:
        """The term of one of `words()`, or "" for a stop word."""
        return "" if self.is_stopword(word) else self.fold(self.stem(word))

    def compounds(self, terms: Sequence[str]) -> list[str]:
        """The key phrases and candidate pairs among a text's terms. Spaces join their parts."""
        found = [" ".join(pair) for pair in pairwise(terms)] if self.pairs else []
        for length in self._phrase_lengths:
            if length > 2 or not self.pairs:
                runs = zip(*(terms[start:] for start in range(length)), strict=False)
                found += [" ".join(run) for run in runs if run in self._phrases]
        return found

    def is_phrase(self, compound: str) -> bool:
        return tuple(compound.split(" ")) in self._phrases

    def spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Where each term stands in the text as written, for highlighting."""
        for match in WORD.finditer(text):
            for word, term in self.tokens(match[0]):
                if not UNSPACED_RUN.match(word):
                    yield match.start(), match.end(), term
                    continue
                for place in regex.finditer(regex.escape(word), text, 0, *match.span()):
                    yield place.start(), place.end(), term

    def _tokens(self, chunk: str) -> tuple[tuple[str, str], ...]:
        """The (word, term) pairs of a short text, without its stop words."""
        return tuple((word, term) for word in self.words(chunk) if (term := self.term(word)))

    def _single_terms(self, text: str) -> list[str]:
        return [term for chunk in text.split() for _, term in self.tokens(chunk)]


def _segmented(run: str) -> list[str]:
    """Scripts written without spaces are indexed by characters and pairs of them."""
    if not UNSPACED_RUN.match(run):
        return [run]
    return [*run, *map("".join, pairwise(run))]


class _Folding(dict[int, str]):
    """A `str.translate` table that drops accents, filled in as characters are met."""

    def __init__(self, letters: str) -> None:
        super().__init__({ord(letter): letter for letter in letters + letters.upper()})
        self.update({ord("œ"): "oe", ord("Œ"): "OE"})

    def __missing__(self, code: int) -> str:
        bare = ACCENT.sub("", unicodedata.normalize("NFD", chr(code)))
        self[code] = unicodedata.normalize("NFC", bare)
        return self[code]
