import random
import subprocess
import sys

import pytest

from experiments.evaluation import (
    Outcome,
    SimulatedSearcher,
    Trial,
    evaluate,
    outcomes_of_run,
    simulate,
)
from search.engine import Index, Searcher
from search.errors import Refusal

MEASURES = "AP nDCG@10 P@5 Bpref Judged@10 3pt"
TOPICS = {str(number): f"w{5 * number} w{5 * number + 1}" for number in range(6)}
QRELS = {
    topic: {f"d{n}": n // 6 % 3 for n in range(int(topic), 120, 6)} | {"lost": 1}
    for topic in TOPICS
}
NOISY = SimulatedSearcher(judge=4, rounds=2, miss=0.3, false_relevant=0.2, seed=7)


@pytest.fixture(scope="module")
def index():
    draw = random.Random(0)
    texts = (
        [5 * (n % 6) + draw.randrange(5) for _ in range(3)] + draw.choices(range(30), k=5)
        for n in range(120)
    )
    return Index.build((f"d{n}", " ".join(f"w{w}" for w in text)) for n, text in enumerate(texts))


@pytest.fixture(scope="module")
def searcher(index):
    return Searcher(index, "bm25", "rocchio")


def packed(outcomes):
    return {topic: outcome.to_bytes() for topic, outcome in outcomes.items()}


@pytest.mark.parametrize("feedback", ["rocchio", "blend"])
def test_equals_a_person_working_through_the_search_page(index, feedback):
    searcher = Searcher(index, "bm25", feedback)
    judged, run = {topic: {} for topic in TOPICS}, {}
    for topic, query in TOPICS.items():
        seen = judged[topic]
        for _ in range(2):
            page = searcher.search(query, seen, exclude=seen, top=4).ids
            seen |= {id: NOISY.assessor().grade(topic, id, QRELS[topic].get(id, 0)) for id in page}
        run[topic] = searcher.search(query, seen, top=1000)
    outcomes = simulate(searcher, TOPICS, QRELS, NOISY)
    for protocol in ("residual", "frozen", "whole"):
        by_hand = evaluate(
            run, QRELS, MEASURES, **{} if protocol == "whole" else {protocol: judged}
        )
        assert Trial({"x": outcomes}, protocol).evaluate(MEASURES)["x"].means == pytest.approx(
            by_hand.means
        )


def test_the_seed_alone_decides_however_topics_are_split(searcher):
    whole = packed(simulate(searcher, TOPICS, QRELS, NOISY))
    for topic, query in reversed(TOPICS.items()):
        assert packed(simulate(searcher, {topic: query}, QRELS, NOISY)) == {topic: whole[topic]}
    reseeded = SimulatedSearcher(**vars(NOISY) | {"seed": 8})
    assert packed(simulate(searcher, TOPICS, QRELS, reseeded)) != whole


def test_stored_outcomes_and_exported_runs_measure_the_same(index, searcher):
    systems = {
        "rocchio": simulate(searcher, TOPICS, QRELS, NOISY),
        "bim": simulate(Searcher(index, "bim"), TOPICS, QRELS, NOISY),
    }
    stored = {
        name: {topic: Outcome.from_bytes(data) for topic, data in packed(outcomes).items()}
        for name, outcomes in systems.items()
    }
    trial = Trial(stored)
    for name, result in Trial(systems).evaluate(MEASURES).items():
        assert trial.evaluate(MEASURES)[name] == result
        run, residual = trial.run(name, index.ids), trial.residual(index.ids)
        assert evaluate(run, QRELS, MEASURES, residual=residual).means == pytest.approx(
            result.means
        )


def test_a_common_residual_still_reaches_the_depth(index):
    systems = {
        model: simulate(Searcher(index, model), TOPICS, QRELS, NOISY, depth=10, systems=2)
        for model in ("bm25", "bim")
    }
    trial = Trial(systems, depth=10)
    assert {len(trial.ranking(name, topic)) for name in systems for topic in TOPICS} == {10}


def test_another_tools_run_stands_beside_simulated_ones(index, searcher):
    run = {"0": ["elsewhere", "lost", "d6", "d114", "d102"]}
    uploaded = outcomes_of_run(run, QRELS, index.ids)
    trial = Trial({"ours": simulate(searcher, TOPICS, QRELS, NOISY), "theirs": uploaded})
    expected = evaluate(run, QRELS, MEASURES, residual=trial.residual(index.ids))
    assert trial.evaluate(MEASURES)["theirs"].means == pytest.approx(expected.means)
    assert expected["AP"] > 0


def test_a_searcher_who_stops_gets_one_last_ranking(searcher):
    person = SimulatedSearcher(judge=3, rounds=30, target=4)
    for outcome in simulate(searcher, TOPICS, QRELS, person).values():
        grades = [grade for each in outcome.rounds for grade in each.grades]
        assert (sum(grade >= 1 for grade in grades), grades[-1] >= 1) == (4, True)
        assert len(outcome.rounds[-1].judged) == 0
        assert len(outcome.fed_back) == len(grades)


def test_a_query_that_finds_nothing_scores_zero_and_an_unjudged_one_is_skipped(searcher):
    outcomes = simulate(searcher, {"0": "zzz", "new": "w1"}, QRELS)
    [result] = Trial({"x": outcomes}).evaluate("AP").values()
    assert (result["AP"], result.topics, result.unanswered) == (0, ("0",), ("0",))
    with pytest.raises(Refusal, match="no topic in common"):
        simulate(searcher, {"new": "w1"}, QRELS)


def test_measuring_loads_no_heavy_library():
    code = "import sys, experiments.evaluation; print({'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_whole_numbers_serve_as_ids_in_qrels():
    searcher = Searcher(Index.build(enumerate(["river bank", "bank", "river"])))
    outcomes = simulate(searcher, {"t": "bank"}, {"t": {0: 1, 1: 1}}, SimulatedSearcher(judge=1))
    assert outcomes["t"].rounds[0].grades.tolist() == [1]
    [of_run] = outcomes_of_run({"t": [1]}, {"t": {1: 1}}, searcher.index.ids).values()
    assert of_run.true_grades(of_run.rounds[0].ranking).tolist() == [1]
