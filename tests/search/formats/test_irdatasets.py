import sys

import pytest

from search.formats import Dataset, Topic, read_documents


def test_a_catalogued_name_brings_documents_topics_and_qrels(
    save, refusal, monkeypatch, tmp_path, cli
):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path / "home"))
    ir_datasets = pytest.importorskip("ir_datasets", reason="the datasets extra is not installed")
    local = ir_datasets.create_dataset(
        docs_tsv=str(save("docs.tsv", "d1\tred apple\nd2\tgreen pear\n")),
        queries_tsv=str(save("queries.tsv", "q1\tapple\n")),
        qrels_trec=str(save("qrels", "q1 0 d1 2\n")),
    )
    ir_datasets.registry.register("irlab-fruit/test", local)
    dataset = Dataset(["irlab-fruit/test"])
    assert [d[:2] for d in dataset.documents()] == [("d1", "red apple"), ("d2", "green pear")]
    assert dataset.topics_and_qrels(["d1", "d2"]) == ([Topic("q1", "apple")], {"q1": {"d1": 2}})
    assert "2 documents, 1 topic, 1 judgment" in cli("load", "fruit", "irlab-fruit/test")
    message = refusal(list, read_documents("irlab-fruit/other"))
    assert message == "irlab-fruit/other: no such file, folder or name in ir_datasets."


def test_without_the_extra_the_refusal_names_it(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_datasets", None)
    assert "“datasets” extra" in refusal(list, read_documents("beir/scifact"))
    assert refusal(list, read_documents("gone.csv")) == "gone.csv: no such file or folder."
