"""Ids are text, all the way from an upload to a run."""

import csv
import io
import re
from html import unescape

import pytest

from search import formats
from tests.search.corpus.reading import texts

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


@pytest.mark.parametrize("id", IDS)
def test_an_id_survives(id, upload, submit, web, cli, save):
    collection = upload(
        documents=("docs.csv", table(("id", "text"), (id, "river"), ("7", "sea"), ("d", "lake"))),
        topics=("topics.csv", table(("id", "query"), (id, "river"))),
        qrels=("qrels.csv", table(("topic", "document", "grade"), (id, id, 1))),
    )
    assert collection.qrels() == {id: {id: 1}}

    page = web.post(f"/collections/{collection.pk}/search", {"topic": id}, follow=True)
    assert [unescape(shown) for shown in re.findall('data-document="(.*?)"', page.text)] == [id]
    session = page.context["session"].get_absolute_url()
    judgment = {"key": "k", "round": 1, "kind": "judge", "subject": id, "mark": 1}
    assert web.post(f"{session}/record", [judgment], "application/json").status_code == 204
    assert "river" in web.get(f"{session}/rounds/1/document", {"id": id}).text
    qrels = save("judged", web.get(f"{session}/qrels").text)
    assert formats.read_qrels(qrels) == {id: {id: 1}}

    run = cli("run", "mine", "--judgments", qrels, "--keep-judged")
    written = id.replace(" ", r"\u0020")
    assert run.split()[:3] == [written, "Q0", written]
    assert formats.read_run(save("run", run))[id][0][0] == id

    def link(page, path):
        return unescape(re.search(rf'href="([^"]*/{path}\?id=.*?)"', page.text)[1])

    document = web.get(link(web.get(f"/collections/{collection.pk}/documents"), "document"))
    edited = submit(link(document, "document/edit"), text="stream")
    assert edited.context["document"].external_id == id
    assert texts() == {id: "stream", "7": "sea", "d": "lake"}


def test_control_bytes_reach_no_database(upload, found):
    upload(
        documents=("d.jsonl", r'{"id": "a\u0000", "text": "x\u0000river", "k\u0000": "\u0001v"}')
    )
    assert (texts(), found("river")) == ({"a": "x river"}, ["a"])
