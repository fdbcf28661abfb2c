"""From rows of cells to named records: finding the header, in CSV and in a workbook alike."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import chain, islice
from statistics import mode

from search.formats.names import plain
from search.formats.report import quoted
from search.formats.shapes import Record, Row
from search.formats.source import Origin
from search.formats.text import one_line

SAMPLE_ROWS = 40
ROWS_ABOVE = 8
ONE_TOO_MANY = "Rows have a separator too many, so an unquoted one may have shifted their cells"
_DIGIT = re.compile(r"\d")
_NAME = re.compile(r"([^\s\d,;?!]++ *+){0,3}")


def known_names(cells: Sequence[str], vocabulary: Set[str]) -> int:
    return len({plain(cell) for cell in cells if len(cell) < 100} & vocabulary)


def header(sample: Sequence[Row], vocabulary: Set[str]) -> list[str]:
    start, has_header = _start(sample, vocabulary)
    return sample[start][1] if has_header else []


def header_strength(sample: Sequence[Row], vocabulary: Set[str]) -> int:
    """How many known names the table's header has."""
    return known_names(header(sample, vocabulary), vocabulary)


def is_convincing(sample: Sequence[Row], vocabulary: Set[str]) -> bool:
    """Known names near the top, over rows of their width, as opposed to prose that lists them."""
    start, _ = _start(sample, vocabulary)
    if start > ROWS_ABOVE or header_strength(sample, vocabulary) < 2:
        return False
    width, *widths = (len(cells) for _, cells in sample[start:])
    return 2 * widths.count(width) >= len(widths) and (not start or bool(widths))


def is_positional(fields: dict[str, str]) -> bool:
    """Whether a record is from a table with no header, whose columns are named 1, 2, ..."""
    return all(name == str(position) for position, name in enumerate(fields, 1))


def records(origin: Origin, rows: Iterator[Row], vocabulary: Set[str]) -> Iterator[Record]:
    """The rows, none of them blank, as records."""
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        return
    start, has_header = _start(sample, vocabulary)
    for line, cells in sample[:start]:
        example = f"{origin.place(line)} {quoted(' '.join(cells))}"
        origin.report.count("Rows above the table were skipped", example)
    heading = sample[start][1] if has_header else []
    body = sample[start + has_header :]
    names = _column_names(heading) if has_header else _positions(body)
    origin.found.columns = names
    width = len(names)
    usual = len(heading) or mode(len(cells) for _, cells in body)
    for line, cells in chain(body, rows):
        if cells == heading:
            origin.report.count("Repeated headers were skipped", origin.place(line))
            continue
        if len(cells) > usual and len(_trimmed(cells)) == width > 2:
            origin.report.count(ONE_TOO_MANY, origin.place(line))
        if len(cells) != width:
            cells = _fitted(origin, line, cells, names)
        yield line, dict(zip(names, cells, strict=True))


def _start(sample: Sequence[Row], vocabulary: Set[str]) -> tuple[int, bool]:
    """The row at which the table starts, and whether that row is a header."""
    if not sample:
        return 0, False
    strengths = [_strength(cells, vocabulary) for _, cells in sample]
    best = strengths.index(max(strengths))
    if strengths[best] > 1:
        return best, True
    first = next((i for i in range(len(sample)) if not _is_title(sample, i)), 0)
    return first, bool(strengths[first]) or _is_unknown_header(sample[first:])


def _strength(cells: list[str], vocabulary: Set[str]) -> int:
    """A row that begins like `d1` is data, even if its text happens to be the word "title"."""
    is_data = _DIGIT.search(cells[0]) and plain(cells[0][:100]) not in vocabulary
    return 0 if is_data else known_names(cells, vocabulary)


def _is_title(sample: Sequence[Row], index: int) -> bool:
    """A lone cell above wider rows. In `d1,` the empty text is a cell, so that row is data."""
    line, cells = sample[index]
    below = sample[index + 1 :]
    if _filled(cells) > 1 or not below or max(_filled(row) for _, row in below) < 2:
        return False
    if len(cells) == 1:
        return 2 * sum(len(row) > 1 for _, row in below) > len(below)
    return bool(cells[0].strip()) and (below[0][0] > line + 1 or " " in cells[0].strip())


def _is_unknown_header(rows: Sequence[Row]) -> bool:
    """Short words with no digits, above ids, or a column of single words, that all have one."""
    (_, cells), *below = rows
    if not (below and cells[0].strip()) or not all(_NAME.fullmatch(cell.strip()) for cell in cells):
        return False
    first, *others = zip(*(row for _, row in below), strict=False)
    codes = (column for column in others if not any(" " in cell.strip() for cell in column))
    return any(all(map(_DIGIT.search, column)) for column in (first, *codes))


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _column_names(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, cell in enumerate(_trimmed(header), 1):
        name = one_line(cell) or f"column {position}"
        names[f"{name} ({position})" if name in names else name] = None
    return list(names)


def _positions(body: Sequence[Row]) -> list[str]:
    """As wide as the usual row, less any columns at the right that are empty throughout."""
    usual = mode(len(cells) for _, cells in body)
    used = max(len(_trimmed(cells)) for _, cells in body)
    if usual == 2 and not any(" " in cells[0].strip() for _, cells in body):
        used = 2  # ids whose texts are all missing are not texts themselves
    return [str(position + 1) for position in range(min(usual, used))]


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _fitted(origin: Origin, line: int, cells: list[str], names: list[str]) -> list[str]:
    width, used = len(names), len(_trimmed(cells))
    if used > width and names == ["1", "2"] and origin.found.format == "tsv":
        return [cells[0], " ".join(cells[1:])]  # `id<TAB>text`, with a tab in the text
    if used > width or len(cells) == 1:
        raise origin.error(
            f"the row {quoted(' '.join(cells))} has {used} cell{'s' * (used > 1)} where the table "
            f"has {width} named columns. Put quotes around a cell that holds a separator or a "
            "line break, and name every column",
            line,
        )
    if len(cells) < width:
        origin.report.count("Short rows were filled with empty cells", origin.place(line))
    return cells[:width] + [""] * (width - len(cells))
