"""JSON Lines and JSON arrays, streamed alike: both are objects with punctuation between them."""

import json
import re
from collections.abc import Iterator, Set
from itertools import chain, islice
from typing import Any

from search.formats import limits
from search.formats.names import plain
from search.formats.report import quoted
from search.formats.shapes import Record
from search.formats.source import TOO_LONG, Source
from search.formats.tables import known_names

START = re.compile(r'(?:\s|//.*+)*+(?:\{\s*+["}]|\[\s*+(?:\{|\]\s*$))')
_BETWEEN = re.compile(r"(?:[\s,\x00\x1a]++|//.*+\n)*+")
_LISTS = {"docs", "documents", "corpus", "topics", "queries", "qrels", "judgments"}
_DEEPEST = 100


class _RepeatedKey(Exception):
    """JSON readers keep the last of its values, which may lose a document or a judgment."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if fields[key] != value:
                raise _RepeatedKey(key)
    return fields


# Numbers stay as they were written, since `1E5` may be an id.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda _: "",
    strict=False,
)


def records(source: Source, vocabulary: Set[str]) -> Iterator[Record]:
    objects = _objects(source)
    first = list(islice(objects, 2))
    if len(first) == 1 and (inner := _unwrapped(first[0][1], vocabulary)):
        source.where = f"{source.name}, entry"
        return enumerate(inner, 1)
    return chain(first, objects)


def _unwrapped(only: dict[str, Any], vocabulary: Set[str]) -> list[dict[str, Any]]:
    """The entries of a table, of `{"docs": [...]}`, or of `{"d1": "text"}` or `{"d1": {...}}`."""
    if entries := _table(only, vocabulary) or _wrapped_list(only, vocabulary):
        return entries
    if known_names(list(only), vocabulary):
        return []
    return [
        {"id": id, **value} if isinstance(value, dict) else {"id": id, "text": value}
        for id, value in only.items()
    ]


def _table(only: dict[str, Any], vocabulary: Set[str]) -> list[dict[str, Any]]:
    """A data frame as it is saved: column by column, or as `columns` and the rows of `data`."""
    columns, rows = only.get("columns"), only.get("data")
    if isinstance(columns, list) and isinstance(rows, list):
        is_even = all(isinstance(row, list) and len(row) == len(columns) for row in rows)
        return [dict(zip(map(as_text, columns), row, strict=True)) for row in rows if is_even]
    if not known_names(list(only), vocabulary):
        return []
    cells = [dict(enumerate(each)) if isinstance(each, list) else each for each in only.values()]
    if not all(isinstance(each, dict) and each.keys() == cells[0].keys() for each in cells):
        return []
    if known_names(list(map(str, cells[0])), vocabulary) or isinstance(cells[0].get(0), dict):
        return []  # entries by id, or a wrapped list, under a name that is also a column's
    return [{name: each[row] for name, each in zip(only, cells, strict=True)} for row in cells[0]]


def _wrapped_list(only: dict[str, Any], vocabulary: Set[str]) -> list[dict[str, Any]]:
    """A list of entries beside a heading. A document's own parts, such as its authors, are none."""
    if isinstance(response := only.get("response"), dict) and "docs" in response:  # Solr's form
        only = response
    for name, value in only.items():
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            heading = 0 if plain(name) in _LISTS else known_names(list(only), vocabulary)
            if known_names(list(value[0]), vocabulary) > heading:
                return value
    return []


def _objects(source: Source) -> Iterator[Record]:
    blocks = source.blocks()
    text, start, line, open_arrays = "", 0, 1, 0
    skip, decode = _BETWEEN.match, _DECODER.raw_decode
    while True:
        at = skip(text, start).end()  # type: ignore[union-attr]
        line += text.count("\n", start, at)
        start, character, problem = at, text[at : at + 1], ""
        if character == "{":
            try:
                fields, start = decode(text, at)
            except json.JSONDecodeError as error:
                problem = _described(error, at)
            except _RepeatedKey as key:
                cause = f"the key {quoted(str(key))} has two different values. Keep one"
                raise source.error(cause, line) from None
            except RecursionError:
                raise source.error("the JSON is nested too deeply", line) from None
            else:
                yield line, fields
                line += text.count("\n", at, start)
                continue
        elif character == "[" or (character == "]" and open_arrays):
            open_arrays += 1 if character == "[" else -1
            start += 1
            if open_arrays > 1:
                raise source.error("an array stands where an object {...} is expected", line)
            continue
        elif character:
            found = quoted(text[at : at + 200].partition("\n")[0])
            problem = f"{found} stands where a JSON object {{...}} is expected"
        # What failed to parse may only be cut short. Doubling it keeps the retries linear.
        rest = text[at:]
        more = "".join(islice(blocks, 1 + len(rest) // 2**17))
        if more and len(rest) <= limits.RECORD_CHARACTERS:
            text, start = rest + more, 0
        elif problem:
            raise source.error(TOO_LONG if more and "Unterminated" in problem else problem, line)
        elif open_arrays:
            raise source.error("the array has no closing ], so the file may be cut short", line)
        else:
            return


def _described(error: json.JSONDecodeError, start: int) -> str:
    near = error.doc[max(start, error.pos - 20) : error.pos + 20]
    return f"not valid JSON ({error.msg.removesuffix(' at')} near {quoted(near)})"


def as_text(value: Any, depth: int = 0) -> str:
    """Any field's value as text, with a line for each item of a list or an object."""
    if isinstance(value, str):
        return value
    if depth > _DEEPEST:
        return "…"
    if isinstance(value, dict):
        return "\n".join(f"{name}: {as_text(item, depth + 1)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return "\n".join(as_text(item, depth + 1) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
