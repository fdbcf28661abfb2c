"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator, Set
from datetime import datetime, time
from itertools import islice
from typing import IO, Any

from search.formats import limits, tables
from search.formats.shapes import Record, Row
from search.formats.source import CHUNK, Source

_COLUMN = re.compile(rb"""\br=["']([A-Za-z]+)\d""")
_ROW = re.compile(rb"""\br=["'][A-Za-z]*(\d{1,18})""")


def records(source: Source, vocabulary: Set[str]) -> Iterator[Record]:
    """The sheet whose header fits best, and any others with the same header."""
    from python_calamine import CalamineError, CalamineWorkbook

    with source.seekable() as stream:
        _check_extent(source, stream)
        stream.seek(0)
        try:
            book = CalamineWorkbook.from_filelike(stream)
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
        except CalamineError as error:
            raise source.error(f"not a readable workbook ({error})") from None
    samples = {
        name: list(islice(_rows(sheet), tables.SAMPLE_ROWS)) for name, sheet in sheets.items()
    }
    merits = {
        name: (tables.header_strength(sample, vocabulary), len(sample))
        for name, sample in samples.items()
        if sample
    }
    if not merits:
        return
    best = max(merits, key=merits.__getitem__)
    header = tables.header(samples[best], vocabulary)
    for name in merits:
        if name == best or (header and tables.header(samples[name], vocabulary) == header):
            source.where = f"{source.name}, sheet {name}, row"
            yield from tables.records(source, _rows(sheets[name]), vocabulary)
        else:
            finding = "Sheets with other columns were skipped"
            source.report.count(finding, f"{source.name}, sheet {name}")


def _rows(sheet: Any) -> Iterator[Row]:
    if sheet.start is None:
        return
    # Rows come from the top of the sheet, and columns from the first that is used.
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [_text(value) for value in values]
        if "".join(cells).strip():
            yield number, cells


def _text(value: object) -> str:
    """A cell as it was typed: a workbook holds 12 as 12.0, and a date as its midnight."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def _check_extent(source: Source, stream: IO[bytes]) -> None:
    """The library allocates every cell between the corners, so two cells can exhaust memory."""
    cells = 0
    with zipfile.ZipFile(stream) as book:
        for info in book.infolist():
            rows = columns = 0
            with book.open(info) as part:
                tail = b""
                while "/media/" not in info.filename and (chunk := part.read(CHUNK)):
                    text, tail = tail + chunk, chunk[-32:]
                    rows = max([rows, *map(int, set(_ROW.findall(text)))])
                    columns = max([columns, *map(_column_number, set(_COLUMN.findall(text)))])
            cells += rows * columns * ("calcChain" not in info.filename)
            if cells > limits.SHEET_CELLS:
                raise source.error(
                    f"its sheets span more than the limit of {limits.SHEET_CELLS:,} cells. "
                    "Delete stray cells far from the table, or save it as CSV"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters.upper()[:-9:-1]))
