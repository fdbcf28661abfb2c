import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from search.models import Collection
from tests.search.corpus.reading import fields_of


@pytest.fixture
def save(tmp_path):
    def save(name, content, encoding="utf-8"):
        (path := tmp_path / name).write_bytes(content.encode(encoding))
        return path

    return save


@pytest.fixture
def submit(web, run_jobs):
    """Sends a page's form as a browser would, with some fields changed, and runs what it queues.

    A file is given as (name, content). The result is the page on which the user ends up.
    """

    def as_sent(value):
        if isinstance(value, tuple):
            name, content = value
            return SimpleUploadedFile(name, content.encode() if type(content) is str else content)
        return [as_sent(each) for each in value] if isinstance(value, list) else value

    def submit(url, /, **changes):
        fields = fields_of(web.get(url).text) | changes
        response = web.post(url, {k: as_sent(v) for k, v in fields.items() if v is not None})
        run_jobs()
        return web.get(response.url, follow=True) if response.status_code == 302 else response

    return submit


@pytest.fixture
def upload(submit):
    """Uploads files and imports them as previewed."""

    def upload(url="/collections/new", name="mine", **fields):
        preview = submit(url, name=name, **fields)
        submit(preview.wsgi_request.path, **{"import": ""})
        return Collection.objects.get(name=name)

    return upload


@pytest.fixture
def small(cli, save):
    """Three documents, two topics and their judgments."""
    documents = save(
        "docs.csv",
        "id,text,year,author\nd1,river bank,1999,Ana\nd2,bank loan,2005,Иван\nd3,boat,,\n",
    )
    topics, qrels = save("q.tsv", "1\triver\n2\tloan\n"), save("qrels", "1 0 d1 1\n2 0 d2 2\n")
    cli("load", "mine", documents, "--topics", topics, "--qrels", qrels)
    return Collection.objects.get(name="mine")


@pytest.fixture
def found(cli):
    """The ids that a search finds."""

    def found(query, name="mine"):
        return [hit["id"] for hit in json.loads(cli("search", name, query, "--json"))["results"]]

    return found
