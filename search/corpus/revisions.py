"""Writing a collection's next revision: in short transactions, unseen until it is published."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db.models import Max, QuerySet

from search import formats, jobs
from search.bulk import insert
from search.indexing.building import request_rebuild
from search.models import Collection, Document

BATCH_ROWS = 500
BATCH_CHARACTERS = 1 << 20
COLUMNS = ("collection_id", "added", "position", "external_id", "title", "text", "metadata")


def lease(collection: Collection) -> str:
    """Held by any job that writes a revision."""
    return f"collection:{collection.pk}"


class Revision:
    def __init__(self, run: jobs.Run) -> None:
        self.run = run
        self.collection = Collection.objects.get(pk=run.job.collection_id or 0)
        self.number = self.collection.revision + 1
        self.size = self.collection.size
        self.changed = False
        self._row = Collection.objects.filter(pk=self.collection.pk)
        self._all = Document.objects.filter(collection=self.collection)
        self._end = self._all.aggregate(last=Max("position", default=0))["last"] + 1
        if self.collection.has_draft:  # left by a writer that failed
            for rows in self._steps():
                with run.writing():
                    rows.filter(added=self.number).delete()
                    rows.filter(removed=self.number).update(removed=None)
        with run.writing():
            self._row.update(has_draft=True)

    def documents(self) -> QuerySet[Document]:
        return Document.at(self.collection.pk, self.number)

    def append(self, documents: Sequence[formats.Document]) -> None:
        self._insert(enumerate(documents, self._end))
        self._end += len(documents)
        self.size += len(documents)

    def put(self, document: formats.Document) -> None:
        """Add a document, or give one that exists new content at its old position."""
        old = self.documents().filter(external_id=document.id).first()
        if old is None:
            self.append([document])
        elif old.as_document() != document:
            with self.run.writing():
                self._all.filter(pk=old.pk).update(removed=self.number)
            self._insert([(old.position, document)])

    def remove(self, ids: Sequence[str]) -> None:
        for start in range(0, len(ids), BATCH_ROWS):
            with self.run.writing():
                self._remove(self._all.filter(external_id__in=ids[start : start + BATCH_ROWS]))

    def remove_all(self) -> None:
        for rows in self._steps():
            with self.run.writing():
                self._remove(rows)

    def publish(self, result: dict[str, Any] | None = None, **fields: Any) -> None:
        """Show the revision, with other fields of the collection, and end the job."""
        with self.run.writing():
            if self.changed:
                fields |= {"revision": self.number, "size": self.size}
            self._row.update(has_draft=False, **fields)
            request_rebuild(self.collection)
            self.run.finish(result)

    def _insert(self, placed: Iterable[tuple[int, formats.Document]]) -> None:
        head = self.collection.pk, self.number
        rows = [
            (
                *head,
                position,
                id,
                title,
                text,
                json.dumps(metadata, ensure_ascii=False) if metadata else "{}",
            )
            for position, (id, text, title, metadata) in placed
        ]
        with self.run.writing():
            insert(Document, COLUMNS, rows)
        self.changed |= bool(rows)

    def _remove(self, rows: QuerySet[Document]) -> None:
        removed = rows.filter(removed=None).update(removed=self.number)
        self.size -= removed
        self.changed |= bool(removed)

    def _steps(self) -> Iterator[QuerySet[Document]]:
        for start in range(0, self._end, BATCH_ROWS):
            yield self._all.filter(position__gte=start, position__lt=start + BATCH_ROWS)


def batches(documents: Iterable[formats.Document]) -> Iterator[list[formats.Document]]:
    """As many documents at a time as one short transaction can write."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text)
        if len(batch) == BATCH_ROWS or size > BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
