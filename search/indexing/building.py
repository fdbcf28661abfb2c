"""The jobs that build an index version beside the current one, and its derived data."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Max

from search import formats, jobs
from search.bulk import in_order
from search.engine import MODELS, Analyzer, Index, System
from search.engine.index import FORMAT
from search.indexing import store
from search.indexing.pruning import prune
from search.indexing.stored import StoredIndex
from search.models import Collection, IndexVersion, Job

State = IndexVersion.State


def request_rebuild(collection: Collection) -> Job:
    """Changes that arrive together share one job; a change during a build queues another."""
    key = f"build:{collection.pk}"
    return rebuild.enqueue(f"Indexing {collection.name}", collection=collection, key=key, lease=key)


def request_data(version: IndexVersion, system: System, key: str = "") -> Job:
    """Queue whatever the system lacks on this version, down to a pruned version's postings."""
    return prepare.enqueue(
        f"Preparing {system.model} on {version.collection.name}",
        {"version_id": version.pk, "system": system.as_dict()},
        collection=version.collection,
        key=data_key(version, key),
        lease=f"build:{version.collection_id}",
    )


def data_key(version: IndexVersion, key: str) -> str:
    return f"prepare:{version.pk}:{key}"


@jobs.kind("build", jobs.INDEX)
def rebuild(run: jobs.Run) -> None:
    collection = Collection.objects.filter(pk=run.job.collection_id or 0).first()
    if not collection or not collection.revision:
        return
    recipe = {
        "revision": collection.revision,
        "analysis": collection.analysis,
        "stemmer": Analyzer.stemmer_version(),
        "format": FORMAT,
    }
    if collection.index and all(getattr(collection.index, k) == v for k, v in recipe.items()):
        return
    for abandoned in collection.versions.filter(state=State.BUILDING):
        store.delete_data(abandoned)
        with run.writing():
            abandoned.delete()
    with run.writing():
        number = collection.versions.aggregate(last=Max("number", default=0))["last"] + 1
        version = collection.versions.create(
            number=number, document_count=collection.size, **recipe
        )
    index = _build(run, version)
    run.report("Preparing the default system", 1)
    index.searcher(System())
    with run.writing():
        version.save()
        Collection.objects.filter(pk=collection.pk).update(index=version)
        for system in map(System, MODELS):
            if system != System():
                request_data(version, system, ",".join(need.key for need in system.needs()))
    prune(collection)


@jobs.kind("prepare", jobs.INDEX)
def prepare(run: jobs.Run, version_id: int, system: dict[str, Any]) -> None:
    if version := IndexVersion.objects.filter(pk=version_id).first():
        index = built_index(run, version)
        run.report("Working out term correlations" if system["model"] == "gvsm" else "Weighing")
        index.searcher(System(**system))


def built_index(run: jobs.Run, version: IndexVersion) -> StoredIndex:
    if version.state != State.PRUNED:
        return StoredIndex.of(version, run)
    index = _build(run, version)
    with run.writing():
        version.save()
    return index


def _build(run: jobs.Run, version: IndexVersion) -> StoredIndex:
    """Index the version's documents and store the postings. The caller saves the version."""

    def texts() -> Iterator[tuple[str, str]]:
        rows = in_order(version.documents(), "external_id", "title", "text")
        for count, (_, id, title, text) in enumerate(rows):
            if count % 200 == 0:
                run.report("Indexing documents", count / version.document_count)
            yield id, formats.content(title, text)

    index = Index.build(texts(), Analyzer(**version.analysis))
    store.write_index(run, version, index)
    version.state = State.READY
    version.term_count, version.posting_count = len(index.terms), len(index.by_term.columns)
    version.token_count = int(index.lengths.sum())
    return StoredIndex.of(version, run, index)
