"""Which of a record's fields are a document's id, title and text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from search.formats import limits, names, smart
from search.formats.jsonl import as_text
from search.formats.report import listed
from search.formats.shapes import Record
from search.formats.source import Origin
from search.formats.tables import SAMPLE_ROWS, is_positional

Unchecked = tuple[int, str, str, str, dict[str, str]]  # line, id, text, title, metadata


class Roles(NamedTuple):
    id: str
    title: str
    text: list[str]
    metadata: list[str]


def chosen(origin: Origin, columns: Sequence[str], name: str | None) -> str:
    """The column that the user named, by its name or its position."""
    if not name:
        return ""
    if column := (name if name in columns else names.find(columns, [names.plain(name)])):
        return column
    if name.isdecimal() and 0 < int(name) <= len(columns):
        return columns[int(name) - 1]
    if origin.is_member:  # the correction is for some other file of the folder
        origin.report.count(f"Files with no column “{name}” were read by their own", origin.name)
        return ""
    raise origin.error(f"there is no column “{name}”. Its columns are {listed(columns)}")


def sampled(origin: Origin, records: Iterator[Record]) -> tuple[list[Record], Iterator[Record]]:
    """The first records, and all of them. The columns seen go into the report."""
    sample = [(origin.where, record) for record in islice(records, SAMPLE_ROWS)]
    origin.found.columns = list({name: None for _, (_, fields) in sample for name in fields})
    if len(origin.found.columns) > limits.COLUMNS:
        raise origin.error(f"has more columns than the limit of {limits.COLUMNS:,}")

    def replayed() -> Iterator[Record]:
        for origin.where, record in sample:  # a workbook may have moved on to another sheet
            yield record

    return [record for _, record in sample], chain(replayed(), records)


def documents(origin: Origin, records: Iterator[Record]) -> Iterator[Unchecked]:
    sample, records = sampled(origin, records)
    if not sample:
        return
    usual = _usual_roles(origin, [fields for _, fields in sample])
    found = origin.found
    found.id_column, found.title_column = usual.id, usual.title
    found.text_columns = [name for name in usual.text if name in found.columns]

    @lru_cache(maxsize=256)
    def roles_in(columns: tuple[str, ...]) -> Roles:
        """JSON objects need not all have the same keys, nor spell them alike."""

        def spelt(name: str, others: Sequence[str]) -> str:
            return name if name in columns else names.find(columns, [names.plain(name), *others])

        id = usual.id and spelt(usual.id, names.DOCUMENT_ID)
        title = spelt(usual.title, () if origin.options.columns else names.TITLE)
        text = [column for name in usual.text if (column := spelt(name, ()))]
        if not text and not origin.options.text_columns:
            text = [name for name in columns if names.plain(name) in names.TEXT]
        title = "" if title in text else title
        return Roles(id, title, text, [c for c in columns if c not in (id, title, *text)])

    stem = PurePosixPath(origin.path).with_suffix("")
    for position, (line, fields) in enumerate(records, 1):
        id, title, text, others = roles_in(tuple(fields))
        yield (
            line,
            as_text(fields.get(id)) if usual.id else f"{stem}:{position}",
            as_text(fields[text[0]]) if len(text) == 1 else _joined(fields, text),
            as_text(fields[title]) if title else "",
            _metadata(fields, others) if others else {},
        )


def _joined(fields: dict[str, Any], columns: list[str]) -> str:
    return "\n\n".join(filter(None, (as_text(fields[name]).strip() for name in columns)))


def _metadata(fields: dict[str, Any], columns: list[str]) -> dict[str, str]:
    metadata = {}
    for name in columns:
        if name == "metadata" and isinstance(fields[name], dict):  # as in BEIR
            metadata.update({key: as_text(value) for key, value in fields[name].items()})
        else:
            metadata[name] = as_text(fields[name])
    return metadata


def _usual_roles(origin: Origin, sample: list[dict[str, Any]]) -> Roles:
    options, columns, count = origin.options, origin.found.columns, origin.report.count
    id = chosen(origin, columns, options.id_column)
    title = chosen(origin, columns, options.title_column)
    text = list(filter(None, (chosen(origin, columns, name) for name in options.text_columns)))
    free = [name for name in columns if name not in (id, title, *text)]
    if is_positional(sample[0]):
        if not id and len(columns) > 1 and "1" in free:
            id = free.pop(0)
            count("Tables with no header were read as an id and then text", origin.name)
        text = text or free
    id = id or names.find(free, names.DOCUMENT_ID)
    title = title or names.find(free, names.TITLE)
    free = [name for name in free if name not in (id, title)]
    if origin.found.format == "smart":
        text = text or smart.text_columns(columns)
    elif origin.found.format == "trec":
        text = text or ["text"]
    text = text or [name for name in free if names.plain(name) in names.TEXT]
    if not text and (longest := _longest(sample, free, must_be_prose=bool(title))):
        text = [longest]
        count(f"The column “{longest}” was taken as the text", origin.name)
    if not text and not title:
        raise origin.error(f"none of its columns ({listed(columns)}) holds text")
    if not id and (id := _likely_id(sample, [name for name in free if name not in text])):
        count(f"The column “{id}” was taken as the id", origin.name)
    if not id:
        count("Files with no id column had their documents numbered", origin.name)
    return Roles(id, title, text, [])


def _longest(sample: list[dict[str, Any]], columns: list[str], must_be_prose: bool) -> str:
    words = {
        name: sum(len(as_text(fields.get(name)).split()) for fields in sample) for name in columns
    }
    longest = max(words, key=words.__getitem__, default="")
    if longest and must_be_prose and words[longest] < 4 * len(sample):
        return names.find(columns, names.LESSER_TEXT)
    return longest


def _likely_id(sample: list[dict[str, Any]], columns: list[str]) -> str:
    """A column such as `paper_id`, or the first one, if its values are single distinct words."""
    suffixed = [name for name in columns if re.search(r"(?i:[\W_]id$|^id[\W_])|[a-z]I[Dd]$", name)]
    for name in suffixed + [name for name in list(sample[0])[:1] if name in columns]:
        values = [as_text(fields.get(name)).split() for fields in sample]
        if len({words[0] for words in values if len(words) == 1}) == len(sample):
            return name
    return ""
