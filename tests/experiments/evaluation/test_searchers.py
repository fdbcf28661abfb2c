import pytest

from experiments.evaluation import Assessor, SimulatedSearcher
from search.errors import Refusal

DOCUMENTS = [f"d{number}" for number in range(2000)]


def grades(assessor, true_grade, topic="1"):
    return [assessor.grade(topic, document, true_grade) for document in DOCUMENTS]


def test_a_perfect_assessor_gives_the_true_grade():
    assert [Assessor().grade("1", "d", grade) for grade in (3, 1, 0, -1)] == [3, 1, 0, 0]


def test_mistakes_come_at_their_chances():
    assessor = Assessor(miss=0.3, false_relevant=0.1)
    assert grades(assessor, 2).count(0) / 2000 == pytest.approx(0.3, abs=0.03)
    assert grades(assessor, 0).count(1) / 2000 == pytest.approx(0.1, abs=0.02)


def test_mistakes_depend_on_seed_and_topic():
    first = grades(Assessor(0.5, seed=1), 1)
    assert first == grades(Assessor(0.5, seed=1), 1)
    assert first != grades(Assessor(0.5, seed=2), 1)
    assert first != grades(Assessor(0.5, seed=1), 1, topic="2")


@pytest.mark.parametrize(
    ("rule", "expected"),
    [({}, None), ({"patience": 2}, 4), ({"patience": 3}, None), ({"target": 2}, 5)],
)
def test_stopping_rules(rule, expected):
    assert SimulatedSearcher(**rule).stops_after([0, 1, 0, 0, 2, 0]) == expected


@pytest.mark.parametrize(
    "bad", [{"judge": 0}, {"rounds": 101}, {"rounds": 1.5}, {"miss": 30}, {"patience": -1}]
)
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(Refusal, match=f"{next(iter(bad))} must be"):
        SimulatedSearcher(**bad)
