"""CSV and TSV.

The csv module will not do: it reads `"Big" risk` as `Big risk`, and lets an unclosed quote
swallow the rows below it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from itertools import islice

from search.formats import limits, tables
from search.formats.report import Report
from search.formats.shapes import FormatError, Record, Row
from search.formats.source import Origin, Source

SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE | re.MULTILINE)  # a first line for Excel
_OPENING = re.compile(r' *"')
_TO_CLOSING = re.compile(r'((?:[^"]++|"")*+)"')
_ID_AND_TAB = re.compile(r"\S{0,200}[^\W_][^\s.:)]?\t")
_ID_AND_MARK = re.compile(r'"?[^\s,;|]{0,200}\d[^\s,;|]{0,200}[,;|]')


def records(source: Source, vocabulary: Set[str]) -> Iterator[Record]:
    separator = _separator(source, vocabulary)
    source.found.format = "tsv" if separator == "\t" else "csv"
    return tables.records(source, _rows(source, source.lines(), separator), vocabulary)


def has_header(source: Source, vocabulary: Set[str]) -> bool:
    lines = (line for line in _head_lines(source) if re.search(r"\w", line))
    top = "\t".join(islice(lines, tables.ROWS_ABOVE + 2))
    if tables.known_names(re.split(f"[{SEPARATORS}]", top), vocabulary) < 2:
        return False  # which spares most prose a trial with each separator
    return any(tables.is_convincing(_sample(source, mark), vocabulary) for mark in SEPARATORS)


def starts_with_ids(source: Source) -> bool:
    """Whether the lines are `id<TAB>text` or `d1,text`, bar a title or the odd broken one."""
    lines = [line for line in _head_lines(source) if line.strip()][: tables.SAMPLE_ROWS]
    tabbed = sum(_ID_AND_TAB.match(line) is not None for line in lines)
    marked = sum(_ID_AND_MARK.match(line) is not None for line in lines)
    if source.is_member and len(lines) < 3:  # among other files, more likely a short note
        return False
    return 3 * tabbed >= 2 * len(lines) > 0 or marked >= max(2, len(lines) - 1)


def _separator(source: Source, vocabulary: Set[str]) -> str:
    """The one that reveals a header or else, the ids being short, splits most rows earliest."""
    if declared := _DECLARED.match(source.head):
        return declared[1]
    if source.options.format == "tsv":
        return "\t"

    def merit(separator: str) -> tuple[int, float, float]:
        sample = _sample(source, separator)
        split = [cells for _, cells in sample if len(cells) > 1]
        share = max(Counter(map(len, split)).values(), default=0) / max(len(sample), 1)
        if separator == "\t" and 2 * len(split) > len(sample):
            return tables.header_strength(sample, vocabulary), 2, 0
        has_ids = 2 * sum(" " not in cells[0].strip() for cells in split) > len(sample)
        id_length = sum(len(cells[0]) for cells in split) / max(len(split), 1)
        return tables.header_strength(sample, vocabulary), has_ids or share / 2, -id_length

    return max(SEPARATORS, key=merit)


def _head_lines(source: Source) -> list[str]:
    return source.head.split("\n", 10 * tables.SAMPLE_ROWS)[: 10 * tables.SAMPLE_ROWS]


def _sample(source: Source, separator: str) -> list[Row]:
    trial = Origin(source.name, source.options, Report())
    rows = _rows(trial, enumerate(_head_lines(source), 1), separator)
    sample = []
    with suppress(FormatError):  # the head may end inside a cell; real errors recur on reading
        for row in islice(rows, tables.SAMPLE_ROWS):
            sample.append(row)
    return sample


def _rows(origin: Origin, lines: Iterator[tuple[int, str]], separator: str) -> Iterator[Row]:
    ahead = _Lookahead(lines)
    width = 0
    for number, line in ahead:
        if number == 1 and _DECLARED.match(line):
            continue
        if '"' in line:
            cells = _split_quoted(origin, number, line, ahead, separator, width)
        else:
            cells = line.split(separator)
        if cells[0].strip() or "".join(cells).strip():
            width = len(cells)
            yield number, cells


class _Lookahead:
    """Numbered lines, with a look at the next that is not empty."""

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self._lines = lines
        self._held: list[tuple[int, str]] = []

    def __iter__(self) -> "_Lookahead":
        return self

    def __next__(self) -> tuple[int, str]:
        return self._held.pop(0) if self._held else next(self._lines)

    def peek(self) -> str:
        if not self._held:
            for numbered in islice(self._lines, 10):
                self._held.append(numbered)
                if numbered[1]:
                    break
        return self._held[-1][1] if self._held else ""


def _split_quoted(
    origin: Origin, number: int, line: str, ahead: _Lookahead, separator: str, width: int
) -> list[str]:
    cells, start = [], 0
    while start <= len(line):
        cell, after = None, start
        if opening := _OPENING.match(line, start):
            if closed := _TO_CLOSING.match(line, opening.end()):
                cell, after = closed[1], closed.end()
            elif not (separator == "\t" and _is_whole_row(line, ahead.peek(), width)):
                cell, line = _cell_over_lines(
                    origin, number, line[opening.end() :], ahead, separator
                )
                start = after = 0
        end = line.find(separator, after)
        end = len(line) if end < 0 else end
        # Quotes that do not enclose the whole cell are part of its text.
        is_quoted = cell is not None and not line[after:end].strip()
        cells.append(cell.replace('""', '"') if cell is not None and is_quoted else line[start:end])
        start = end + 1
    return cells


def _is_whole_row(line: str, following: str, width: int) -> bool:
    """Much TSV, such as MS MARCO, has no quoting: there a lone quote is only a character."""
    tabs = line.count("\t")
    return tabs >= max(width - 1, 1) and (not following or following.count("\t") >= tabs)


def _cell_over_lines(
    origin: Origin, number: int, first: str, ahead: _Lookahead, separator: str
) -> tuple[str, str]:
    """A quoted cell with line breaks, and what follows it on its last line."""
    parts, length = [first], 0
    for _, line in ahead:
        if closed := _TO_CLOSING.match(line):
            rest = line[closed.end() :]
            if rest.partition(separator)[0].strip():
                break
            parts.append(closed[1])
            if all(_looks_like_row(part, separator) for part in parts[1:]):
                raise origin.error(
                    "a quote opens here and the rows below it would become part of its cell. "
                    "Close it, or double it if it is part of the text",
                    number,
                )
            if all(_may_be_row(part, separator) for part in parts[1:]):
                finding = "Quoted cells run over lines that look like rows; check their quotes"
                origin.report.count(finding, origin.place(number))
            return "\n".join(parts), rest
        parts.append(line)
        length += len(line) + 1
        if length > limits.DOCUMENT_CHARACTERS:
            break
    raise origin.error(
        "a quote opens here and is not closed. Close it, or double it if it is part of the text",
        number,
    )


def _may_be_row(line: str, separator: str) -> bool:
    """`otter,text` may begin a row; prose that begins `1999, when` or `1,000` does not."""
    first, found, rest = line.partition(separator)
    return bool(found and re.fullmatch(r"\S+", first) and re.match(r"[^\s\d]", rest))


def _looks_like_row(line: str, separator: str) -> bool:
    """`d2,text` is surer than `otter,text`, which a list in a cell could be."""
    first = line.partition(separator)[0]
    return _may_be_row(line, separator) and any(map(str.isdigit, first))
