import csv
import io
import zipfile
from datetime import UTC, datetime

import numpy as np
from python_calamine import CalamineWorkbook

from search.formats import csv_lines, export, write_xlsx


def sheets_of(tables):
    data = io.BytesIO()
    write_xlsx(data, tables)
    assert not any(
        b"<f>" in zipfile.ZipFile(data).read(n) for n in zipfile.ZipFile(data).namelist()
    )
    data.seek(0)
    book = CalamineWorkbook.from_filelike(data)
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }


def test_csv_text_is_never_a_formula_and_numbers_stay_numbers():
    row = ["=1+1", " @x", "-2+3", "\t+cmd", 'a,"b"\nc\0', -1.5, np.int64(-2), "-3", None, np.nan]
    assert list(csv.reader(csv_lines(["=h"], [row]))) == [
        ["'=h"],
        ["'=1+1", "' @x", "'-2+3", "'\t+cmd", 'a,"b"\nc ', "-1.5", "-2", "-3", "", ""],
    ]


def test_csv_streams():
    lines = csv_lines(["n"], ([n] for n in range(10**12)))
    assert [next(lines), next(lines)] == ["n\r\n", "0\r\n"]


def test_xlsx_cells_keep_their_types():
    texts = ["=1+1", "007", "1E5", "http://x/y", "<r><t>x</t></r>", "{=A1}", "_x0041_"]
    others = [np.float32(0.5), 3, True, "a\0\x1bb", 10**17, np.inf, np.nan, None, "end"]
    moment = datetime(2020, 5, 1, tzinfo=UTC)
    (row,) = sheets_of({"t": (["h"], [[moment, *texts, *others]])})["t"][1:]
    assert row == [
        moment.isoformat(),
        *texts,
        0.5,
        3,
        True,
        "a  b",
        str(10**17),
        "inf",
        "",
        "",
        "end",
    ]


def test_text_too_long_for_a_cell_says_that_it_was_cut():
    ((cell,),) = sheets_of({"t": (["h"], [["x" * 40_000]])})["t"][1:]
    assert len(cell) == export.CELL_CHARACTERS
    assert cell.endswith("[cut to fit the cell]")


def test_long_tables_continue_and_sheet_names_are_made_legal(monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 3)
    tables = {"a/b": (["n"], ([n] for n in range(4))), "A B": (["m"], [])}
    assert sheets_of(tables) == {
        "a b": [["n"], [0], [1]],
        "a b (2)": [["n"], [2], [3]],
        "A B (3)": [["m"]],
    }
