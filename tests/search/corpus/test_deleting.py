import pytest
from django.conf import settings
from django.core.management import CommandError

from experiments.studies.models import Study
from search.corpus.importing import Files, Mode, start_import
from search.models import (
    ArrayPart,
    Collection,
    Document,
    IndexVersion,
    PostingBlock,
    QrelSet,
    SearchSession,
    Topic,
)
from search.teaching.models import ClassLink
from tests.search.corpus.reading import texts

PARTS = (Document, IndexVersion, PostingBlock, ArrayPart, Topic, QrelSet, SearchSession, ClassLink)


def test_deleting_says_what_goes_and_leaves_nothing(web, run_jobs, small):
    url = f"/collections/{small.pk}"
    session = web.post(f"{url}/search", {"topic": "1"}).url
    ClassLink.objects.create(collection=small, name="Tuesday")
    assert web.get(f"{url}/delete").context["losses"] == [
        *("3 documents", "2 topics", "2 judgments", "1 index version", "1 search session"),
        "class link “Tuesday”",
    ]
    cached = f"*{small.index.uuid}"
    assert any(settings.INDEX_CACHE.glob(cached))

    web.post(f"{url}/delete")
    assert web.get(url).status_code == 404  # before any worker has run
    run_jobs()
    assert not [model for model in (Collection, *PARTS) if model.objects.exists()]
    assert web.get(session).status_code == 404
    assert not any(settings.INDEX_CACHE.glob(cached))


def test_the_name_is_free_at_once_and_queued_work_stops(web, run_jobs, owner, small, load, save):
    late = start_import(owner, "mine", Files([str(save("a.txt", "late"))]), mode=Mode.APPEND)
    web.post(f"/collections/{small.pk}/delete")
    load({"new": "harbour"})
    run_jobs()
    late.refresh_from_db()
    assert (late.state, texts(), Document.objects.count()) == ("cancelled", {"new": "harbour"}, 1)


def test_a_study_pins_its_version_and_forbids_deleting(web, cli, submit, small, owner, outsider):
    for name, user in (("Mine", owner), ("Secret", outsider)):
        Study.objects.create(
            name=name, owner=user, collection=small, version=small.index, definition={}
        )
    named, url = ["study “Mine”", "outsider’s study"], f"/collections/{small.pk}"
    submit(f"{url}/document/delete?id=d3")
    oldest = web.get(f"{url}/versions").context["entries"][-1]
    assert (oldest.version.state, sorted(oldest.pins)) == ("ready", sorted(named))

    assert web.get(f"{url}/delete").context["blockers"] == named
    assert "used by study “Mine”" in web.post(f"{url}/delete").text
    admin = web.post(f"/admin/search/collection/{small.pk}/delete/", {"post": "yes"})
    assert admin.context["protected"] == named
    with pytest.raises(CommandError, match="used by study “Mine”"):
        cli("delete", "mine", "--yes")
    assert list(texts()) == ["d1", "d2"]


def test_the_command_asks_first_and_obeys_only_the_owner(cli, small, outsider):
    small.shared_with.add(outsider)
    with pytest.raises(CommandError, match=r"with 3 documents, .* Add --yes"):
        cli("delete", "mine")
    with pytest.raises(CommandError, match="Only its owner"):
        cli("delete", "mine", "--yes", "--as", "outsider")
    assert len(texts()) == 3
    cli("delete", "mine", "--yes")
    assert not Collection.objects.exists()
