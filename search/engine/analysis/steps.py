"""A text after each step of analysis, for display."""

from typing import NamedTuple

from search.engine.analysis.analyzer import Analyzer


class Token(NamedTuple):
    word: str
    stem: str  # empty for a stop word
    term: str


class Steps(NamedTuple):
    normalized: str
    cased: str
    tokens: list[Token]
    compounds: list[str]


def steps(analyzer: Analyzer, text: str) -> Steps:
    tokens = [
        Token(word, "" if analyzer.is_stopword(word) else analyzer.stem(word), analyzer.term(word))
        for chunk in text.split()
        for word in analyzer.words(chunk)
    ]
    compounds = analyzer.compounds([token.term for token in tokens if token.term])
    normalized = analyzer.normalized(text)
    return Steps(normalized, analyzer.cased(normalized), tokens, compounds)
