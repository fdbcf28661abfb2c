import pytest

from search.corpus import browsing
from search.corpus.revisions import lease
from search.formats import Topic, limits
from search.models import Collection, Job
from tests.search.corpus.reading import contents, texts


@pytest.fixture
def at(small):
    return lambda path="": f"/collections/{small.pk}{path}"


def test_an_edit_is_found_and_keeps_place_metadata_and_judgments(submit, at, found):
    page = submit(
        at("/document/edit?id=d1"), text="cafe\u0301\r\nwith\0milk", new_name="a", new_value="b"
    )
    documents, _, qrels = contents()
    assert documents[0][:2] == ("d1", "café\nwith milk")
    assert list(documents[0].metadata.items()) == [("year", "1999"), ("author", "Ana"), ("a", "b")]
    assert (found("milk"), found("river"), qrels["1"]) == (["d1"], [], {"d1": 1})
    assert "with milk" in page.text

    submit(at("/document/edit?id=d1"))  # sent back untouched, with the browser's CRLF
    assert Collection.objects.get().versions.count() == 2
    submit(at("/document/edit?id=d1"), **{"metadata:year": ""})
    assert list(contents()[0][0].metadata) == ["author", "a"]


def test_an_edit_shows_its_rebuild(web, at, run_jobs):
    page = web.post(at("/document/edit?id=d1"), {"text": "new"}, follow=True)
    assert "Searching goes on meanwhile, on version 1" in page.text
    run_jobs()
    assert "up to date" in web.get(at("/activity")).text


def test_an_edit_waits_for_an_import(web, at, small, run_jobs):
    ahead = Job.objects.create(kind="import", state="running", lease=lease(small))
    page = web.post(at("/document/edit?id=d1"), {"text": "new"}, follow=True)
    assert ("Waiting" in page.text, texts()["d1"]) == (True, "river bank")
    ahead.delete()
    run_jobs()
    assert texts()["d1"] == "new"


def test_adding_and_deleting_documents(submit, web, at, found, monkeypatch):
    assert "has a document with the id" in submit(at("/document/edit"), id="d1", text="x").text
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 10)
    assert "10 characters at most" in submit(at("/document/edit"), id="d4", text="x" * 11).text
    submit(at("/document/edit"), id=" d4 ", text="harbour")
    for id in ("d1", "d2", "d3"):
        submit(at(f"/document/delete?id={id}"))
    assert (found("harbour"), found("bank")) == (["d4"], [])
    assert "at least one document" in web.post(at("/document/delete?id=d4"), follow=True).text
    assert (texts(), Collection.objects.get().size) == ({"d4": "harbour"}, 1)


def test_editing_topics_makes_a_new_set(submit, at, small):
    old = small.topic_set
    submit(at("/topic/edit?id=1"), query="big\r\nriver", narrative="Not lakes.")
    submit(at("/topic/edit"), id="7", query="boat")
    submit(at("/topic/delete?id=2"))
    assert "has a topic with the id" in submit(at("/topic/edit"), id="7", query="x").text
    too_long = "x" * (limits.QUERY_CHARACTERS + 1)
    assert submit(at("/topic/edit?id=1"), query=too_long).context["form"].errors
    assert contents()[1] == [Topic("1", "big river", narrative="Not lakes."), Topic("7", "boat")]
    assert contents()[2] == {"1": {"d1": 1}}
    assert [topic.query for topic in old.as_topics()] == ["river", "loan"]


def test_appending_never_renumbers_edited_topics(submit, at, cli, save):
    submit(at("/topic/delete?id=2"))
    cli("load", "mine", "--append", "--qrels", save("stray", "2 0 d2 1\n"))
    submit(at("/topic/edit"), id="7", query="boat")
    cli("load", "mine", "--append", save("more.csv", "id,text\nd4,sea\n"))
    assert [topic.id for topic in contents()[1]] == ["1", "7"]


def test_the_history_says_what_changed_and_what_pins_each_version(submit, web, at, found):
    web.post(at("/search"), {"query": "bank"})
    submit(at("/document/delete?id=d3"))
    assert found("rivers") == ["d1"]
    submit(at("/analysis"), stemming=None, phrases="river bank")
    assert found("rivers") == []
    entries = web.get(at("/versions")).context["entries"]
    assert [(e.version.state, e.changes, e.pins) for e in entries] == [
        ("ready", ["stemming", "key phrases"], []),
        ("pruned", ["documents (−1)"], []),
        ("ready", ["first load"], ["1 recent search session"]),
    ]


def test_filtering(web, at):
    for by, wanted, ids in [
        ("words", "Banks", ["d1", "d2"]),
        ("words", "loan the bank", ["d2"]),
        ("words", "bank zebra", []),
        ("words", "the", []),
        ("id", "D3", ["d3"]),
        ("id", "%", []),
        ("metadata", "Иван", ["d2"]),
        ("metadata", "1999", ["d1"]),
    ]:
        listing = web.get(at("/documents"), {"by": by, "q": wanted}).context["listing"]
        assert ([row.external_id for row in listing.documents], listing.count) == (ids, len(ids))


@pytest.mark.parametrize(("by", "wanted"), [("words", ""), ("words", "river"), ("id", "d")])
def test_paging_forth_and_back_shows_each_document_once(load, submit, monkeypatch, by, wanted):
    monkeypatch.setattr(browsing, "PAGE_SIZE", 3)
    collection = load({f"d{number}": "river" for number in range(8)})
    submit(f"/collections/{collection.pk}/document/delete?id=d4")
    collection.refresh_from_db()
    pages = [browsing.listing(collection, by, wanted)]
    while pages[-1].next is not None:
        pages.append(browsing.listing(collection, by, wanted, pages[-1].next))
    assert ["".join(d.external_id[1] for d in p.documents) for p in pages] == ["012", "356", "7"]
    assert browsing.listing(collection, by, wanted, pages[2].previous) == pages[1]
    assert pages[0].previous is None


SEEN = ["", "/documents", "/document?id=d1", "/topics", "/versions", "/activity"]
CHANGES = [
    *("/analysis", "/upload", "/delete", "/document/edit", "/document/edit?id=d1"),
    *("/document/delete?id=d1", "/topic/edit", "/topic/edit?id=1", "/topic/delete?id=1"),
]


def test_a_teammate_sees_and_only_the_owner_changes(at, small, outsider, client_of):
    client, before = client_of(outsider), contents()
    assert {client.get(at(path)).status_code for path in SEEN} == {404}
    assert client.post(at("/export")).status_code == 404
    small.shared_with.add(outsider)
    for path in SEEN:
        page = client.get(at(path))
        assert page.status_code == 200
        assert not [change for change in CHANGES if at(change) in page.text]
    fields = {"id": "x", "text": "x", "query": "x", "language": "es"}
    assert {client.post(at(path), fields).status_code for path in CHANGES} == {404}
    assert contents() == before


def test_the_list_says_what_each_collection_holds(web, small, load):
    load({"a": "otter"}, "bare")
    page = web.get("/").text
    assert "2 topics · 2 judgments" in page
    assert page.count("No topics") == 1
