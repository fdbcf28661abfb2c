import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from search.corpus.revisions import Revision
from search.formats import limits
from search.models import Collection, Document, Job
from tests.search.corpus.reading import contents, fields_of, texts

NEW, IMPORT = "/collections/new", {"import": ""}
TWINS = ("twins.csv", "id,text\nd1,first\nd2,\nd1,second\n")
ONE = ("one.csv", "id,text\nd1,river\n")


def is_kept(preview):
    return (settings.MEDIA_ROOT / "uploads" / preview.rpartition("/")[2]).exists()


def test_the_preview_shows_what_was_found_and_stores_nothing(submit, web):
    table = "id;title;text;year\nd1;Café;The rivers <b>ran</b>;1999\nd2;;;2000\n".encode("cp1252")
    page = submit(
        NEW,
        name="mine",
        documents=("docs.txt", table),
        topics=("topics", "1\triver\n2\tsea\n"),
        qrels=("qrels", "1 0 d1 1\n1 0 d9 1\n7 0 d1 1\n"),
    )
    found = page.context["found"]
    assert found["files"][0] == {
        "name": "docs.txt",
        "holds": "documents",
        "format": "csv",
        "encoding": "cp1252",
        "columns": ["id", "title", "text", "year"],
        "id_column": "id",
        "title_column": "title",
        "text_columns": ["text"],
    }
    assert found["documents"][0]["terms"] == ["cafe", "river", "b", "ran", "b"]
    assert (found["document_count"], found["topic_count"], found["judgment_count"]) == (2, 2, 3)
    for notice in (
        "Empty documents were kept, though no search finds them (1): d2.",
        "Judged documents that the collection lacks; their judgments were kept (1): d9.",
        "Judged topics that the collection lacks; their judgments were kept (1): 7.",
        "Topics with no judgments (1): 2.",
        "&lt;b&gt;ran",
    ):
        assert notice in page.text
    assert not Collection.objects.exists()
    assert page.wsgi_request.path in web.get("/").text

    submit(page.wsgi_request.path, **IMPORT)
    assert Collection.objects.get().report == found["notices"]
    assert not is_kept(page.wsgi_request.path)
    assert page.wsgi_request.path not in web.get("/").text


def test_a_request_reads_no_documents(web):
    fields = fields_of(web.get(NEW).text) | {"name": "mine"}
    sent = web.post(NEW, fields | {"documents": SimpleUploadedFile("a.txt", b"river")}, follow=True)
    assert "Waiting for a worker" in sent.text
    assert (Job.objects.get().state, sent.context["found"]) == ("queued", {})


def test_every_correction_applies_without_uploading_again(submit):
    table = "ref,name,body,note\nb,Ёлка,лес,шум\nb,Дуб,поле,тишь\n".encode("mac-cyrillic")
    topic = "<top><num>1<title>tree<desc>a fir</top>"
    page = submit(
        NEW,
        name="mine",
        documents=("table.md", table),
        topics=("topics", topic),
        qrels=("qrels.csv", "topic,document,grade\n1,b,high\n"),
    )
    assert page.context["error"]
    url = page.wsgi_request.path
    page = submit(
        url,
        name="renamed",
        format="csv",
        encoding="mac-cyrillic",
        id_column="ref",
        title_column="2",
        text_columns="body, note",
        topic_fields=["title", "description"],
        grades="High=2",
        keep_first="on",
        language="ru",
    )
    assert page.context["found"]["documents"][0]["terms"] == ["елк", "лес", "шум"]
    submit(url, **IMPORT)  # the form remembers the corrections
    documents, topics, qrels = contents("renamed")
    assert documents == [("b", "лес\n\nшум", "Ёлка", {})]
    assert (topics[0].query, qrels) == ("tree a fir", {"1": {"b": 2}})


@pytest.mark.parametrize(
    ("correction", "cause"),
    [
        ({"encoding": "klingon"}, "Unknown encoding"),
        ({"grades": "high"}, "like this"),
        ({"grades": "high=x"}, "whole number"),
        ({"id_column": "nope"}, "there is no column “nope”"),
    ],
)
def test_a_wrong_correction_is_explained(submit, correction, cause):
    url = submit(NEW, name="mine", documents=ONE).wsgi_request.path
    assert cause in submit(url, **correction).text


