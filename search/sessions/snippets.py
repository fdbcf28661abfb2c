"""Documents as searchers see them. Their text is escaped here, and only here, into HTML."""

from collections.abc import Iterator, Mapping
from html import escape

from django.utils.safestring import SafeString, mark_safe

from search.engine import Analyzer

SNIPPET = 280
LEAD_IN = 50
ENOUGH = 3000  # once a match is found, a better passage is looked for only this far
SCANNED = 200_000  # no highlights past here

Span = tuple[int, int, str]


def heading(title: str, text: str, length: int = 90) -> str:
    """The title or, if there is none, the first words."""
    words = " ".join((title or text)[: 4 * length].split())
    limit = 2 * length if title else length
    return words if len(words) <= limit else words[:limit].rsplit(" ", 1)[0] + "…"


def body(title: str, text: str) -> str:
    """The text, without the title that many abstracts begin with."""
    rest = text.removeprefix(title)
    return (rest.lstrip() or text) if rest[:1].isspace() and title.endswith(tuple(".?!")) else text


def highlighted(text: str, analyzer: Analyzer, terms: Mapping[str, float]) -> SafeString:
    return _marked(text, list(_matches(text, analyzer, terms)), 0, len(text))


def snippet(text: str, analyzer: Analyzer, terms: Mapping[str, float]) -> SafeString:
    """The passage with the most weight of distinct terms."""
    matches: list[Span] = []
    for match in _matches(text, analyzer, terms, ENOUGH):
        matches.append(match)
        if len(matches) == 40:
            break

    def worth(first: Span) -> float:
        near = {term for _, end, term in matches if 0 < end - first[0] <= SNIPPET - LEAD_IN}
        return sum(abs(terms[term]) for term in sorted(near))

    start = max(matches, key=worth)[0] - LEAD_IN if matches and len(text) > SNIPPET else 0
    start = min(start, len(text) - SNIPPET)
    start = 0 if start < LEAD_IN else text.find(" ", start, start + LEAD_IN) + 1 or start
    end = start + SNIPPET
    if end < len(text):
        end = max(text.rfind(" ", end - LEAD_IN, end), 0) or end
    inside = [match for match in matches if start <= match[0] and match[1] <= end]
    passage = _marked(text, inside, start, end)
    return mark_safe(f"{'… ' if start else ''}{passage}{' …' if end < len(text) else ''}")


def _matches(
    text: str, analyzer: Analyzer, terms: Mapping[str, float], enough: int = SCANNED
) -> Iterator[Span]:
    found = False
    for span in analyzer.spans(text[:SCANNED]):
        if found and span[0] > enough:
            return
        if span[2] in terms:
            found = True
            yield span


def _marked(text: str, spans: list[Span], start: int, end: int) -> SafeString:
    parts = []
    for first, last, _ in sorted(spans):
        if last > start:  # characters and their pairs overlap
            first = max(first, start)
            parts += [escape(text[start:first]), "<mark>", escape(text[first:last]), "</mark>"]
            start = last
    return mark_safe("".join([*parts, escape(text[start:end])]))
