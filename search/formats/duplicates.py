"""Finding repeated ids among any number of documents, in constant memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

from search.formats.documents import Placed
from search.formats.report import Report
from search.formats.shapes import Document, FormatError
from search.formats.source import place

_BATCH_DOCUMENTS = 199  # five values each, and an old SQLite takes 999 in a statement
_BATCH_CHARACTERS = 1_000_000


def distinct(
    placed: Iterator[Placed], report: Report, keep_first: bool
) -> Iterator[list[Document]]:
    """Batches of documents, less exact repeats. Two that differ under one id are refused."""
    # An unnamed database lives in a temporary file, behind a small cache.
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("PRAGMA journal_mode = OFF")
        seen.execute(
            "CREATE TABLE seen (id TEXT PRIMARY KEY, position, digest, file, line) WITHOUT ROWID"
        )
        position = 0
        for batch in _batches(placed):
            rows = [
                (document.id, position + offset, _digest(document), where, line)
                for offset, (where, line, document) in enumerate(batch)
            ]
            position += len(batch)
            insert = "INSERT OR IGNORE INTO seen VALUES " + ",".join(["(?,?,?,?,?)"] * len(rows))
            added = seen.execute(insert, list(chain.from_iterable(rows)))
            documents = [document for _, _, document in batch]
            if added.rowcount < len(batch):
                pairs = zip(documents, rows, strict=True)
                documents = [d for d, row in pairs if _is_first(seen, row, report, keep_first)]
            yield documents


def _is_first(
    seen: sqlite3.Connection, row: tuple[str, int, int, str, int], report: Report, keep_first: bool
) -> bool:
    id, position, digest, where, line = row
    first = seen.execute("SELECT * FROM seen WHERE id = ?", [id]).fetchone()
    if first[1] == position:
        return True
    earlier, later = place(*first[3:]), place(where, line)
    if first[2] == digest:
        report.count("Exact repeats of a document were merged", f"{id} ({earlier} and {later})")
    elif keep_first:
        finding = "Documents were left out because an earlier one has their id"
        report.count(finding, f"{id} ({earlier} and {later})")
    else:
        raise FormatError(
            f"{later}: the id “{id}” already belongs to a different document ({earlier}). "
            "Give each its own id, or choose to keep the first."
        )
    return False


def _digest(document: Document) -> int:
    metadata = frozenset(document.metadata.items()) if document.metadata else None
    return hash((document.text, document.title, metadata))


def _batches(placed: Iterator[Placed]) -> Iterator[list[Placed]]:
    batch, characters = [], 0
    for entry in placed:
        batch.append(entry)
        document = entry[2]
        characters += len(document.text) + len(document.title)
        if document.metadata:
            characters += sum(map(len, document.metadata.values()))
        if len(batch) == _BATCH_DOCUMENTS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
