"""Ids are text, all the way from an upload to a run."""

import csv
import io
import re
from html import unescape

import pytest

from search import formats
from tests.search.corpus.reading import contents, texts

IDS = [
    "report.pdf",
    "http://x/y",
    "d#3",
    "007",
    "1E5",
    "<db:São_Paulo>",
    "my file",
    "a%20b&c+d",
    "..",
]


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def links(page, path):
    return [unescape(url) for url in re.findall(rf'href="([^"]*/{path}\?id=.*?)"', page.text)]


@pytest.fixture
def collection(upload):
    """Each id names a document, and a topic that finds only that document."""
    rows = [(id, f"word{number}") for number, id in enumerate(IDS)]
    return upload(
        documents=("docs.csv", table(("id", "text"), *rows, ("7", "sea"), ("d", "lake"))),
        topics=("topics.csv", table(("id", "query"), *rows)),
        qrels=("qrels.csv", table(("topic", "document", "grade"), *((id, id, 1) for id in IDS))),
    )


def test_each_id_survives_searching_judging_qrels_and_a_run(collection, web, cli, save):
    each_its_own = {id: {id: 1} for id in IDS}
    assert collection.qrels() == each_its_own
    downloaded = ""
    for id in IDS:
        page = web.post(f"/collections/{collection.pk}/search", {"topic": id}, follow=True)
        assert [unescape(shown) for shown in re.findall('data-document="(.*?)"', page.text)] == [id]
        session = page.context["session"].get_absolute_url()
        judgment = {"key": "k", "round": 1, "kind": "judge", "subject": id, "mark": 1}
        assert web.post(f"{session}/record", [judgment], "application/json").status_code == 204
        assert texts()[id] in web.get(f"{session}/rounds/1/document", {"id": id}).text
        downloaded += web.get(f"{session}/qrels").text
    qrels = save("judged", downloaded)
    assert formats.read_qrels(qrels) == each_its_own

    run = cli("run", "mine", "--judgments", qrels, "--keep-judged", "--top", 1)
    written = [id.replace(" ", r"\u0020") for id in IDS]
    assert [line.split()[:3] for line in run.splitlines()] == [[id, "Q0", id] for id in written]
    read = formats.read_run(save("run", run))
    assert [(topic, hits[0][0]) for topic, hits in read.items()] == [(id, id) for id in IDS]


def test_each_id_survives_its_address_an_edit_and_an_export(collection, web, cli, tmp_path):
    listed = links(web.get(f"/collections/{collection.pk}/documents"), "document")
    for id, url in zip(IDS, listed[:-2], strict=True):
        [edit] = links(web.get(url), "document/edit")
        assert web.post(edit, {"text": "new"}, follow=True).context["document"].external_id == id
    assert texts() == dict.fromkeys(IDS, "new") | {"7": "sea", "d": "lake"}
    cli("export", "mine", tmp_path / "beir")
    cli("load", "back", tmp_path / "beir")
    assert contents("back") == contents()


def test_control_bytes_reach_no_database(upload, found):
    upload(
        documents=("d.jsonl", r'{"id": "a\u0000", "text": "x\u0000river", "k\u0000": "\u0001v"}')
    )
    assert (texts(), found("river")) == ({"a": "x river"}, ["a"])
