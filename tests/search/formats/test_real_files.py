from collections import Counter

import ir_measures
import pytest

from search.formats import Dataset, read_qrels, read_run, read_topics


def loaded(folder, documents="", topics=None, qrels=None):
    dataset = Dataset([folder / documents], topics and folder / topics, qrels and folder / qrels)
    found = {document.id: document for document in dataset.documents()}
    return found, *dataset.topics_and_qrels(found)


@pytest.mark.parametrize(
    ("folder", "files", "counts"),
    [
        ("collections/cranfield", "cran.all.1400 cran.qry cranqrel", (1400, 225, 225)),
        ("collections/cacm", "cacm.all query.text qrels.text", (3204, 64, 52)),
        ("collections/med", "MED.ALL MED.QRY MED.REL", (1033, 30, 30)),
        ("collections/npl", "doc-text.trec query-text.trec qrels", (11429, 93, 93)),
        ("collections/xquad-es", "", (240, 1190, 1190)),
        ("collections/xquad-ru", "", (240, 1190, 1190)),
        ("collections/xquad-ca", "", (240, 1060, 1060)),
        ("collections/faquad-pt", "", (249, 900, 900)),
        ("formats/adi", "", (82, 35, 35)),
        ("formats/beir-dbpedia-sample", "", (5000, 50, 40)),
    ],
)
def test_collections_load_and_every_judgment_fits(shared, folder, files, counts):
    documents, topics, qrels = loaded(shared / folder, *files.split())
    assert (len(documents), len(topics), len(qrels)) == counts
    assert set(qrels) <= {topic.id for topic in topics}
    assert all(
        set(grades) <= set(documents) and max(grades.values()) > 0 for grades in qrels.values()
    )


def test_cranfields_quirks(shared):
    folder = shared / "collections/cranfield"
    documents, topics, qrels = loaded(folder, "cran.all.1400", "cran.qry", "cranqrel")
    assert (topics[2].id, topics[-1].id) == ("3", "225")
    assert (qrels["1"]["184"], qrels["1"]["13"], qrels["225"]["1188"]) == (3, 1, 0)
    assert [id for id, document in documents.items() if not document.content] == ["471", "995"]
    assert "turbulent" in documents["240"].text


@pytest.mark.parametrize(
    ("name", "count", "first", "fields"),
    [
        ("adhoc.51-100.txt", 50, "051", 4),
        ("adhoc.401-450.txt", 50, "401", 4),
        ("core17.txt", 50, "307", 4),
        ("web.201-250.txt", 50, "201", 3),
        ("microblog2011.txt", 50, "MB001", 2),
        ("dl19-passage.txt", 43, "156493", 1),
        ("miracl-v1.0-es-dev.tsv", 648, "1177652#0", 1),
        ("miracl-v1.0-ru-dev.tsv", 1252, "0", 1),
    ],
)
def test_trec_topics(shared, name, count, first, fields):
    topics = read_topics(shared / f"formats/trec/topics.{name}")
    assert topics[0].id == first
    assert Counter(sum(map(bool, topic[1:])) for topic in topics) == {fields: count}
    labels = ("Topic:", "Description:", "Narrative:", "<")
    assert not any(field.startswith(labels) for topic in topics for field in topic)


def test_qrels_and_runs_agree_with_ir_measures(shared):
    paths = sorted(shared.glob("formats/trec*/qrels.*"))
    assert len(paths) == 7
    for path in paths:
        lines = [line for line in path.read_text().splitlines(True) if not line.startswith("#")]
        expected = {q[:3] for q in ir_measures.read_trec_qrels("".join(lines))}
        read = read_qrels(path)
        assert {(t, id, grade) for t in read for id, grade in read[t].items()} == expected
    path = shared / "formats/trec_eval/results.test"
    run = read_run(path)
    assert {(t, *entry) for t in run for entry in run[t]} == set(
        ir_measures.read_trec_run(str(path))
    )
    assert sum(map(len, read_run(path.with_suffix(".trunc")).values())) == 584
