"""Tables for spreadsheets and statistics packages. Users' text stays text, and numbers numbers."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, count, islice
from numbers import Integral, Real
from pathlib import Path
from typing import IO, Any

from search.formats.text import without_controls

Table = tuple[Sequence[str], Iterable[Sequence[object]]]

SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767
_CUT = "… [cut to fit the cell]"
_FORMULA = re.compile(r"\s*+(?:[=@]|[+-](?![0-9.]++\Z))")
_NEEDS_QUOTES = re.compile(r'[",;\t\n]')


def _value(cell: object) -> str | int | float:
    """Missing values, NaN among them, are empty."""
    if isinstance(cell, str):
        return cell if cell.isprintable() else without_controls(cell)
    if cell is None:
        return ""
    if type(cell) is int or type(cell) is bool:  # far quicker than asking an abstract class
        return cell
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real | Decimal):
        return "" if math.isnan(cell) else float(cell)
    if isinstance(cell, date):
        return cell.isoformat()
    return without_controls(str(cell))


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The lines of a CSV file. Text that a spreadsheet would run gets an apostrophe in front."""
    for row in chain([header], rows):
        yield (",".join(map(_csv_cell, row)) or '""') + "\r\n"


def _csv_cell(cell: object) -> str:
    if type(cell) is int or (type(cell) is str and cell.isalnum()):  # most cells, at little cost
        return str(cell)
    value = _value(cell)
    if not isinstance(value, str):
        return str(value)
    if _FORMULA.match(value):
        value = "'" + value
    return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value


def write_xlsx(file: Path | str | IO[bytes], sheets: Mapping[str, Table]) -> None:
    """Write a workbook in constant memory. A table too long for its sheet goes on in another."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        for name, (header, rows) in sheets.items():
            for page in _pages(iter(rows)):
                sheet = book.add_worksheet(_free_name(book, name))
                sheet.freeze_panes(1, 0)
                sheet.set_row(0, None, bold)
                for column, title in enumerate(header):
                    sheet.set_column(column, column, min(40, max(12, len(str(title)) + 2)))
                for number, row in enumerate(chain([header], page)):
                    for column, cell in enumerate(row):
                        if (value := _value(cell)) != "":
                            _write_cell(sheet, number, column, value)


def _pages(rows: Iterator[Sequence[object]]) -> Iterator[Iterable[Sequence[object]]]:
    yield islice(rows, SHEET_ROWS - 1)
    for first in rows:
        yield chain([first], islice(rows, SHEET_ROWS - 2))


def _free_name(book: Any, wanted: str) -> str:
    """Excel allows 31 characters, bar a few, and ignores case."""
    name = re.sub(r"[\[\]:*?/\\\s]", " ", without_controls(wanted))[:31].strip("' ") or "Sheet"
    taken = {sheet.name.lower() for sheet in book.worksheets()}
    candidates = chain([name], (f"{name[:25]} ({number})" for number in count(2)))
    return next(candidate for candidate in candidates if candidate.lower() not in taken)


def _write_cell(sheet: Any, row: int, column: int, value: str | int | float) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif not isinstance(value, str):
        is_exact = abs(value) < 10**15 if isinstance(value, int) else math.isfinite(value)
        write = sheet.write_number if is_exact else sheet.write_string
        write(row, column, value if is_exact else str(value))
    elif value.startswith("<r>") and value.endswith("</r>") and len(value) <= CELL_CHARACTERS:
        # The library would copy such a string into the file as markup.
        sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:])
    elif len(value) > CELL_CHARACTERS:
        sheet.write_string(row, column, value[: CELL_CHARACTERS - len(_CUT)] + _CUT)
    else:
        sheet.write_string(row, column, value)
