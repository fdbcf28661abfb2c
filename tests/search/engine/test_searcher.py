import numpy as np
import pytest

from search.engine import Analyzer, Edits, Index, Judgment, Notice, Searcher, System
from search.errors import Refusal

TEXTS = ["rivers bank rivers", "river bank flood", "bank loan", "loan rate", "flood boat", "of the"]


@pytest.fixture(scope="module")
def index():
    return Index.build((f"d{number}", text) for number, text in enumerate(TEXTS, 1))


def test_a_saved_index_ranks_the_same(index, tmp_path):
    index.save(tmp_path / "index")
    opened = Index.open(tmp_path / "index")
    assert list(Searcher(opened, "gvsm").search("loans")) == list(
        Searcher(index, "gvsm").search("loans")
    )
    with pytest.raises(Refusal, match="not an empty folder"):
        index.save(tmp_path)


def test_a_repeated_id_is_refused():
    with pytest.raises(Refusal, match="“a” is used twice"):
        Index.build([("a", "x"), ("a", "y")])


def test_queries_without_terms_say_why(index):
    search = Searcher(index).search
    assert search(" {} ").notices == [Notice.EMPTY]
    assert search("of the").notices == [Notice.STOPWORDS]
    assert search("bank's zebras").ignored == ["zebras"]
    with pytest.raises(Refusal, match="characters at most"):
        search("x" * 100_000)


def test_the_query_is_shown_in_the_commonest_words(index):
    assert Searcher(index).search("river").words == {"river": "rivers"}


def test_edits_strike_terms_and_add_them_at_the_mean_weight(index):
    searcher = Searcher(index, "vsm")
    weights = searcher.search("bank flood").query
    edited = searcher.search("bank flood", edits=Edits(added=["Loans"], removed=["bank"])).query
    assert edited == pytest.approx({"flood": weights["flood"], "loan": sum(weights.values()) / 2})


def test_terms_caps_the_new_terms_and_the_rest_are_suggested(index):
    ranking = Searcher(index, "vsm", terms=1).search("bank", {"d1": 1, "d2": 1})
    assert set(ranking.query) == {"bank", "river"}
    assert list(ranking.suggestions()) == ["flood"]
    assert set(Searcher(index, "bim", terms=1).search("bank", {"d1": 1}).query) == {"bank", "river"}


def test_an_emptied_query_falls_back_to_the_typed_one(index):
    ranking = Searcher(index, "vsm", "ide").search("bank", {"d1": 0, "d2": 0, "d3": 0})
    assert (list(ranking.query), ranking.notices) == (["bank"], [Notice.EMPTIED])


def test_chain_applies_each_round_to_the_query_before(index):
    searcher = Searcher(index, "vsm", "ide", chain=True, idf="none")
    ranking = searcher.search("bank", [Judgment("d3", 1, 1), Judgment("d4", 1, 2)])
    half = 0.5**0.5
    first = np.array([1 + half, half]) / np.hypot(1 + half, half)
    assert ranking.query == pytest.approx({"bank": first[0], "loan": first[1] + half, "rate": half})


def test_pseudo_feedback_is_feedback_on_the_top(index):
    top = Searcher(index, "vsm").search("bank", top=2).ids
    assert list(Searcher(index, "vsm", pseudo=2).search("bank")) == list(
        Searcher(index, "vsm").search("bank", dict.fromkeys(top, 1))
    )


def test_threshold_keeps_scores_above_it(index):
    whole = Searcher(index, "vsm").search("bank")
    assert Searcher(index, "vsm", threshold=whole.scores[1]).search("bank").ids == whole.ids[:1]


def test_feedback_from_cyrillic_and_from_stop_words():
    documents = [("a", "поиск документов"), ("b", "и в на"), ("c", "поиск пути")]
    searcher = Searcher(Index.build(documents, Analyzer("ru")))
    assert "документ" in searcher.search("поиск", {"a": 1}).query
    assert list(searcher.search("поиск", {"b": 1})) == list(searcher.search("поиск"))


def test_a_system_survives_printing_and_storing():
    system = System.parse("gvsm ide beta=0,5 chain=yes tf=RAW")
    assert str(system) == "gvsm ide tf=raw beta=0.5 chain=true"
    assert System.parse(str(system)) == System(**system.as_dict()) == system


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lsi", "Unknown model"),
        ("bim rocchio", "bim has no feedback method “rocchio”"),
        ("bm25 rm3 b=2", "b must be a number from 0 to 1"),
        ("bm25 rm3 k1=nan", "k1 must be"),
        ("bm25 rm3 terms=1.5", "whole number"),
        ("vsm none beta=1", "no parameter “beta”"),
    ],
)
def test_bad_systems_are_refused_by_name(text, cause):
    with pytest.raises(Refusal, match=cause):
        System.parse(text)


def test_ids_and_terms_may_be_given_as_people_hold_them():
    texts = {1: "river bank", 2: "bank loan", 12: "bank money", 3: "money"}
    search = Searcher(Index.build(texts), "vsm").search
    assert search("bank", exclude="12").ids == search("bank", exclude=np.array([12])).ids
    assert set(search("bank", exclude="12").ids) == {"1", "2"}
    assert "3" in search("river", edits=Edits(added="money")).ids
    assert list(search("bank", [(12, 1)])) == list(search("bank", {"12": 1}))
    assert search("money").explain(3).value == pytest.approx(1)
    for wrong in ({"judgments": ["12"]}, {"top": 2.0}, {"top": None}):
        with pytest.raises(Refusal):
            search("bank", **wrong)
