"""A collection in BEIR's layout, which loads back the same."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from search import formats, jobs
from search.bulk import in_order
from search.models import Collection, Job, User


def export(
    collection: Collection,
    target: Path | IO[bytes],
    on_progress: Callable[[float], None] = lambda _: None,
) -> None:
    """To a folder, or to a zip archive if the target is an open file or named `.zip`."""

    def documents() -> Iterator[formats.Document]:
        rows = in_order(collection.documents(), "external_id", "text", "title", "metadata")
        for count, (_, *document) in enumerate(rows):
            if count % 1000 == 0:
                on_progress(count / collection.size)
            yield formats.Document(*document)

    formats.write_beir(target, documents(), collection.topics(), collection.qrels())


def start_export(user: User, collection: Collection) -> Job:
    key = f"export:{collection.pk}:{user.pk}"
    return export_zip.enqueue(f"Exporting {collection}", owner=user, collection=collection, key=key)


@jobs.kind("export-collection")
def export_zip(run: jobs.Run) -> dict[str, Any]:
    collection = Collection.objects.get(pk=run.job.collection_id or 0)
    with tempfile.TemporaryFile() as file:
        export(collection, file, lambda progress: run.report("Writing documents", progress))
        return run.export(f"{collection.name}.zip", file)
