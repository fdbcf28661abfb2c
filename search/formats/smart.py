"""The SMART format of Cranfield, CACM, MED, CISI and ADI: `.I 1`, then fields under `.T`, `.W`."""

import re
from collections.abc import Iterator

from search.formats.report import quoted
from search.formats.shapes import Record
from search.formats.source import Source
from search.formats.text import unwrapped

START = re.compile(r"^ *\.I[ \t]*\S*\s*\n *\.[A-Z]\b", re.MULTILINE | re.IGNORECASE)
_ID = re.compile(r" *\.[Ii](?:\s+(\S+)|(\d+))?\s*$")
_TAG = re.compile(r" *\.(?:([A-Za-z])\s*|([TWABK])[ \t]+(.*))$")
_FIELDS = {
    "T": "title",
    "W": "abstract",
    "A": "authors",
    "K": "keywords",
    "B": "source",
    "C": "categories",
    "N": "note",
    "X": "citations",
}


def text_columns(fields: list[str]) -> list[str]:
    """What is indexed beside the title, by the convention behind published figures.

    CACM, known by its `.N` or `.K`, has queries that ask for authors. The others have none.
    """
    is_cacm = "note" in fields or "keywords" in fields
    return ["abstract", "authors", "keywords"] if is_cacm else ["abstract"]


def records(source: Source) -> Iterator[Record]:
    fields: dict[str, list[str]] = {}
    start = length = 0
    name = "abstract"
    for number, line in source.lines():
        is_tag = "." in line[:4]
        if is_tag and (match := _ID.match(line)):
            if start:
                yield start, _joined(fields)
            fields, name = {"id": [match[1] or match[2] or ""]}, "abstract"
            start, length = number, 0
            continue
        if not start:
            if line.strip():
                example = f"{source.place(number)} {quoted(line)}"
                source.report.count("Lines before the first .I were skipped", example)
            continue
        if is_tag and (match := _TAG.match(line)):
            letter, line = (match[1] or match[2]).upper(), match[3] or ""
            tagged = _FIELDS.get(letter, letter)
            is_repeat = tagged in fields
            if is_repeat:
                source.report.count(
                    "Repeated field tags were read as more text", source.place(number)
                )
            # Cranfield has stray tags in the middle of abstracts.
            if not (is_repeat and name == "abstract" and tagged != "title"):
                name = tagged
            fields.setdefault(name, [])
            if not line:
                continue
        fields.setdefault(name, []).append(line.rstrip(" \t\x1a"))
        length += len(line) + 1
        source.check_length(length, start)
    if start:
        yield start, _joined(fields)


def _joined(fields: dict[str, list[str]]) -> dict[str, str]:
    joined = {name: "\n".join(lines) for name, lines in fields.items()}
    return joined | ({"abstract": unwrapped(joined["abstract"])} if "abstract" in joined else {})
