"""Word files, a document each, with their tables, text boxes, tracked insertions and notes."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from search.formats import limits
from search.formats.source import TOO_LONG, Source

_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_COPIES = ("Fallback", "moveFrom")  # hold text that stands elsewhere too
_TITLE_STYLE = re.compile(r"title|heading1|t.?tulo1?|t.?tol1?", re.IGNORECASE)


def read(source: Source) -> dict[str, str]:
    title, paragraphs, length = "", [], 0
    with source.seekable() as stream, zipfile.ZipFile(stream) as file:
        for name in (name for name in _PARTS if name in file.namelist()):
            try:
                for style, paragraph in _paragraphs(file.open(name)):
                    if not length and _TITLE_STYLE.fullmatch(style):
                        title = paragraph
                    else:
                        paragraphs.append(paragraph)
                    length += len(paragraph)
                    if length > limits.DOCUMENT_CHARACTERS:
                        break
            except (SyntaxError, ValueError, RuntimeError):  # broken XML, entities, a password
                raise source.error("not a readable Word document") from None
    if length > limits.DOCUMENT_CHARACTERS:
        raise source.error(TOO_LONG)
    return {"title": title, "text": "\n\n".join(paragraphs)}


def _paragraphs(xml: IO[bytes]) -> Iterator[tuple[str, str]]:
    from defusedxml.ElementTree import iterparse

    style, copies = "", 0
    pieces: list[str] = []
    for event, element in iterparse(xml, events=("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if tag in _COPIES:
            copies += 1 if event == "start" else -1
        if event == "start":
            continue
        if tag == "pStyle":
            style = next(iter(element.attrib.values()), "")
        elif tag == "p":
            if paragraph := "".join(pieces).strip():
                yield style, paragraph
            style, pieces = "", []
        elif not copies and (piece := element.text if tag == "t" else _CHARACTERS.get(tag)):
            pieces.append(piece)
        element.clear()
