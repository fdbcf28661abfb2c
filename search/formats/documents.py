"""The documents of one file, made fit to store."""

from collections.abc import Callable, Iterable, Iterator

from search.formats import columns, limits, names, pdf, prose, smart, trec, word
from search.formats.ids import checked_id
from search.formats.recognise import (
    UNREADABLE,
    WITH_COLUMNS,
    announce,
    column_records,
    recognise,
    report_encoding,
)
from search.formats.shapes import Document
from search.formats.source import TOO_LONG, Origin, Source
from search.formats.text import clean, has_controls, one_line

# A document with where it stands: the start of a place, and its line.
Placed = tuple[str, int, Document]

_WHOLE_FILES: dict[str, Callable[[Source], dict[str, str]]] = {
    "text": prose.text,
    "markdown": prose.markdown,
    "html": prose.html,
    "pdf": pdf.read,
    "docx": word.read,
}
_TAGGED = {"smart": smart.records, "trec": trec.documents}


def read(source: Source) -> Iterator[Placed]:
    format = recognise(source, names.OF_DOCUMENTS)
    if not source.magic or (format == "text" and _is_blank(source)):
        format = "empty"
    causes = {
        "empty": ("Empty files were skipped", "the file is empty"),
        "binary": ("Files in formats that irlab does not read were skipped", UNREADABLE),
        "topics": ("Files of topics were skipped", "holds topics, not documents"),
    }
    if format in causes:
        _skip(source, *causes[format])
        return
    announce(source, "documents", format)
    documents: Iterable[columns.Unchecked]
    if format in _WHOLE_FILES:
        fields = _WHOLE_FILES[format](source)
        documents = [(0, source.path, fields.pop("text"), fields.pop("title", ""), fields)]
    elif format in WITH_COLUMNS:
        documents = columns.documents(source, column_records(source, names.OF_DOCUMENTS))
    else:
        documents = columns.documents(source, _TAGGED[format](source))
    placed = None
    for placed in checked(source, documents):
        yield placed
    if placed is None:
        _skip(source, "Files with no documents were skipped", "holds no documents")
    report_encoding(source)


def _is_blank(source: Source) -> bool:
    return not source.head.strip() and not any(map(str.strip, source.blocks()))


def _skip(source: Source, finding: str, cause: str) -> None:
    """A folder may hold anything, but a file that the user picked is meant to be read."""
    if not source.is_member:
        raise source.error(cause)
    source.report.count(finding, source.name)


def checked(origin: Origin, documents: Iterable[columns.Unchecked]) -> Iterator[Placed]:
    for line, id, text, title, metadata in documents:
        id = checked_id(origin, id, line, "document")
        length = len(text) + len(title)
        if metadata:
            pairs = ((one_line(name), clean(value)) for name, value in metadata.items())
            metadata = {name: value for name, value in pairs if value}
            length += sum(map(len, metadata.values()))
        if length > limits.DOCUMENT_CHARACTERS:
            raise origin.error(TOO_LONG, line)
        stored_text, stored_title = clean(text), title and one_line(title)
        is_changed = stored_text != text or stored_title != title
        if is_changed and has_controls((title + text).replace("\r", "")):
            origin.report.count("Documents had control characters removed", id)
        if not (stored_text or stored_title):
            origin.report.count("Empty documents were kept, though no search finds them", id)
        yield origin.where, line, Document(id, stored_text, stored_title, metadata)
