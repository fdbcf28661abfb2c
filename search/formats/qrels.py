"""Qrels: TREC's, the SMART forms, BEIR's, and tables with a header."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from statistics import mode
from typing import Any

from search.formats import delimited, jsonl, limits, names
from search.formats.columns import sampled
from search.formats.ids import checked_id, escape, escape_topic, unescape
from search.formats.recognise import announce, column_records, recognise, report_encoding
from search.formats.report import listed, quoted
from search.formats.shapes import Qrels, Record, Row
from search.formats.source import Origin, Source
from search.formats.tables import is_positional, known_names

Judgment = tuple[int, str, str, str]  # line, topic, document, grade as written

BEIR_HEADER = ["query-id", "corpus-id", "score"]
_CRANFIELD_SCALE = {"1": 4, "2": 3, "3": 2, "4": 1, "-1": 0}
_TRUTH = {"true": 1, "false": 0}
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,400}")
_ZERO = re.compile(r"0+(\.0*)?")
_SPACED = re.compile(r"\s*\S+ +\S+\s+(\S+\s+)?[+-]?\d[\d.]*\s*$|\s*[^\s,;|]+ +[^\s,;|]+\s*$")
_FORMS = "“topic 0 document grade”, “topic document grade” or “topic document”"


def qrels_lines(qrels: Qrels) -> Iterator[str]:
    """The lines of a TREC qrels file."""
    for topic, grades in qrels.items():
        start = escape_topic(topic)
        for document, grade in grades.items():
            yield f"{start} 0 {escape(document)} {grade}\n"


def read(source: Source) -> Qrels:
    source.byte_limit = limits.LIST_BYTES
    format = recognise(source, names.OF_QRELS)
    if format not in ("json", "xlsx", "csv", "tsv", "text", "markdown"):
        raise source.error("not qrels in TREC, SMART, BEIR, CSV, XLSX or JSON form")
    is_table = format in ("json", "xlsx") or _is_delimited(source)
    announce(source, "qrels", format if is_table else "trec")
    if is_table:
        qrels = from_records(source, column_records(source, names.OF_QRELS))
    else:
        qrels = _from_rows(source, list(_spaced_rows(source)))
    report_encoding(source)
    return qrels


def _is_delimited(source: Source) -> bool:
    """An id may hold a comma, so lines that make sense when split at spaces are split there."""
    if delimited.has_header(source, names.OF_QRELS):
        return True
    lines = [line for line in source.head.split("\n", 40)[:40] if line.strip()[:1] not in "#"]
    if 2 * sum(bool(re.search(r"[,;|] *\"?[+-]?\d[\d.]*\"?[,;| ]*$", x)) for x in lines) > len(
        lines
    ):
        return True
    is_marked = 2 * sum(bool(re.search("[,;|]", line)) for line in lines) > len(lines)
    return is_marked and not any(_SPACED.match(line) or "\t" in line for line in lines[1:] or lines)


def _spaced_rows(source: Source) -> Iterator[Row]:
    for number, line in source.lines():
        cells = line.split()
        if not cells or cells[0][0] == "#" or cells == ["\x1a"]:
            continue
        # Between tabs an id may hold spaces, but `1 0<TAB>d1<TAB>1` is only untidy.
        if "\t" in line and " " in line and cells[1:2] not in (["0"], ["Q0"]):
            tabbed = [cell.strip() for cell in line.split("\t") if cell.strip()]
            cells = tabbed if len(tabbed) > 2 else cells
        elif cells[1:2] in (["0"], ["Q0"]) and line.strip().count("\t") == 3:
            cells = line.strip().split("\t")
        yield number, [unescape(cell) for cell in cells] if "\\" in line else cells


def from_records(origin: Origin, records: Iterator[Record]) -> Qrels:
    sample, records = sampled(origin, records)
    columns = origin.found.columns
    if not sample:
        raise origin.error("holds no judgments")
    if is_positional(sample[0][1]):
        rows = [(line, list(map(jsonl.as_text, fields.values()))) for line, fields in records]
        return _from_rows(origin, rows)
    if origin.where.endswith("entry") and columns == ["id", "text"]:  # {"topic": ["document"]}
        _say_all_relevant(origin)
        pairs = ((n, each["id"], id, "1") for n, each in records for id in _ids(each, "text"))
        return _collected(origin, pairs, {})
    if origin.where.endswith("entry") and known_names(columns, names.OF_QRELS) == 1:
        return _collected(origin, _nested(records), origin.options.grades)
    wanted = (names.JUDGED_TOPIC, names.JUDGED_DOCUMENT, names.GRADE)
    topic, document, grade = (names.find(columns, known) for known in wanted)
    others = [
        c for c in columns if c not in (topic, document) and names.plain(c) not in names.ITERATION
    ]
    if not (topic and document and (grade or not others)):
        raise origin.error(
            "name the columns “topic”, “document” and “grade”. They are now " + listed(columns)
        )
    if names.find(columns, ["rank"]) and names.plain(grade) == "score":
        raise origin.error("has ranks and scores, so it is a run, not qrels")
    if not grade:
        _say_all_relevant(origin)
    judgments = [
        (line, _cell(fields, topic), id, _cell(fields, grade) if grade else "1")
        for line, fields in records
        for id in _ids(fields, document)
    ]
    is_bare = len(columns) == 3 and columns != BEIR_HEADER
    return _collected(origin, judgments, _scale(origin, judgments, is_bare))


def _cell(fields: dict[str, Any], column: str) -> str:
    if column not in fields:
        column = names.find(fields, [names.plain(column)])
    return jsonl.as_text(fields.get(column))


def _ids(fields: dict[str, Any], column: str) -> list[str]:
    """In JSON, one object may list all of a topic's documents."""
    ids = fields.get(column)
    return list(map(jsonl.as_text, ids)) if isinstance(ids, list) else [_cell(fields, column)]


