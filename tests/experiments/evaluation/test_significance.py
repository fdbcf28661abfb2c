import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from experiments.evaluation import Evaluation, compare
from experiments.evaluation.significance import randomisation_tests
from search.errors import Refusal


def test_agrees_with_scipy_and_statsmodels(scored):
    values = np.random.default_rng(1).random((4, 12)) + np.array([[0], [0.4], [0], [0.2]])
    results = compare(dict(zip("wxyz", map(scored, values), strict=True)), "w")
    assert list(results) == ["x", "y", "z"]
    for ours, row in zip(results.values(), values[1:], strict=True):
        t = stats.ttest_rel(row, values[0])
        exact = stats.permutation_test((row - values[0],), np.mean, permutation_type="samples")
        assert ours.p_t == pytest.approx(t.pvalue)
        assert ours.interval == pytest.approx(tuple(t.confidence_interval()))
        assert ours.effect_size == pytest.approx(t.statistic / np.sqrt(12))
        assert ours.p_randomisation == pytest.approx(exact.pvalue)
    for test in ("p_t", "p_randomisation"):
        raw = [getattr(each, test) for each in results.values()]
        corrected = [getattr(each, f"{test}_holm") for each in results.values()]
        assert corrected == pytest.approx(multipletests(raw, method="holm")[1])


def test_sampled_randomisation_is_near_the_exact_one_and_repeats():
    differences = np.random.default_rng(2).normal(0.3, 1, (3, 16))
    sampled = randomisation_tests(differences)
    assert sampled == pytest.approx(randomisation_tests(differences, 2**16), abs=0.015)
    assert sampled == randomisation_tests(differences[:, ::-1])
    assert randomisation_tests(np.ones((1, 300))) == [1 / 10_001]


def test_a_clear_difference_is_significant_however_many_systems_are_compared(scored):
    systems = {"old": scored([0.1] * 30)} | dict.fromkeys(map(str, range(500)), scored([0.9] * 30))
    assert compare(systems, "old")["0"].p_randomisation_holm < 0.01


def test_topics_are_paired_by_id(scored):
    backwards = Evaluation(("3", "2", "1", "0"), {"AP": np.array([0.9, 0.8, 0.2 + 1e-12, 0])})
    result = compare({"new": backwards, "old": scored([0.1, 0.2, 0.3, 0.4])}, "old")["new"]
    assert (result.wins, result.ties, result.losses) == (2, 1, 1)
    assert result.differences == pytest.approx({"0": -0.1, "1": 0, "2": 0.5, "3": 0.5})


def test_degenerate_samples_give_no_nan(scored):
    def against(old, new):
        return compare({"old": scored(old), "new": scored(new)}, "old")["new"]

    same = against([0.1, 0.2], [0.1, 0.2])
    assert (same.p_t, same.p_randomisation, same.effect_size, same.interval) == (1, 1, 0, (0, 0))
    single = against([0.1], [0.5])
    assert (single.p_t, single.effect_size, single.interval) == (1, None, None)
    shifted = against([0.1, 0.2], [0.2, 0.3])
    assert (shifted.p_t, shifted.p_randomisation, shifted.effect_size) == (0, 0.5, None)
    assert compare({"alone": scored([0.1])}, "alone") == {}


def test_different_topics_are_refused(scored):
    with pytest.raises(Refusal, match=r"different topics \(2\)"):
        compare({"old": scored([0, 1]), "new": scored([0, 1, 1])}, "old")
