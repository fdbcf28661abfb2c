"""Loading files into a collection. Pages, the admin and `irlab load` all come through here."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from django.db import IntegrityError, transaction

from search import jobs
from search.bulk import in_order
from search.corpus.deleting import delete_collection, erase
from search.corpus.files import Files
from search.corpus.intake import Intake, Mode
from search.corpus.revisions import Revision, lease
from search.corpus.topics import store_changed
from search.engine import Analyzer
from search.errors import Refusal
from search.models import Collection, Job, User

__all__ = ["Files", "Mode", "job_arguments", "start_import", "target"]


def start_import(
    user: User, name: str, files: Files, analyzer: Analyzer | None = None, mode: Mode = Mode.NEW
) -> Job:
    """Queue an import. Without an analyzer, an existing collection keeps its analysis."""
    with transaction.atomic():
        collection = target(user, name, mode)
        if not collection.pk:
            _create(collection, analyzer or Analyzer())
        return import_files.enqueue(
            f"Loading {name}",
            job_arguments(name, files, analyzer, mode),
            owner=user,
            collection=collection,
            key=files.upload,
            lease=lease(collection),
        )


def job_arguments(name: str, files: Files, analyzer: Analyzer | None, mode: Mode) -> dict[str, Any]:
    analysis = analyzer and analyzer.settings()
    return {"name": name, "files": asdict(files), "analysis": analysis, "mode": str(mode)}


def target(user: User, name: str, mode: Mode) -> Collection:
    """The collection to load into, unsaved if it is new."""
    if not 0 < len(name) <= 100 or not name.isprintable() or name != name.strip():
        raise Refusal("A collection's name must have 1 to 100 printable characters.")
    existing = Collection.objects.filter(name=name).first()
    if not existing or not (existing.revision or existing.jobs.filter(state__in=Job.ACTIVE)):
        return Collection(name=name, owner=user, analysis=Analyzer().settings())
    if existing.owner != user:
        raise _taken(name)
    if mode == Mode.NEW:
        has = "already have a collection" if existing.revision else "are already loading"
        raise Refusal(f"You {has} “{name}”. Choose another name, or append to it or replace it.")
    return existing


def _create(collection: Collection, analyzer: Analyzer) -> None:
    unfinished = Collection.objects.filter(name=collection.name, revision=0)
    for leftover in unfinished.exclude(jobs__state__in=Job.ACTIVE):
        delete_collection(leftover, collection.owner)
    collection.analysis = analyzer.settings()
    try:
        collection.save()
    except IntegrityError:
        raise _taken(collection.name) from None


def _taken(name: str) -> Refusal:
    return Refusal(f"The name “{name}” is taken. Choose another.")


def _abandon(job: Job) -> None:
    """A first import leaves no collection behind. A failed one keeps its upload, to correct."""
    if Job.objects.filter(pk=job.pk, state=Job.State.CANCELLED).exists():
        Files(**job.arguments["files"]).discard()
    unpublished = Collection.objects.filter(pk=job.collection_id or 0, revision=0, is_deleted=False)
    if collection := unpublished.exclude(jobs__state__in=Job.ACTIVE).first():
        erase(collection)


@jobs.kind("import", jobs.INDEX, _abandon)
def import_files(
    run: jobs.Run, name: str, files: dict[str, Any], analysis: dict[str, Any] | None, mode: str
) -> None:
    source, revision = Files(**files), Revision(run)
    collection = revision.collection
    intake = Intake(collection, source, (analysis or collection.analysis)["language"], Mode(mode))
    if collection.size and not intake.keeps_documents:
        run.report("Setting the old documents aside")
        revision.remove_all()
    for batch in intake.documents():
        run.report("Reading documents", intake.dataset.progress)
        revision.append(batch)

    run.report("Reading topics and qrels", 1)
    ids = (id for _, id in in_order(revision.documents(), "external_id"))
    topics, qrels = intake.topics_and_qrels(ids)
    fields = store_changed(collection, topics, qrels, PurePath(source.qrels or "qrels").name)
    if analysis:
        fields["analysis"] = analysis
    if source.names:
        fields["report"] = intake.report.notices
    revision.publish({"url": collection.get_absolute_url()}, **fields)
    source.discard()
