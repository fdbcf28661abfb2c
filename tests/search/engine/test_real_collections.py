import ir_measures
import pytest

from search.engine import Analyzer, Index, Searcher
from search.formats import Dataset, Options

CLASSIC = {
    "cranfield": ("cran.all.1400", "cran.qry", "cranqrel"),
    "cacm": ("cacm.all", "query.text", "qrels.text"),
    "med": ("MED.ALL", "MED.QRY", "MED.REL"),
    "npl": ("doc-text.trec", "query-text.trec", "qrels"),
}
# The MAP of independent implementations of bm25, vsm, gvsm and bim.
REFERENCE = {
    "cranfield": (0.315, 0.302, 0.312, 0.243),
    "cacm": (0.364, 0.357, 0.378, 0.238),
    "med": (0.533, 0.521, 0.552, 0.477),
    "npl": (0.289, 0.206, 0.225, 0.258),
}


def measured(dataset, measure, models, top):
    documents = [(document.id, document.content) for document in dataset.documents()]
    topics, qrels = dataset.topics_and_qrels(id for id, _ in documents)
    index = Index.build(documents, Analyzer(dataset.options.language))
    for model in models:
        search = Searcher(index, model, "none").search
        run = {
            topic.id: {id: -rank for rank, id in enumerate(search(topic.query, top=top).ids)}
            for topic in topics
        }
        yield ir_measures.calc_aggregate([measure], qrels, run)[measure]


@pytest.mark.parametrize("name", CLASSIC)
def test_map_on_the_classic_collections(shared, name):
    documents, topics, qrels = (shared / "collections" / name / file for file in CLASSIC[name])
    dataset = Dataset([documents], topics, qrels)
    found = list(measured(dataset, ir_measures.AP, ["bm25", "vsm", "gvsm", "bim"], 1000))
    assert min(a / b for a, b in zip(found, REFERENCE[name], strict=True)) >= 0.97, found


@pytest.mark.parametrize(
    ("name", "lucene"), [("xquad-es", 0.946), ("xquad-ru", 0.942), ("faquad-pt", 0.871)]
)
def test_bm25_matches_lucene_in_other_languages(shared, name, lucene):
    dataset = Dataset([shared / "collections" / name], options=Options(language=name[-2:]))
    [found] = measured(dataset, ir_measures.RR @ 10, ["bm25"], 10)
    assert found >= lucene