def test_a_failed_import_keeps_the_upload_and_leaves_no_collection(submit, web):
    preview = submit(NEW, name="mine", documents=TWINS)
    url = preview.wsgi_request.path
    failure = submit(url, **IMPORT)
    for page in (preview, failure, web.get(url)):
        assert "twins.csv, line 4" in page.text
        assert "twins.csv, line 2" in page.text
    assert url in failure.text
    assert (Collection.objects.count(), Document.objects.count()) == (0, 0)
    submit(url, keep_first="on", **IMPORT)
    assert texts() == {"d1": "first", "d2": ""}


def test_broken_qrels_can_be_swapped_for_another_file(submit):
    page = submit(NEW, name="mine", documents=ONE, qrels=("bad", "1 0 d1 1\n1 0 d1 0\n"))
    assert "line 2" in page.context["error"]
    submit(page.wsgi_request.path, qrels=("good", "1 0 d1 1\n"), **IMPORT)
    assert contents()[2] == {"1": {"d1": 1}}


@pytest.mark.parametrize("while_running", [False, True])
def test_a_cancelled_import_leaves_nothing(submit, web, run_jobs, monkeypatch, while_running):
    url = submit(NEW, name="mine", documents=ONE).wsgi_request.path
    job = web.post(url, fields_of(web.get(url).text) | IMPORT).url
    if while_running:
        append = Revision.append
        monkeypatch.setattr(Revision, "append", lambda *a: (append(*a), web.post(f"{job}/cancel")))
    else:
        web.post(f"{job}/cancel")
    run_jobs()
    assert "was cancelled" in web.get(job).text
    assert (is_kept(url), Collection.objects.count(), Document.objects.count()) == (False, 0, 0)


def test_a_double_click_imports_once(submit, web):
    url = submit(NEW, name="mine", documents=ONE).wsgi_request.path
    fields = fields_of(web.get(url).text) | IMPORT
    assert web.post(url, fields).url == web.post(url, fields).url
    assert Job.objects.filter(kind="import").count() == 1


def test_only_its_owner_sees_or_discards_an_upload(submit, web, outsider, client_of):
    url = submit(NEW, name="mine", documents=ONE).wsgi_request.path
    stranger = client_of(outsider)
    assert stranger.get(url).status_code == stranger.post(url, {"discard": ""}).status_code == 404
    assert is_kept(url)
    submit(url, discard="")
    assert not is_kept(url)
    assert "Upload the files again" in web.get(url).text


def test_a_taken_name_is_refused_in_the_form(submit, small):
    assert "You already have a collection" in submit(NEW, name="mine", documents=ONE).text


def test_an_upload_past_the_limit_is_refused_unread(web):
    response = web.post(NEW, {"name": "mine"}, CONTENT_LENGTH=str(limits.UPLOAD_BYTES + 1))
    assert response.status_code == 413
    assert "10 GB at most" in response.text


def test_several_files_keep_their_names_as_ids(upload):
    upload(documents=[("my notes é.txt", "river"), ("b.md", "# Sea\nwave")])
    assert texts() == {"my notes é.txt": "river", "b.md": "wave"}


def test_appending_and_replacing_by_upload(upload, submit, small, found):
    url = f"/collections/{small.pk}/upload"
    assert "Choose documents, topics or judgments" in submit(url).text
    upload(url, documents=("more.csv", "id,text\nd4,harbour\n"))
    upload(url, topics=("topics", "3\tharbour\n"))
    upload(url, qrels=("qrels", "3 0 d4 1\n"))
    documents, topics, qrels = contents()
    assert (len(documents), len(topics), qrels["1"], qrels["3"]) == (4, 3, {"d1": 1}, {"d4": 1})
    assert found("harbour") == ["d4"]

    assert "different document with the id “d1”" in submit(url, documents=ONE).context["error"]
    upload(url, documents=ONE, mode="replace")
    assert (texts(), found("harbour")) == ({"d1": "river"}, [])


def test_every_analysis_option_is_in_the_form(upload, submit):
    collection = upload(
        documents=ONE,
        language="fi",
        stemming=None,
        fold_accents=None,
        lowercase=None,
        normalize=None,
        stopwords="ja\r\non",
        stopwords_file=("stop.txt", "että | a comment\n".encode("cp1252")),
        phrases="iso joki\r\n\r\n",
        phrases_file=("phrases.txt", "pieni järvi".encode("utf-16")),
        pairs="3",
    )
    assert collection.analysis == {
        "language": "fi",
        **dict.fromkeys(["stemming", "fold_accents", "lowercase", "normalize"], False),
        "stopwords": ["ja", "on", "että"],
        "phrases": ["iso joki", "pieni järvi"],
        "pairs": 3,
    }
    submit(f"/collections/{collection.pk}/analysis")
    assert collection.versions.count() == 1  # an untouched form changes nothing
