import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols

from experiments.evaluation.contrasts import Observation, adjusted_test, rank_test
from experiments.evaluation.counterbalancing import sequences


def simulated(conditions=2, topics=4, within=True, people=24, effect=1.0, missing=0.0, seed=0):
    random, rows = np.random.default_rng(seed), sequences(conditions, topics, within)
    ease, skill = random.normal(0, 4, topics), random.normal(0, 1, people)
    return [
        Observation(
            who,
            f"c{condition}",
            f"t{topic}",
            place,
            skill[who] + ease[topic] + 0.3 * place + effect * condition + random.normal(0, 1.5),
        )
        for who in range(people)
        for place, (condition, topic) in enumerate(rows[who % len(rows)], 1)
        if random.random() >= missing
    ]


def assert_same(contrast, fit, name):
    term = f"C(condition)[T.{name}]"
    assert contrast.difference == pytest.approx(fit.params[term])
    assert contrast.p == pytest.approx(fit.pvalues[term])
    assert contrast.interval == pytest.approx(tuple(fit.conf_int().loc[term]))
    assert contrast.degrees_of_freedom == fit.df_resid


@pytest.mark.parametrize(
    "design", [{}, {"people": 13, "missing": 0.2}, {"conditions": 3, "topics": 6, "missing": 0.1}]
)
def test_within_subjects_matches_statsmodels(design):
    data = simulated(**design)
    formula = "value ~ C(condition) + C(participant) + C(topic) + C(position)"
    fit, contrasts = ols(formula, pd.DataFrame(data)).fit(), adjusted_test(data, "c0", True)
    assert len(contrasts) == design.get("conditions", 2) - 1
    for name, contrast in contrasts.items():
        assert_same(contrast, fit, name)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_between_subjects_compares_adjusted_means_of_participants(missing):
    data = simulated(conditions=3, within=False, missing=missing)
    frame = pd.DataFrame(data)
    first = ols("value ~ C(participant) + C(topic) + C(position)", frame).fit()
    frame["value"] -= first.predict(frame.assign(participant=0))
    means = frame.groupby(["participant", "condition"], as_index=False)["value"].mean()
    fit, contrasts = ols("value ~ C(condition)", means).fit(), adjusted_test(data, "c0", False)
    for name in ("c1", "c2"):
        assert_same(contrasts[name], fit, name)
    assert contrasts["c1"].effect_size == pytest.approx(contrasts["c1"].difference / fit.scale**0.5)


def test_adjusting_keeps_the_error_rate_and_gains_power_over_a_paired_test():
    def rejections(effect):
        adjusted = paired = 0
        for seed in range(200):
            data = simulated(effect=effect, seed=seed)
            sums = np.zeros((2, 24))
            for each in data:
                sums[int(each.condition[1]), each.participant] += each.value
            adjusted += adjusted_test(data, "c0", True)["c1"].p < 0.05
            paired += stats.ttest_rel(*sums).pvalue < 0.05
        return adjusted / 200, paired / 200

    assert rejections(0)[0] < 0.1
    adjusted, paired = rejections(1)
    assert adjusted > 2 * paired


def test_a_condition_that_is_confounded_or_has_too_little_data_is_not_tested():
    one_sequence = [each for each in simulated() if each.participant % 8 == 0]
    for data in (one_sequence, simulated(people=1), [], simulated(1, 2)):
        assert adjusted_test(data, "c0", True) == {}


def likert(values, condition, first=0):
    return [Observation(who, condition, "t", 1, value) for who, value in enumerate(values, first)]


def test_rank_tests_on_data_small_enough_to_work_out():
    base, other = [1, 2, 3, 4, 2, 1], [2, 4, 6, 0, 7, 1]  # differences 1, 2, 3, -4, 5 and a tie
    paired = rank_test(likert(base, "a") + likert(other, "b"), "a", True)["b"]
    assert (paired.statistic, paired.p) == pytest.approx((11, 14 / 32))
    assert (paired.effect_size, paired.difference) == pytest.approx((7 / 15, 1.5))

    apart = rank_test(likert([1, 2, 3, 4], "a") + likert([5, 6, 7, 9], "b", 4), "a", False)["b"]
    assert (apart.statistic, apart.p, apart.effect_size) == pytest.approx((16, 2 / 70, 1))
    assert (apart.difference, apart.interval) == (4, (1, 8))


@pytest.mark.parametrize("size", [2, 9, 40])
def test_the_hodges_lehmann_difference_is_the_median_over_all_pairs(size):
    base, other = np.random.default_rng(size).integers(2, 15, (2, size)) / 2 + [[0], [0.75]]
    data, moved = likert(base, "a") + likert(other, "b"), other - base
    averages = [(x + y) / 2 for at, x in enumerate(moved) for y in moved[at:]]
    assert rank_test(data, "a", True)["b"].difference == np.median(averages)
    apart = rank_test(data, "a", False)["b"]
    assert apart.difference == np.median(np.subtract.outer(other, base))
    assert apart.effect_size == pytest.approx(2 * apart.statistic / size**2 - 1)


@pytest.mark.parametrize("count", [2, 5, 9])
def test_few_tied_answers_get_the_exact_p_without_scipys_slow_way_to_it(count, monkeypatch):
    gaps = np.random.default_rng(count).choice([-1, 0.5, 1, 2], count)
    expected = stats.wilcoxon(gaps).pvalue
    monkeypatch.delattr(stats, "wilcoxon")
    answers = [Observation(who, "a", "", 1, 0) for who in range(count)]
    answers += [Observation(who, "b", "", 2, gap) for who, gap in enumerate(gaps)]
    assert rank_test(answers, "a", within=True)["b"].p == pytest.approx(expected)
