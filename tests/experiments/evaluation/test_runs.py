import pytest

from experiments.evaluation import evaluate
from search.errors import Refusal

QRELS = {"1": {"a": 1, "b": 1, "c": 0}, "2": {"a": 1}}


def test_a_topic_without_results_scores_zero_and_one_sided_topics_are_listed():
    result = evaluate({"1": [("a", 2.0), ("b", 1.0)], "9": [("a", 1.0)]}, QRELS, ["AP"])
    assert result == {"AP": 0.5}
    assert result.notices() == [
        "Topics with no results, scored 0 (1): 2.",
        "Topics with no judgments, left out (1): 9.",
    ]


def test_a_run_that_finds_nothing_scores_zero():
    assert set(evaluate({"1": []}, QRELS, "AP Bpref Judged@5 nDCG 3pt RR").values()) == {0}


def test_no_overlap_shows_ids_from_each_side():
    with pytest.raises(Refusal, match=r"run: 'Q1'.*qrels: '1', '2'"):
        evaluate({"Q1": ["a"]}, QRELS)
    with pytest.raises(Refusal, match="judged documents: 'Q1'"):
        evaluate({"1": ["a"]}, QRELS, residual={"Q1": ["a"]})


def test_a_repeated_document_is_refused():
    with pytest.raises(Refusal, match="more than once for topic 1"):
        evaluate({"1": ["a", "a"]}, QRELS)


def test_judged_documents_leave_both_run_and_qrels():
    run = {"1": ["a", "c", "x", "b"], "2": ["a"]}
    result = evaluate(run, QRELS, "AP", residual={"1": {"a": 1, "c": 0}, "2": {"a": 1}})
    assert result == {"AP": 0.5}
    assert (result.topics, result.exhausted) == (("1",), ("2",))


def test_an_empty_residual_is_refused():
    with pytest.raises(Refusal, match="nothing left"):
        evaluate({"1": ["a"]}, QRELS, residual=QRELS)


def test_frozen_documents_keep_the_ranks_at_which_they_were_seen():
    result = evaluate({"1": ["a", "b", "c"]}, QRELS, "AP", frozen={"1": ["c", "a"]})
    assert result.per_topic("AP")["1"] == pytest.approx((1 / 2 + 2 / 3) / 2)


@pytest.mark.parametrize("results", [[3, 2, 1], [(3, 9), (2, 8), (1, 7)], {3: 10, "2": "9", 1: 8}])
@pytest.mark.parametrize("spelt", [int, str])
def test_ids_that_are_numbers_match_their_text(results, spelt):
    qrels = {"1": {spelt(1): 1, spelt(3): 1}}
    assert evaluate({"1": results}, qrels, "AP")["AP"] == pytest.approx((1 + 2 / 3) / 2)
    assert evaluate({"1": results}, qrels, "AP", residual={"1": [3]})["AP"] == 0.5


@pytest.mark.parametrize(
    ("results", "grades", "cause"),
    [
        ("ab", {"a": 1}, "not as one string"),
        ({"a", "b"}, {"a": 1}, "has no order"),
        ({"a": float("nan")}, {"a": 1}, "score that is not a number"),
        (["a"], {"a": None}, "a number for each id"),
        (["a"], ["a"], "as {id: grade}"),
    ],
)
def test_values_of_the_wrong_shape_are_refused(results, grades, cause):
    with pytest.raises(Refusal, match=cause):
        evaluate({"1": results}, {"1": grades})
