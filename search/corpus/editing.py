"""Changing single documents, topics or the analysis. What affects the index queues a rebuild."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.urls import reverse

from search import formats, jobs
from search.corpus.revisions import Revision, lease
from search.corpus.topics import store_changed
from search.engine import Analyzer
from search.errors import Refusal
from search.indexing.building import request_rebuild
from search.jobs.kinds import Kind
from search.models import Collection, Job, User


def edit_documents(
    user: User,
    collection: Collection,
    put: Sequence[formats.Document] = (),
    remove: Sequence[str] = (),
) -> Job:
    """Applied at once, or in turn if an import is writing to the collection."""
    return _apply(apply_edits, "document", user, collection, put, remove)


def edit_topics(
    user: User,
    collection: Collection,
    put: Sequence[formats.Topic] = (),
    remove: Sequence[str] = (),
) -> Job:
    """The collection gets a new topic set, and a removed topic takes its judgments along."""
    return _apply(apply_topic_edits, "topic", user, collection, put, remove)


def change_analysis(collection: Collection, analyzer: Analyzer) -> None:
    with transaction.atomic():
        Collection.objects.filter(pk=collection.pk).update(analysis=analyzer.settings())
        request_rebuild(collection)


def _apply(
    kind: Kind,
    noun: str,
    user: User,
    collection: Collection,
    put: Sequence[Any],
    remove: Sequence[str],
) -> Job:
    ids = [each.id for each in put] + list(remove)
    what = f"{noun} {ids[0]}" if len(ids) == 1 else f"{len(ids):,} {noun}s"
    job = kind.enqueue(
        f"{'Saving' if put else 'Deleting'} {what}",
        # Metadata goes as pairs, since jsonb would reorder its keys.
        {
            "put": [[list(v.items()) if isinstance(v, dict) else v for v in row] for row in put],
            "remove": list(remove),
        },
        owner=user,
        collection=collection,
        lease=lease(collection),
    )
    if not collection.has_draft:  # clearing a failed import away is too long for a request
        jobs.execute(job.pk)
    job.refresh_from_db()
    return job


@jobs.kind("edit", jobs.INDEX)
def apply_edits(run: jobs.Run, put: list[list[Any]], remove: list[str]) -> None:
    revision = Revision(run)
    collection = revision.collection
    revision.remove(remove)
    url = reverse("documents", args=[collection.pk])
    for id, text, title, metadata in put:
        revision.put(formats.Document(id, text, title, dict(metadata)))
        url = collection.document_url(id)
    if not revision.size:
        raise Refusal("A collection needs at least one document. Delete the collection instead.")
    revision.publish({"url": url})


@jobs.kind("edit-topics", jobs.INDEX)
def apply_topic_edits(run: jobs.Run, put: list[list[str]], remove: list[str]) -> None:
    row = Collection.objects.filter(pk=run.job.collection_id or 0)
    collection = row.get()
    kept = {topic.id: topic for topic in collection.topics() if topic.id not in remove}
    topics = list((kept | {topic[0]: formats.Topic(*topic) for topic in put}).values())
    qrels = {topic: grades for topic, grades in collection.qrels().items() if topic not in remove}
    fields = store_changed(collection, topics, qrels)
    with run.writing():
        row.update(**fields)
        run.finish({"url": reverse("topics", args=[collection.pk])})
