from collections import defaultdict

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.evaluation import PRECISION_RECALL, evaluate, parse_measure, parse_measures
from search.errors import Refusal

NAMES = [
    *["AP", "AP@5", "P@1", "P@7", "R@5", "Rprec", "RR", "RR@3", "nDCG", "nDCG@4", "Bpref"],
    *["Judged@5", "Judged@100", "AP(rel=2)", "P(rel=2)@5", "Bpref(rel=2)", *PRECISION_RECALL],
]
documents = st.sampled_from([f"d{number}" for number in range(25)])
topics = st.sampled_from("abcd")
# The oracle crashes on a topic whose grades are all negative.
grades = st.dictionaries(documents, st.integers(-2, 3)).map(lambda each: each | {"other": 0})
qrels = st.dictionaries(topics, grades).map(lambda each: {"a": {"d1": 1}} | each)
rankings = st.lists(documents, min_size=1, unique=True)


def oracle(name, qrels, run):
    metrics = ir_measures.iter_calc([ir_measures.parse_measure(name)], qrels, run)
    return pytest.approx({metric.query_id: metric.value for metric in metrics}, abs=1e-9)


@given(qrels, st.dictionaries(topics, rankings), rankings)
def test_every_measure_agrees_with_ir_measures(qrels, others, first):
    run = {
        topic: [(each, -float(rank)) for rank, each in enumerate(ids)]
        for topic, ids in (others | {"a": first}).items()
    }
    ours = evaluate(run, qrels, NAMES)
    for name in NAMES:
        assert ours.per_topic(name) == oracle(name, qrels, {t: dict(r) for t, r in run.items()})


@given(grades, st.dictionaries(documents, st.sampled_from([0.0, 1.0, 2.0]), min_size=1))
def test_bare_scores_break_ties_as_trec_eval_does(grades, scores):
    qrels, run = {"a": grades}, {"a": scores}
    assert evaluate(run, qrels, "AP").per_topic("AP") == oracle("AP", qrels, run)


def test_three_point_average_by_hand():
    # Precision is 1, 2/3 and 3/6 where recall reaches a quarter, a half and three quarters.
    result = evaluate({"a": list("pxqyzr")}, {"a": dict.fromkeys("pqrs", 1)}, "3pt")
    assert result["3pt"] == pytest.approx((1 + 2 / 3 + 1 / 2) / 3)


def test_a_negative_grade_gains_nothing():
    def ndcg(grade):
        return evaluate({"a": ["x", "y"]}, {"a": {"x": grade, "y": 1}}, "nDCG")["nDCG"]

    assert ndcg(-2) == ndcg(0) == pytest.approx(0.63093, abs=1e-5)


def columns(path, *wanted):
    table = defaultdict(dict)
    for line in path.read_text().splitlines():
        topic, key, value = (line.split()[at] for at in wanted)
        table[topic][key] = value
    return table


@pytest.mark.parametrize(
    ("qrels_file", "run_file", "expected_file", "rel"),
    [
        ("qrels.test", "results.test", "out.test.aq", ""),
        ("qrels.test", "results.trunc", "out.test.aqc", ""),
        ("qrels.rel_level", "results.test", "out.test.aql", "(rel=2)"),
    ],
)
def test_agrees_with_trec_evals_own_outputs(shared, qrels_file, run_file, expected_file, rel):
    folder = shared / "formats" / "trec_eval"
    qrels, run = (
        {topic: {key: kind(value) for key, value in row.items()} for topic, row in table.items()}
        for kind, table in [
            (int, columns(folder / qrels_file, 0, 2, 3)),
            (float, columns(folder / run_file, 0, 2, 4)),
        ]
    )
    names = {
        "map": f"AP{rel}",
        "map_cut_100": f"AP{rel}@100",
        "Rprec": f"Rprec{rel}",
        "bpref": f"Bpref{rel}",
        "recip_rank": f"RR{rel}",
        "P_10": f"P{rel}@10",
        "P_1000": f"P{rel}@1000",
        "recall_100": f"R{rel}@100",
        "ndcg": "nDCG",
        "ndcg_cut_10": "nDCG@10",
    }
    result = evaluate(run, qrels, names.values())
    expected = columns(folder / expected_file, 1, 0, 2)
    assert len(expected) > 2
    for theirs, ours in names.items():
        values = result.per_topic(ours) | {"all": result[ours]}
        for topic, row in expected.items():
            assert f"{values[topic]:.4f}" == row[theirs], (topic, theirs)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("map", "AP"),
        ("ndcg@10", "nDCG@10"),
        ("ndcg_cut_10", "nDCG@10"),
        ("ndcg_cut.10", "nDCG@10"),
        ("P_5", "P@5"),
        ("MRR@10", "RR@10"),
        ("iprec_at_recall_0.10", "IPrec@0.1"),
        ("IPrec@1", "IPrec@1.0"),
        ("P(rel=1)@5", "P@5"),
    ],
)
def test_other_spellings(typed, name):
    assert str(parse_measure(typed)) == name


def test_measures_come_as_one_string_or_as_the_values_of_ir_measures():
    assert parse_measures("AP, map P@5") == parse_measures([ir_measures.AP, ir_measures.P @ 5])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("F1", "Unknown measure"),
        ("P", "needs a whole cutoff"),
        ("P@0", "needs a whole cutoff"),
        ("P@2.5", "needs a whole cutoff"),
        ("IPrec@2", "from 0 to 1"),
        ("Rprec@5", "takes no cutoff"),
        ("nDCG(rel=2)", "takes no rel"),
        ("AP(rel=0)", "1 or more"),
        ("", "at least one"),
    ],
)
def test_bad_names_are_refused(name, cause):
    with pytest.raises(Refusal, match=cause):
        parse_measures(name)
