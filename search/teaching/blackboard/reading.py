"""Documents and weights, as people copy them from an exercise sheet."""

import re
import unicodedata

from django.utils.translation import gettext as _

from search.engine import Analyzer
from search.errors import Refusal

# "d1: text", "Doc 2 = text", "3. text"; but not "3.5 million" or "1984 was".
NUMBERED = re.compile(r"((?:[^\W\d]{1,10} ?)?\d{1,4})(?:\t|\s*[:=)]|\s*[.–—-](?=\s))\s*(.*)")
NAMED = re.compile(r"([\w.-]{1,20})(?:\t|\s*[:=])\s*(.*)")
NUMBER = r"(?:(?<![\w])[-−])?(?:\d+(?:[.,]\d+)?|(?<!\w)\.\d+)(?:[eE][-+]?\d+)?"
TOKEN = re.compile(rf"({NUMBER})|([^\W\d][\w·]*)")
SMALLEST, LARGEST = 1e-6, 1e6


def documents(text: str) -> dict[str, str]:
    """One to a line. Once the first has a name, a line without one continues the one before."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    label = NAMED if all(map(NAMED.fullmatch, lines)) else NUMBERED
    if not lines or not label.fullmatch(lines[0]):
        return {f"d{number}": line for number, line in enumerate(lines, 1)}
    found: dict[str, str] = {}
    for line in lines:
        if not (match := label.fullmatch(line)):
            found[next(reversed(found))] += f" {line}"
        elif match[1] in found:
            raise Refusal(_("Two documents are called “%(name)s”.") % {"name": match[1]})
        else:
            found[match[1]] = match[2]
    return found


def inverted_file(text: str, analyzer: Analyzer) -> tuple[list[str], dict[str, dict[str, float]]]:
    """The documents, in their natural order, and each term's weights by document.

    A name with a number after it is a posting, and any other name is a term. So punctuation
    and line breaks are free.
    """
    weights: dict[str, dict[str, float]] = {}
    term, spellings = "", dict[str, str]()
    for name, weight in _weighted_names(text):
        if weight is None:
            term = analyzer.fold(analyzer.cased(name))
            weights.setdefault(term, {})
            continue
        id = spellings.setdefault(name.casefold(), name)
        if not term:
            raise _misread(name)
        if id in weights[term]:
            message = _("“%(term)s” has two weights in “%(name)s”.")
            raise Refusal(message % {"term": term, "name": id})
        weights[term][id] = weight
    for term, row in weights.items():
        if not row:
            raise _misread(term)
    held = {term: {id: w for id, w in row.items() if w} for term, row in weights.items()}
    return sorted(spellings.values(), key=_natural), {
        term: row for term, row in held.items() if row
    }


def query_weights(text: str, analyzer: Analyzer) -> dict[str, float]:
    """Empty if the query is only words. Otherwise every word needs its weight."""
    pairs = _weighted_names(text)
    if all(weight is None for _name, weight in pairs):
        return {}
    weights = {}
    for name, weight in pairs:
        if weight is None:
            message = _("“%(name)s” has no weight. Give one to every query term, or to none.")
            raise Refusal(message % {"name": name})
        weights[analyzer.fold(analyzer.cased(name))] = weight
    return weights


def _weighted_names(text: str) -> list[tuple[str, float | None]]:
    pairs: list[tuple[str, float | None]] = []
    for figure, name in TOKEN.findall(unicodedata.normalize("NFKC", text)):
        if name:
            pairs.append((name, None))
            continue
        if not pairs or pairs[-1][1] is not None:
            raise _misread(figure)
        weight = float(figure.replace(",", ".").replace("−", "-"))
        if weight and not SMALLEST <= weight <= LARGEST:
            message = _("A weight is 0, or from 0.000001 to 1000000, not “%(name)s”.")
            raise Refusal(message % {"name": figure})
        pairs[-1] = (pairs[-1][0], weight)
    return pairs


def _misread(name: str) -> Refusal:
    message = _(
        "“%(name)s” is out of place. Write a term, then documents with weights: %(example)s"
    )
    return Refusal(message % {"name": name, "example": "bank: d1 0.125; d3 0,5"})


def _natural(name: str) -> list[str | int]:
    """So that d2 comes before d10."""
    parts = re.split(r"(\d{1,9})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
