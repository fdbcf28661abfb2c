import shutil

import pytest

from search import jobs
from search.accounts.actors import actor_of
from search.corpus.editing import change_analysis, edit_documents
from search.engine import MODELS, Analyzer, Index, Searcher, System
from search.formats import Document
from search.indexing import NotReady, open_index, opening, searcher_for, store
from search.models import Job
from search.sessions.services import start_session

TEXTS = {"a": "river bank", "b": "bank loans", "c": "loan rate", "d": ""}


def found(version, query, model="bm25"):
    return searcher_for(version, System(model)).search(query).ids


def restart():
    opening._open.clear()


def test_the_database_alone_gives_the_same_rankings(load, settings, monkeypatch):
    monkeypatch.setattr(store, "BLOCK_POSTINGS", 2)
    monkeypatch.setattr(store, "PART_BYTES", 300)
    texts = TEXTS | {"e": "bank " * 70_000}
    version = load(texts).index
    assert version.posting_blocks.count() > 1
    shutil.rmtree(settings.INDEX_CACHE)
    in_memory = Index.build(texts.items())
    for model in MODELS:
        stored = searcher_for(version, System(model)).search("bank", {"b": 1})
        assert list(stored) == list(Searcher(in_memory, model).search("bank", {"b": 1}))


def test_a_collection_without_terms_is_searchable(load):
    assert found(load({"a": "the", "b": ""}).index, "bank", "gvsm") == []


@pytest.mark.parametrize("damage", [b"", b"\x93NUMPY junk" * 50, None])
@pytest.mark.parametrize("running", [True, False])
def test_a_damaged_cache_is_unpacked_again(load, damage, running):
    version = load(TEXTS).index
    before = found(version, "loan", "gvsm")
    for path in open_index(version).cache.folder.glob("*/*.npy"):
        path.unlink() if damage is None else path.write_bytes(damage)
    if not running:
        restart()
    assert found(version, "loan", "gvsm") == before


def test_changes_share_one_rebuild_and_search_goes_on_meanwhile(load, owner, run_jobs):
    collection = load(TEXTS)
    edit_documents(owner, collection, put=[Document("a", "jaguar")])
    edit_documents(owner, collection, remove=["b"])
    change_analysis(collection, Analyzer(stemming=False))
    assert Job.objects.filter(kind="build", state="queued").count() == 1
    collection.refresh_from_db()
    assert found(collection.index, "bank") == ["a", "b"]
    run_jobs()
    collection.refresh_from_db()
    assert found(collection.index, "jaguar bank loans", "gvsm") == ["a"]


def test_an_old_version_is_pruned_unless_used_and_can_be_built_again(load, owner, run_jobs):
    collection = load(TEXTS)
    versions = [collection.index]
    start_session(actor_of(owner), "k", collection.index, System())
    for text in ("jaguar", "crane"):
        edit_documents(owner, collection, put=[Document("a", text)])
        run_jobs()
        versions.append(collection.versions.latest("number"))
    assert [v.state for v in collection.versions.order_by("number")] == ["ready", "pruned", "ready"]
    assert not versions[1].posting_blocks.exists()
    with pytest.raises(NotReady) as waiting:
        found(versions[1], "jaguar")
    jobs.wait_for(waiting.value.job)
    assert found(versions[1], "jaguar") == ["a"]


def test_other_correlations_are_built_by_a_job_when_first_asked_for(load):
    version, system = load(TEXTS).index, System("gvsm", factors="binary")
    with pytest.raises(NotReady) as waiting:
        searcher_for(version, system)
    jobs.wait_for(waiting.value.job)
    assert searcher_for(version, system).search("river").ids == ["a", "b"]
