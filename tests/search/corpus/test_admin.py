from django.contrib import admin
from django.urls import reverse

from search.models import Collection, Document, IndexVersion
from tests.search.corpus.reading import contents, texts


def page_of(row, action="change"):
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{action}", args=[row.pk])


def row(id):
    return Collection.objects.get().documents().get(external_id=id)


def test_uploading_goes_through_the_preview(upload, found):
    collection = upload("/admin/search/collection/add/", documents=("a.txt", "rivers"), pairs="2")
    assert (found("river"), collection.analysis["pairs"]) == (["a.txt"], 2)


def test_editing_adding_and_deleting_documents_rebuilds(submit, web, run_jobs, small, found):
    submit(page_of(row("d1")), text="stream\r\nbed")
    assert contents()[0][0] == ("d1", "stream\nbed", "", {"year": "1999", "author": "Ana"})
    assert found("stream") == ["d1"]
    assert small.versions.get(number=1).documents().get(external_id="d1").text == "river bank"

    add = "/admin/search/document/add/"
    assert "has a document with" in submit(add, collection=small.pk, external_id="d2").text
    submit(add, collection=small.pk, external_id="d4", text="harbour")
    submit(page_of(row("d1"), "delete"))
    chosen = {"action": "delete_selected", "post": "yes", "_selected_action": [row("d2").pk]}
    web.post("/admin/search/document/", chosen)
    run_jobs()
    assert (list(texts()), found("harbour"), found("stream bank")) == (["d3", "d4"], ["d4"], [])
    assert web.get("/admin/search/document/").context["cl"].result_count == 2


def test_changing_the_analysis_rebuilds(submit, small, found):
    submit(page_of(small), name="renamed")
    assert (small.versions.count(), found("rivers", "renamed")) == (1, ["d1"])
    submit(page_of(small), stemming=None)
    assert found("rivers", "renamed") == []


def test_deleting_a_collection_says_what_goes(submit, web, small):
    assert "3 documents" in web.get(page_of(small, "delete")).text
    submit(page_of(small, "delete"))
    assert not any(model.objects.exists() for model in (Collection, Document, IndexVersion))


def test_every_page_opens_and_versioned_rows_are_read_only(web, small):
    web.post(f"/collections/{small.pk}/search", {"query": "bank"})
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
        assert web.get(reverse(name)).status_code == 200
        if first := model.objects.first():
            assert web.get(page_of(first)).status_code == 200
    for versioned in (
        small.index,
        small.topic_set,
        small.qrel_set,
        small.index.posting_blocks.first(),
    ):
        for action in ("change", "delete"):
            assert web.post(page_of(versioned, action), {"post": "yes"}).status_code == 403


def test_it_is_for_superusers(small, outsider, client_of):
    outsider.is_staff = True
    outsider.save()
    assert "/login" in client_of(outsider).get(page_of(small)).url
