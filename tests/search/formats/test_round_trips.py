"""What is written is read back the same, for awkward ids and any text."""

import csv
import io
import json
import tempfile
from html import escape
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search import formats
from search.formats import Dataset, Document, Topic, clean

AWKWARD = ["report.pdf", "http://x/y", "d#3", "#4", "007", "1E5", "<db:São_Paulo>", "a b", 'q"r']
PIECES = [*"ab1 ,;|\t\n\"'\\#<>&é华я", "\\u0020", "\\u005c", "%20", "\u2003"]

text = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(clean) | st.text().map(clean)
line = text.map(lambda value: " ".join(value.split()))
ids = st.sampled_from(AWKWARD) | text.filter(bool)
metadata = st.dictionaries(st.sampled_from(["year", "title", "id"]), text.filter(bool))
documents = st.lists(
    st.builds(Document, ids, text, line, metadata), min_size=1, max_size=5, unique_by=lambda d: d.id
)
topics = st.lists(
    st.builds(Topic, ids, line.filter(bool), line, line, line), max_size=3, unique_by=lambda t: t.id
)
qrels = st.dictionaries(ids, st.dictionaries(ids, st.integers(-2, 4), min_size=1), min_size=1)


def reread(read, content, encoding="utf-8"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return read(path)


def read_documents(path):
    return list(formats.read_documents(path))


@pytest.mark.parametrize("name", ["set", "set.zip"])
@given(documents, topics, st.randoms())
def test_beir(name, documents, topics, random):
    judged = {t.id: {d.id: random.randint(-1, 4) for d in documents} for t in topics}
    with tempfile.TemporaryDirectory() as folder:
        formats.write_beir(Path(folder, name), iter(documents), topics, judged)
        dataset = Dataset([Path(folder, name)])
        assert list(dataset.documents()) == documents
        assert dataset.topics_and_qrels(d.id for d in documents) == (topics, judged)


@given(qrels)
def test_qrels(qrels):
    assert reread(formats.read_qrels, "".join(formats.qrels_lines(qrels))) == qrels


scores = st.sampled_from([0.0, 1.0, 1 + 1e-12, -1.0]) | st.floats(-1e6, 1e6)


@given(ids, st.dictionaries(ids, scores, min_size=1))
def test_runs_keep_their_order_even_in_float32(topic, scored):
    ranked = sorted(scored, key=scored.get, reverse=True)
    lines = formats.run_lines(topic, ranked, [scored[id] for id in ranked], "tag")
    ((read_topic, ranking),) = reread(formats.read_run, "".join(lines)).items()
    assert (read_topic, [id for id, _ in ranking]) == (topic, ranked)
    assert dict(ranking) == pytest.approx(scored, rel=1e-5, abs=1e-30)
    assert (np.diff(np.float32([score for _, score in ranking])) < 0).all()


@given(
    documents,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_csv(documents, separator, end, quoting, encoding):
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=end, quoting=quoting)
    writer.writerows([("id", "text", "title"), *(d[:3] for d in documents)])
    read = reread(read_documents, file.getvalue(), encoding)
    assert [d[:3] for d in read] == [d[:3] for d in documents]


@given(documents, st.sampled_from([None, 2]), st.booleans())
def test_json_arrays(documents, indent, is_ascii):
    content = json.dumps([d._asdict() for d in documents], indent=indent, ensure_ascii=is_ascii)
    assert reread(read_documents, content) == documents


@given(documents)
def test_xlsx(documents):
    file = io.BytesIO()
    formats.write_xlsx(file, {"docs": (["id", "text", "title"], [d[:3] for d in documents])})
    assert [d[:3] for d in reread(read_documents, file.getvalue())] == [d[:3] for d in documents]


@given(st.dictionaries(st.sampled_from(AWKWARD), line, min_size=1))
def test_trec(texts):
    content = "".join(
        f"<DOC>\n<DOCNO>{id}</DOCNO>\n<TEXT>{escape(text)}</TEXT>\n</DOC>\n"
        for id, text in texts.items()
    )
    assert {d.id: d.text for d in reread(read_documents, content)} == texts
