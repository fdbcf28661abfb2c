"""Which format a file is in. Its content decides; its extension only settles doubt."""

import re
from collections.abc import Iterator, Set

from search.formats import delimited, jsonl, prose, smart, trec, xlsx
from search.formats.names import plain
from search.formats.shapes import Record
from search.formats.source import Source
from search.formats.text import marked_encoding

WITH_COLUMNS = ("json", "csv", "tsv", "xlsx")
UNREADABLE = (
    "not in a format that irlab reads. Save it as CSV, XLSX, DOCX, PDF or text, "
    "or choose its encoding if it is text"
)

_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|\xd0\xcf\x11\xe0|\x1f\x9d|Rar!\x1a|7z\xbc\xaf|\{\\rtf|%!PS"
    rb"|PAR1\x15|\x28\xb5\x2f\xfd|RIFF.{4}(WAVE|WEBP|AVI )|ID3[\x02-\x04]|\x7fELF|SQLite format"
)
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\x00(?!\x00)")
_SUFFIXES = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **{f".{format}": format for format in ("csv", "tsv")},
}


def recognise(source: Source, vocabulary: Set[str]) -> str:
    """One of `FORMATS`, "topics" for TREC or XML topics, or "binary"."""
    if source.found.format:  # an Office file, known since it was told from an archive
        return source.found.format
    if re.match(rb"\s*%PDF-", source.magic):
        return "pdf"
    if _is_binary(source):
        return "binary"
    if source.options.format in ("pdf", "docx", "xlsx"):
        raise source.error(f"not a {source.options.format.upper()} file")
    return source.options.format or _text_format(source, _with_chosen(source, vocabulary))


def _is_binary(source: Source) -> bool:
    if _SIGNATURE.match(source.magic):
        return True
    encoding = marked_encoding(source.magic) or source.options.encoding or "ascii"
    if len("ab".encode(encoding)) - len("a".encode(encoding)) > 1:  # UTF-16 is full of NULs
        return False
    return len(_CONTROL_BYTES.findall(source.magic)) > 4 + len(source.magic) / 20


def _text_format(source: Source, vocabulary: Set[str]) -> str:
    head, by_suffix = source.head, _SUFFIXES.get(source.suffix)
    if jsonl.START.match(head):
        return "json"
    if by_suffix in ("markdown", "html"):  # such a page may well quote another format
        return by_suffix
    # A title may stand above the first record, but a table's cell may hold markup too.
    top = head[: 0 if by_suffix and head.lstrip()[:1] not in ".<" else 10_000]
    if smart.START.search(top):
        return "smart"
    if trec.DOCUMENT_START.search(top):
        return "trec"
    if trec.TOPIC_START.search(top) and re.match(r"\s*<|[^<]*<top>\s*<(num|head)", top, re.I):
        return "topics"
    if prose.HTML_START.match(head):
        return "html"
    if by_suffix != "csv" and by_suffix != "tsv" and not _is_table(source, vocabulary):
        return by_suffix or "text"
    return "csv"


def _is_table(source: Source, vocabulary: Set[str]) -> bool:
    return delimited.starts_with_ids(source) or delimited.has_header(source, vocabulary)


def _with_chosen(source: Source, vocabulary: Set[str]) -> Set[str]:
    chosen = {plain(name) for name in source.options.columns if not name.isdigit()}
    return vocabulary | chosen if chosen else vocabulary


def column_records(source: Source, vocabulary: Set[str]) -> Iterator[Record]:
    """The records of a file in one of the formats `WITH_COLUMNS`."""
    read = {"json": jsonl, "xlsx": xlsx}.get(source.found.format, delimited).records
    return read(source, _with_chosen(source, vocabulary))


def announce(source: Source, holds: str, format: str) -> None:
    """Enter a file in the report, as it is about to be read."""
    source.found.holds, source.found.format = holds, format
    source.report.add_file(source.found)


def report_encoding(source: Source) -> None:
    """A code page can only be guessed, so the user hears of it."""
    encoding = source.found.encoding
    if encoding and not encoding.startswith("utf") and not source.options.encoding:
        source.report.count(f"Files that are not Unicode were read as {encoding}", source.name)


def require_text(source: Source) -> Source:
    if source.found.format or source.magic.startswith(b"%PDF-") or _is_binary(source):
        raise source.error("not a text file")
    return source
