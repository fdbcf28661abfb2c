"""Two-sided tests of a user study's conditions against its first one."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from experiments.evaluation.significance import TIE

CONFIDENCE = 0.95
FEW = 13  # up to this many tied differences, SciPy tries every sign too, but takes half a second


class Observation(NamedTuple):
    participant: int
    condition: str
    topic: str
    position: int
    value: float


class Contrast(NamedTuple):
    test: str
    difference: float
    interval: tuple[float, float] | None  # for the difference; not corrected
    effect_size: float | None  # Cohen's d or, for a rank test, the rank-biserial correlation
    p: float
    statistic: float
    degrees_of_freedom: int | None = None


def adjusted_test(
    observations: Sequence[Observation], baseline: str, within: bool
) -> dict[str, Contrast]:
    """Least squares with effects for participant, topic and position.

    Between subjects, a participant's effect would absorb their condition's. So topic and position
    are taken out first, and participants' means are compared. A condition whose effect the data
    cannot separate from the others is left out.
    """
    if not any(each.condition == baseline for each in observations):
        return {}
    participants, conditions, topics, positions, numbers = zip(*observations, strict=True)
    _, first, person = np.unique(participants, return_index=True, return_inverse=True)
    values, condition = np.array(numbers, float), np.array(conditions)
    nuisance = np.hstack([_indicators(topics), _indicators(positions)])
    if not within:
        effects = np.linalg.lstsq(_centred(nuisance, person), values, rcond=1e-10)[0]
        values, condition = _means(values - nuisance @ effects, person), condition[first]
        person, nuisance = np.zeros(len(values), int), np.empty((len(values), 0))

    others = sorted(set(conditions) - {baseline})
    # Centring on each participant gives the same fit as a column for each, in linear time.
    design = _centred(np.hstack([condition[:, None] == np.array(others, str), nuisance]), person)
    inverse = np.linalg.pinv(design, rcond=1e-10)
    centred = _centred(values, person)
    estimates, identity = inverse @ centred, inverse @ design
    freedom = len(values) - (int(person.max()) + 1) - round(np.trace(identity))
    if freedom < 1:
        return {}
    variance = ((centred - design @ estimates) ** 2).sum() / freedom
    spread = _pooled_deviation(values, np.unique(condition, return_inverse=True)[1])
    return {
        name: _t_test(
            estimates[at], math.sqrt(variance * (inverse[at] ** 2).sum()), freedom, spread
        )
        for at, name in enumerate(others)
        if identity[at, at] > 1 - 1e-6
    }


def rank_test(
    observations: Sequence[Observation], baseline: str, within: bool
) -> dict[str, Contrast]:
    """On each participant's mean in a condition. The difference is Hodges and Lehmann's."""
    means = participant_means(observations)
    base, contrasts = means.pop(baseline, {}), {}
    for name, own in means.items():
        if within and (both := sorted(own.keys() & base.keys())):
            contrasts[name] = _signed_rank(np.round([own[who] - base[who] for who in both], 9))
        elif base and not within:
            contrasts[name] = _rank_sum(*(np.round([*each.values()], 9) for each in (own, base)))
    return contrasts


def participant_means(observations: Sequence[Observation]) -> dict[str, dict[int, float]]:
    """By condition, then by participant."""
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in observations:
        values[each.condition][each.participant].append(each.value)
    return {
        name: {who: sum(own) / len(own) for who, own in people.items()}
        for name, people in values.items()
    }


def _indicators(levels: Sequence[Hashable]) -> np.ndarray:
    distinct, codes = np.unique(np.array(levels), return_inverse=True)
    return np.eye(len(distinct))[codes]


def _means(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    totals = np.zeros((group.max() + 1, *values.shape[1:]))
    np.add.at(totals, group, values)
    return (totals.T / np.bincount(group)).T


def _centred(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    return values - _means(values, group)[group]


def _pooled_deviation(values: np.ndarray, group: np.ndarray) -> float:
    return math.sqrt((_centred(values, group) ** 2).sum() / max(len(values) - group.max() - 1, 1))


def _t_test(estimate: float, error: float, freedom: int, spread: float) -> Contrast:
    from scipy.special import stdtr, stdtrit

    estimate = float(estimate) if abs(estimate) > TIE else 0.0
    t = estimate / max(error, TIE / 1000)
    margin = float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * error
    interval, p = (estimate - margin, estimate + margin), float(2 * stdtr(freedom, -abs(t)))
    effect = estimate / spread if spread > TIE else None
    return Contrast("adjusted t", estimate, interval, effect, p, t, freedom)


def _signed_rank(differences: np.ndarray) -> Contrast:
    from scipy import stats

    count, moved = len(differences), differences[differences != 0]
    ranks = stats.rankdata(np.abs(moved))
    if len(moved) > FEW:
        p = float(stats.wilcoxon(moved).pvalue)
    else:
        signs = np.array(list(product((-1, 1), repeat=len(moved))))
        p = float(np.mean(np.abs(signs @ ranks) >= abs(ranks @ np.sign(moved))))
    effect = float(ranks @ np.sign(moved) / ranks.sum()) if len(moved) else 0.0
    values, times = np.unique(differences, return_counts=True)
    pairs = np.triu(np.outer(times, times), 1) + np.diag(times * (times + 1) // 2)
    averages = np.add.outer(values, values) / 2
    shift = _shift(averages, pairs, count * (count + 1) * (2 * count + 1) / 24)
    return Contrast("Wilcoxon signed-rank", *shift, effect, p, float(ranks[moved > 0].sum()))


def _rank_sum(own: np.ndarray, base: np.ndarray) -> Contrast:
    from scipy import stats

    (ones, one_times), (others, other_times) = (
        np.unique(each, return_counts=True) for each in (own, base)
    )
    gaps, pairs = np.subtract.outer(ones, others), np.outer(one_times, other_times)
    shift = _shift(gaps, pairs, len(own) * len(base) * (len(own) + len(base) + 1) / 12)
    result, effect = stats.mannwhitneyu(own, base), float(np.average(np.sign(gaps), weights=pairs))
    p = float(result.pvalue) if gaps.any() else 1.0
    return Contrast("Mann-Whitney", *shift, effect, p, float(result.statistic))


def _shift(
    estimates: np.ndarray, times: np.ndarray, variance: float
) -> tuple[float, tuple[float, float] | None]:
    """The median, and an interval from the normal approximation to the rank statistic.

    Each estimate stands for `times` pairs of answers, which are too many to list one by one.
    """
    from scipy.special import ndtri

    order = np.argsort(estimates, axis=None)
    ordered, reached = estimates.ravel()[order], np.cumsum(times.ravel()[order])

    def ranked(rank: int) -> float:
        return float(ordered[np.searchsorted(reached, rank)])

    total = int(reached[-1])
    cut = math.floor(total / 2 - ndtri((1 + CONFIDENCE) / 2) * math.sqrt(variance) + 0.5)
    interval = (ranked(cut), ranked(total + 1 - cut)) if cut > 0 else None
    return (ranked((total + 1) // 2) + ranked(total // 2 + 1)) / 2, interval
