"""Documents and weights, as people copy them from an exercise sheet."""

import csv
import re
import unicodedata

from django.utils.translation import gettext as _

from search.engine import Analyzer
from search.errors import Refusal

# "d1: text", "Doc 2 = text", "3. text"; but not "3.5 million" or "1984 was".
NUMBERED = re.compile(r"((?:[^\W\d]{1,10} ?)?\d{1,4})(?:\t|\s*[:=)]|\s*[.–—-](?=\s))\s*(.*)")
NAMED = re.compile(r"([\w.-]{1,20})(?:\t|\s*[:=])\s*(.*)")
DOCUMENT = re.compile(r"(?i:d|doc[^\W\d]*|д|док[^\W\d]*)_?\d{1,4}")  # a name that is no term
BARE = re.compile(rf"({DOCUMENT.pattern})\s+(.*)")
BULLET = re.compile(r"^\s*[-–—*•·]\s+")
NUMBER = r"(?:(?<![\w])[-−])?(?:\d+(?:[.,]\d+)?|(?<!\w)\.\d+)(?:[eE][-+]?\d+)?"
NAME = r"[^\W\d][\w·]*"
TOKEN = re.compile(rf"({NUMBER})|({NAME})")
SMALLEST, LARGEST = 1e-6, 1e6

Cell = tuple[str, str, float]  # a row's name, a column's, and the weight where they meet


def documents(text: str) -> dict[str, str]:
    """One to a line. Once the first has a name, a line without one continues the one before."""
    lines = [BULLET.sub("", line).strip() for line in text.splitlines() if line.strip()]
    label = NAMED if all(map(NAMED.fullmatch, lines)) else NUMBERED
    if lines and not label.fullmatch(lines[0]):
        label = BARE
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
    """The documents, in their natural order, and each term's weights by document."""
    text = unicodedata.normalize("NFKC", text)
    cells = _table(text) or _lists(text)
    heads, others = {cell[0] for cell in cells}, {cell[1] for cell in cells}
    if all(map(DOCUMENT.fullmatch, heads)) and not all(map(DOCUMENT.fullmatch, others)):
        # It was written by document.
        cells = [(word, name, weight) for name, word, weight in cells]
    weights: dict[str, dict[str, float]] = {}
    spellings: dict[str, str] = {}
    for word, name, weight in cells:
        term = analyzer.fold(analyzer.cased(word))
        id, row = spellings.setdefault(name.casefold(), name), weights.setdefault(term, {})
        if id in row:
            message = _("“%(term)s” has two weights in “%(name)s”.")
            raise Refusal(message % {"term": term, "name": id})
        row[id] = weight
    held = {term: {id: w for id, w in row.items() if w} for term, row in weights.items()}
    return sorted(spellings.values(), key=_natural), {
        term: row for term, row in held.items() if row
    }


def _table(text: str) -> list[Cell]:
    """A matrix under a line of names, as a spreadsheet copies it. Empty if it is not one."""
    header, *rows = _cells(text) or [[]]
    if not rows or not all(re.fullmatch(NAME, name) for name in header[not header[0] :]):
        return []
    figures = [["0" if cell in ("", "-", "–", "—") else cell for cell in row[1:]] for row in rows]
    if not all(re.fullmatch(NAME, row[0]) for row in rows) or not all(
        row and all(re.fullmatch(NUMBER, cell) for cell in row) for row in figures
    ):
        return []
    is_document = [bool(DOCUMENT.fullmatch(name)) for name in header]
    # The first name is a corner's if the rows leave it over, or it is the only one of its kind.
    has_corner = not is_document[0] and (any(is_document) or len(header) == max(map(len, rows)))
    columns = header[has_corner or not header[0] :]
    for row in rows:
        if len(row) <= len(columns) or any(row[len(columns) + 1 :]):
            raise _misread(row[0])  # nothing says which weight is missing, or spare
    return [
        (row[0], column, _weight(figure))
        for row, written in zip(rows, figures, strict=True)
        for column, figure in zip(columns, written, strict=False)
    ]


def _cells(text: str) -> list[list[str]]:
    """Split as the first line is, and without the empty cells past its last name."""
    lines = [line.strip("| ") for line in text.splitlines() if re.search(r"\w", line)]
    separator = next((each for each in "\t;|," if lines and each in lines[0]), " ")
    rows = [
        [cell.strip(" :") for cell in row]
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)
    ]
    if separator == "\t":  # a text's last tabs are trimmed, and they stood for empty cells
        rows[-1] += [""] * (max(map(len, rows)) - len(rows[-1]))
    while rows and all(len(row) > 1 and not row[-1] for row in rows):
        rows = [row[:-1] for row in rows]
    return rows


def _lists(text: str) -> list[Cell]:
    """A name with a number after it is a posting, and any other name heads a list of them.

    So punctuation and line breaks are free.
    """
    cells: list[Cell] = []
    head, is_empty = "", False
    for name, weight in _weighted_names(text):
        if weight is None and not is_empty:
            head, is_empty = name, True
        elif weight is None or not head:
            raise _misread(head or name)
        else:
            cells.append((head, name, weight))
            is_empty = False
    if is_empty:
        raise _misread(head)
    return cells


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
        pairs[-1] = (pairs[-1][0], _weight(figure))
    return pairs


def _weight(figure: str) -> float:
    weight = float(figure.replace(",", ".").replace("−", "-"))
    if weight and not SMALLEST <= weight <= LARGEST:
        message = _("A weight is 0, or from 0.000001 to 1000000, not “%(name)s”.")
        raise Refusal(message % {"name": figure})
    return weight


def _misread(name: str) -> Refusal:
    message = _(
        "“%(name)s” is out of place. Write a term, then documents with weights: %(example)s"
    )
    return Refusal(message % {"name": name, "example": "bank: d1 0.125; d3 0,5"})


def _natural(name: str) -> list[str | int]:
    """So that d2 comes before d10."""
    parts = re.split(r"(\d{1,9})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