def _nested(records: Iterator[Record]) -> Iterator[Judgment]:
    """`{"topic": {"document": grade}}`, as pytrec_eval and ranx keep qrels."""
    for entry, fields in records:
        topic = fields.pop("id")
        for document, grade in fields.items():
            yield entry, topic, document, jsonl.as_text(grade)


def _from_rows(origin: Origin, rows: list[Row]) -> Qrels:
    """Rows with no names, whose form is told from their width and their zeros."""
    if rows and known_names(rows[0][1], names.OF_QRELS) > 1:
        (_, header), *rows = rows
        _check_width(origin, rows, len(header))
        return from_records(origin, ((n, dict(zip(header, row, strict=True))) for n, row in rows))
    if not rows:
        raise origin.error("holds no judgments")
    width = mode(len(cells) for _, cells in rows)
    if width not in (2, 3, 4):
        line, cells = next(row for row in rows if len(row[1]) == width)
        is_run = width == 6 and cells[1] == "Q0"
        cause = "is a line of a run, not of qrels" if is_run else f"is not {_FORMS}"
        raise origin.error(f"{quoted(' '.join(cells))} {cause}", line)
    _check_width(origin, rows, width)
    is_smart = width == 4 and _is_smart(rows)
    if width == 2 or is_smart:
        _say_all_relevant(origin)
        judgments = [(line, cells[0], cells[1], "1") for line, cells in rows]
    else:
        judgments = [(line, cells[0], cells[-2], cells[-1]) for line, cells in rows]
    if origin.found.format == "trec" and (is_smart or width < 4):
        origin.found.format = "smart"
    return _collected(origin, judgments, _scale(origin, judgments, width == 3))


def _check_width(origin: Origin, rows: list[Row], width: int) -> None:
    for line, cells in rows:
        if len(cells) != width:
            found = f"{len(cells)} field{'s' * (len(cells) > 1)}"
            cause = f"{quoted(' '.join(cells))} has {found} where other lines have {width}"
            raise origin.error(cause, line)


def _is_smart(rows: list[Row]) -> bool:
    """CACM and ADI write `topic document 0 0`."""
    has_zeros = all(
        _ZERO.fullmatch(c[2].strip()) and _ZERO.fullmatch(c[3].strip()) for _, c in rows
    )
    return has_zeros and any(cells[1] not in ("0", "Q0") for _, cells in rows)


def _say_all_relevant(origin: Origin) -> None:
    origin.report.say(f"{origin.name} has no grades, so every document in it counts as relevant.")


def _scale(origin: Origin, judgments: list[Judgment], has_three_columns: bool) -> dict[str, int]:
    if origin.options.grades or not has_three_columns:
        return dict(origin.options.grades)
    if {_tidy(grade) for grade in {judgment[3] for judgment in judgments}} != set(_CRANFIELD_SCALE):
        return {}
    origin.report.say(
        f"{origin.name} uses Cranfield's scale, on which 1 is best. It was turned round: "
        "grades 1 to 4 became 4 to 1, and -1 became 0 (not relevant)."
    )
    return _CRANFIELD_SCALE


def _tidy(grade: str) -> str:
    """A whole number in any spelling (`2.0`, `2,0`, `+2`) as `2`, and a word in lower case."""
    grade = grade.strip().casefold()
    try:
        number = float(grade.replace("\N{MINUS SIGN}", "-").replace(",", "."))
    except ValueError:
        return grade
    return str(int(number)) if number.is_integer() else grade


def _collected(origin: Origin, judgments: Iterable[Judgment], scale: Mapping[str, int]) -> Qrels:
    @cache
    def value(written: str) -> int | None:
        grade = _tidy(written)
        return scale.get(grade, int(grade) if _WHOLE_NUMBER.fullmatch(grade) else _TRUTH.get(grade))

    qrels: Qrels = {}
    lines: dict[str, dict[str, int]] = {}
    for line, topic, document, written in judgments:
        topic = checked_id(origin, topic, line, "judgment's topic")
        document = checked_id(origin, document, line, "judged document")
        grade = value(written)
        if grade is None and not written.strip():
            origin.report.count("Rows with no grade were left unjudged", origin.place(line))
            continue
        if grade is None:
            cause = f"the grade {quoted(written)} is not a whole number. Give a map of grades"
            raise origin.error(cause, line)
        if abs(grade) > limits.GRADE:
            cause = f"the grade {grade} is past the limit of {limits.GRADE}. Lines are {_FORMS}"
            raise origin.error(cause, line)
        if topic not in qrels:
            qrels[topic], lines[topic] = {}, {}
        if document not in qrels[topic]:
            qrels[topic][document], lines[topic][document] = grade, line
            continue
        first, earlier = qrels[topic][document], origin.place(lines[topic][document])
        if first != grade:
            raise origin.error(
                f"document “{document}” has grade {grade} for topic “{topic}” here, "
                f"and grade {first} at {earlier}. Keep one",
                line,
            )
        places = f"{earlier} and {origin.place(line)}"
        origin.report.count("Exact repeats of a judgment were merged", places)
    if not qrels:
        raise origin.error("holds no judgments with a grade")
    return qrels
