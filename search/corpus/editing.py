"""Changing single documents, or the analysis. Each change queues a rebuild."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from search import formats, jobs
from search.corpus.revisions import Revision, lease
from search.engine import Analyzer
from search.indexing.building import request_rebuild
from search.models import Collection, Job, User


def edit_documents(
    user: User,
    collection: Collection,
    put: Sequence[formats.Document] = (),
    remove: Sequence[str] = (),
) -> Job:
    """Applied at once, or in turn if an import is writing to the collection."""
    job = apply_edits.enqueue(
        f"Editing {collection.name}",
        {"put": list(put), "remove": list(remove)},
        owner=user,
        collection=collection,
        lease=lease(collection),
    )
    jobs.execute(job.pk)
    job.refresh_from_db()
    return job


@jobs.kind("edit", jobs.INDEX)
def apply_edits(run: jobs.Run, put: list[list[Any]], remove: list[str]) -> None:
    revision = Revision(run)
    revision.remove(remove)
    for document in put:
        revision.put(formats.Document(*document))
    revision.publish({"url": revision.collection.get_absolute_url()})


def change_analysis(collection: Collection, analyzer: Analyzer) -> None:
    with transaction.atomic():
        Collection.objects.filter(pk=collection.pk).update(analysis=analyzer.settings())
        request_rebuild(collection)
