"""Every node of every explanation follows from its children, as a student would check it."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.engine import MODELS, Analyzer, Edits, Index, Judgment, Searcher, System, movement
from search.engine.models import g
from search.engine.models.weighting import TF
from search.engine.system import methods_for

PLAIN = Analyzer(stopwords=(), stemming=False)
RIVER = ["river bank river", "river bank bank bank", "bank loan", "loan loan rate", "river boat"]
RIVER += ["rate", "boat boat river"]
SYSTEMS = [f"{model} {method}" for model in MODELS for method in methods_for(model)]
SYSTEMS += [f"vsm rocchio tf={tf} idf=none" for tf in TF]
SYSTEMS += ["vsm ide chain=true", "bim rsj smoothing=df terms=3", "bim rsj pseudo=2"]
SYSTEMS += [f"gvsm rocchio {each}" for each in ("factors=binary", "normalization=none")]
SYSTEMS += ["gvsm rocchio correlation=identity", "bm25 rsj pseudo=2 k1=2 b=0.3"]
texts = st.lists(st.sampled_from("abcdefghijklmnopqrst"), max_size=25).map(" ".join)


@pytest.fixture(scope="module")
def river():
    return Index.build(((f"d{n}", text) for n, text in enumerate(RIVER, 1)), PLAIN)


def by_hand(node):
    values = [child.value for child in node.children]
    if node.formula in ("sum", "norm"):
        return sum(values) if node.formula == "sum" else math.sqrt(sum(v * v for v in values))
    names = {child.symbol: child.value for child in node.children}
    return eval(node.formula, {"log": math.log10, "ln": math.log}, names)


def figures(tree):
    return {node.symbol: round(node.value, 3) for node in tree.walk() if node.symbol}


@pytest.mark.parametrize("system", SYSTEMS)
@settings(max_examples=12)
@given(
    documents=st.lists(texts, min_size=1, max_size=7),
    query=texts,
    grades=st.dictionaries(st.integers(0, 6), st.integers(0, 1), max_size=4),
    added=st.sampled_from([(), ("a",)]),
)
def test_each_formula_gives_its_value_and_the_root_is_the_score(
    system, documents, query, grades, added
):
    searcher = Searcher(Index.build(enumerate(documents), PLAIN), System.parse(system))
    judgments = [Judgment(str(d), grade, d % 2) for d, grade in grades.items()]
    ranking = searcher.search(query, judgments, edits=Edits(added))
    for id, score in ranking:
        tree, close = ranking.explain(id), pytest.approx(score, rel=1e-5, abs=1e-5)
        assert tree.value == close
        assert sum(part for _, part in tree.shares()) == close
        for node in tree.walk():
            if node.formula:
                assert by_hand(node) == pytest.approx(node.value, rel=1e-5, abs=1e-6), node


def test_the_vector_model_shows_tf_idf_weights_and_norms(river):
    tree = Searcher(river, "vsm").search("bank").explain("d1")
    [(bank, _)] = tree.shares()
    in_document, in_query = bank.children
    expected = {"w_d": 0.184, "tf": 0.5, "f": 1, "f_max": 2, "idf": 0.368, "N": 7, "n": 3}
    assert figures(in_document) == expected
    assert figures(in_query).items() >= {"w_q": 0.368, "tf": 1, "idf": 0.368}.items()
    assert figures(tree).items() >= {"norm_d": 0.305, "norm_q": 0.368}.items()


@pytest.mark.parametrize(
    ("judgments", "expected"),
    [
        ({}, {"V": 0, "v": 0, "p": 0.5, "u": 0.429, "c": 0.125}),
        ({"d4": 0}, {"V": 0, "v": 0, "p": 0.5, "u": 0.429, "c": 0.125}),
        ({"d1": 1, "d5": 1}, {"V": 2, "v": 1, "p": 0.5, "u": 0.417, "c": 0.146}),
    ],
)
def test_the_probabilistic_model_shows_its_estimates(river, judgments, expected):
    tree = Searcher(river, "bim").search("bank", judgments).explain("d1")
    assert figures(tree) == {"N": 7, "n": 3} | expected


def test_the_gvsm_shows_which_query_term_reached_which_term(river):
    tree = Searcher(river, "gvsm").search("loan boat").explain("d1")
    links = {
        (link.term, term.term): figures(link)["G"]
        for term, _ in tree.shares()
        for link in term.children[1].children
    }
    assert links == {("loan", "bank"): 0.392, ("boat", "river"): 0.747}


@pytest.mark.parametrize("system", ["vsm rocchio", "gvsm rocchio"])
def test_a_moved_weight_shows_its_three_parts(river, system):
    judgments = {"d1": 1, "d5": 1, "d2": 0, "d3": 0}
    tree = Searcher(river, System.parse(system)).search("bank", judgments).explain("d3")
    [weight] = {node for node in tree.walk() if node.query_term == river.terms.find(["bank"])[0]}
    assert figures(weight) == {"w_q": 1.111, "q_0": 1, "D_r": 0.226, "D_n": 0.115}


@pytest.mark.parametrize("system", SYSTEMS)
def test_changes_add_up_to_the_change_of_score(river, system):
    searcher = Searcher(river, System.parse(system))
    before, after = searcher.search("bank"), searcher.search("bank", {"d5": 1, "d3": 0})
    total = sum(change.difference for change in movement.changes(before, after, "d1"))
    assert total == pytest.approx(dict(after)["d1"] - dict(before)["d1"], abs=1e-5)


@pytest.mark.parametrize("method", ["rocchio", "rm3", "rsj"])
def test_a_change_of_the_querys_length_is_not_laid_on_its_terms(river, method):
    searcher = Searcher(river, "bm25", method)
    before, after = (searcher.search("bank loan", judged) for judged in ({}, {"d4": 1}))
    *terms, length = movement.changes(before, after, "d3")
    gained = {change.term: change.difference > 0 for change in terms}
    assert (gained["bank"], length.term, length.after) == (False, "", 0)
    assert sum(change.before for change in terms) == pytest.approx(
        dict(before)["d3"] * movement.stretch(before, after)
    )


def test_a_term_of_the_relevant_document_gains_though_the_query_shrinks(river):
    searcher = Searcher(river, "bm25", "rm3")
    before, after = (searcher.search("bank loan", judged) for judged in ({}, {"d2": 1}))
    assert dict(after)["d3"] < dict(before)["d3"]
    changes = {each.term: each.difference for each in movement.changes(before, after, "d3")}
    assert changes["bank"] > 0 > changes["loan"]


@pytest.mark.parametrize(
    ("system", "bank"),
    [
        ("vsm rocchio", {"d1": True, "d2": False, "d3": False}),
        ("vsm ide-dec-hi", {"d1": True, "d2": False}),
        ("bm25 rm3", {"d1": True}),
    ],
)
def test_a_change_names_only_the_documents_that_the_method_read(river, system, bank):
    searcher = Searcher(river, System.parse(system))
    after = searcher.search("bank", {"d1": 1, "d5": 1, "d2": 0, "d3": 0})
    changes = movement.changes(searcher.search("bank"), after, "d1")
    assert {change.term: change.sources for change in changes}["bank"] == bank


def test_every_view_of_g_agrees_with_the_rows_that_rank(river, monkeypatch):
    monkeypatch.setattr(g, "CELLS_AT_ONCE", 10)
    correlations, every = Searcher(river, "gvsm").model.correlations, np.arange(len(river.terms))
    rows = np.array([correlations.times(river.count(term)) for term in river.terms])
    stripes = [stripe.toarray() for stripe in g.stripes(g.factor(correlations))]
    assert len(stripes) == 3
    assert np.vstack(stripes) == pytest.approx(rows, abs=1e-6)
    assert g.block(correlations, every[::-1], every[1:3]) == pytest.approx(rows[::-1, 1:3])
    closest = g.closest(correlations, river.count("bank"), 5)
    assert river.terms.take(closest.terms) == ["river", "loan"]
