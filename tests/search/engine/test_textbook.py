import json
from importlib.resources import files

import numpy as np
import pytest

from search.engine import Analyzer, Index, Notice, Searcher

TEXTBOOK = json.loads(files("search.engine").joinpath("textbook.json").read_text("utf-8"))


def close(expected):
    return pytest.approx(expected, abs=1.5e-6)


def assert_ranked(index, hits, expected):
    assert index.ids.take(hits.documents) == [id for id, _ in expected]
    assert hits.scores.tolist() == close([score for _, score in expected])


def named(index, terms, weights):
    return dict(zip(index.terms.take(terms), weights.tolist(), strict=True))


@pytest.mark.parametrize("case", TEXTBOOK["cases"], ids=lambda case: case["name"])
def test_worked_example(case):
    index = Index.build(case["documents"].items(), Analyzer(**TEXTBOOK["analysis"]))
    parameters = case.get("parameters", {}) | {"pseudo": case.get("pseudo", 0)}
    searcher = Searcher(index, case["model"], case.get("feedback"), **parameters)
    judgments = dict.fromkeys(case.get("relevant", []), 1)
    judgments |= dict.fromkeys(case.get("nonrelevant", []), 0)
    ranking = searcher.search(case["query"], judgments)
    expected = dict(case["expected"])

    assert_ranked(index, ranking.hits, expected.pop("ranking"))
    if query := expected.pop("term_weights", None) or expected.pop("new_query", None):
        assert ranking.query == close(query)
    for id, weights in expected.pop("weights", {}).items():
        [document] = index.ids.find([id])
        terms, counts = index.by_document.row(document)
        found = searcher.model.weight(counts, np.full(len(terms), document), terms)
        assert named(index, terms, found) == close(weights)
    for term, row in expected.pop("G", {}).items():
        found = searcher.model.correlations.times(index.count(term))
        assert dict(zip(index.terms, found, strict=True)) == close(row)
    for found, iteration in zip(ranking.iterations, expected.pop("iterations", []), strict=True):
        assert named(index, *found.query[:2]) == close(iteration["term_weights"])
        assert_ranked(index, found.hits, iteration["ranking"])
        assert ranking.notices == [Notice.SETTLED]
    assert not expected, "every expected figure is checked"
