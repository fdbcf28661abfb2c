"""Loading files into a collection. Pages, the admin and `irlab load` all come through here."""

import shutil
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction

from search import formats, jobs
from search.bulk import delete_in_steps, in_order
from search.corpus.revisions import Revision, batches, lease
from search.corpus.topics import store_qrels, store_topics
from search.engine import Analyzer
from search.errors import Refusal
from search.models import Collection, Document, Job, User


class Mode(StrEnum):
    NEW = "new"
    APPEND = "append"
    REPLACE = "replace"


@dataclass
class Files:
    """Paths that a worker can read, and the user's corrections (see `formats.Options`)."""

    documents: list[str]
    topics: str | None = None
    qrels: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    upload: str | None = None  # the folder to delete once they are loaded

    @classmethod
    def uploaded(
        cls,
        documents: Iterable[UploadedFile],
        topics: UploadedFile | None = None,
        qrels: UploadedFile | None = None,
    ) -> "Files":
        folder = f"uploads/{uuid.uuid4().hex}"

        def saved(file: UploadedFile, place: object) -> str:
            # A folder each keeps every name as it was, since a name can be a document's id.
            return default_storage.path(default_storage.save(f"{folder}/{place}/{file.name}", file))

        return cls(
            [saved(file, number) for number, file in enumerate(documents)],
            saved(topics, "topics") if topics else None,
            saved(qrels, "qrels") if qrels else None,
            upload=default_storage.path(folder),
        )

    def dataset(self, language: str) -> formats.Dataset:
        options = formats.Options(language=language, **self.options)
        return formats.Dataset(self.documents, self.topics, self.qrels, options)

    def discard(self) -> None:
        if self.upload:
            shutil.rmtree(self.upload, ignore_errors=True)


def start_import(
    user: User, name: str, files: Files, analyzer: Analyzer | None = None, mode: Mode = Mode.NEW
) -> Job:
    """Queue an import. Without an analyzer, an existing collection keeps its analysis."""
    with transaction.atomic():
        collection = _target(user, name, analyzer or Analyzer(), mode)
        arguments = {
            "files": asdict(files),
            "analysis": analyzer and analyzer.settings(),
            "replace": mode == Mode.REPLACE,
        }
        return import_files.enqueue(
            f"Loading {name}", arguments, owner=user, collection=collection, lease=lease(collection)
        )


def _target(user: User, name: str, analyzer: Analyzer, mode: Mode) -> Collection:
    if not 0 < len(name.strip()) <= 100 or not name.isprintable():
        raise Refusal("A collection's name must have 1 to 100 printable characters.")
    taken = Refusal(f"The name “{name}” is taken. Choose another.")
    existing = Collection.objects.filter(name=name).first()
    if existing and not existing.revision and not existing.jobs.filter(state__in=Job.ACTIVE):
        existing.delete()  # its first import never finished
    elif existing and existing.owner != user:
        raise taken
    elif existing and mode == Mode.NEW:
        raise Refusal(f"You already have a collection “{name}”. Choose another name.")
    elif existing:
        return existing
    try:
        return Collection.objects.create(name=name, owner=user, analysis=analyzer.settings())
    except IntegrityError:
        raise taken from None


def _abandon(job: Job) -> None:
    """A first import that fails leaves no collection behind."""
    Files(**job.arguments["files"]).discard()
    unpublished = Collection.objects.filter(pk=job.collection_id or 0, revision=0)
    if unpublished.exclude(jobs__state__in=Job.ACTIVE).exists():
        delete_in_steps(Document.objects.filter(collection_id=job.collection_id or 0))
        unpublished.delete()


@jobs.kind("import", jobs.INDEX, _abandon)
def import_files(
    run: jobs.Run, files: dict[str, Any], analysis: dict[str, Any] | None, replace: bool
) -> None:
    source, revision = Files(**files), Revision(run)
    collection = revision.collection
    fields: dict[str, Any] = {"analysis": analysis} if analysis else {}
    dataset = source.dataset((analysis or collection.analysis)["language"])
    if replace and source.documents:
        run.report("Setting the old documents aside")
        revision.remove_all()
    appending = revision.size > 0
    for batch in batches(dataset.documents()):
        run.report("Reading documents", dataset.progress)
        revision.append(_not_yet_held(revision, batch, dataset.report) if appending else batch)
    if not revision.size and not collection.revision:
        raise Refusal("A new collection needs documents.")

    run.report("Reading topics and qrels", 1)
    known = collection.topics()
    ids = (id for _, id in in_order(revision.documents(), "external_id"))
    topics, qrels = dataset.topics_and_qrels(ids, known)
    if topics != known:
        fields["topic_set"] = store_topics(collection, topics)
    if qrels:
        fields["qrel_set"] = store_qrels(collection, Path(source.qrels or "qrels").name, qrels)
    result = {"url": collection.get_absolute_url()}
    revision.publish(result, report=dataset.report.notices, **fields)
    source.discard()


def _not_yet_held(
    revision: Revision, batch: Sequence[formats.Document], report: formats.Report
) -> list[formats.Document]:
    rows = revision.documents().filter(external_id__in=[document.id for document in batch])
    held = {row.external_id: row.as_document() for row in rows}
    for document in batch:
        if held.get(document.id, document) != document:
            raise Refusal(
                f"The collection already has a different document with the id “{document.id}”. "
                "Edit or delete that one, or replace all documents."
            )
    report.count_all("Documents that the collection already had", held)
    return [document for document in batch if document.id not in held]
