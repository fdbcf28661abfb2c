import math

import krippendorff
import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from search.agreement import cohen_kappa, krippendorff_alpha, pairwise


def noisy_judges(judges, units=60, seed=0):
    random = np.random.default_rng(seed)
    return (random.integers(0, 4, units) + random.integers(-1, 2, (judges, units))).clip(0, 3)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
@pytest.mark.parametrize("grades", [[0, 1, 2, 3], [0, 1, 3, 3]])
def test_kappa_matches_statsmodels(weights, grades):
    first, second = np.take(grades, noisy_judges(2))
    table = np.zeros((4, 4))
    np.add.at(table, (first, second), 1)
    expected = cohens_kappa(table, wt=weights).kappa
    assert cohen_kappa(first, second, weights) == pytest.approx(expected)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alpha_matches_the_krippendorff_package_with_missing_grades(level):
    grades = noisy_judges(4).astype(float)
    grades[np.random.default_rng(1).random(grades.shape) < 0.4] = np.nan
    units = [[int(grade) for grade in unit if not np.isnan(grade)] for unit in grades.T]
    expected = krippendorff.alpha(grades, level_of_measurement=level)
    assert krippendorff_alpha(units, level) == pytest.approx(expected)


def test_pairs_count_only_what_both_judged():
    units = [{"a": 1, "b": 1}, {"b": 0, "a": 0, "c": 1}, {"a": 1, "b": 0}, {"c": 0}]
    pairs = pairwise(units)
    assert [pair[:3] for pair in pairs] == [("a", "b", 3), ("a", "c", 1), ("b", "c", 1)]
    assert pairs[0][3:] == pytest.approx((2 / 3, 0.4, 0.4))


def test_agreement_is_undefined_without_overlap_or_variety():
    assert math.isnan(cohen_kappa([], []))
    assert math.isnan(cohen_kappa([1, 1], [1, 1]))
    assert math.isnan(krippendorff_alpha([[0], [1]]))
    assert math.isnan(krippendorff_alpha([[1, 1]]))
