"""Paired, two-sided tests of systems against a baseline, over topics."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from experiments.evaluation.results import Evaluation, paired_values
from search.errors import Refusal

TIE = 1e-9  # smaller differences are rounding
_SIGNS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Comparison:
    """One system against the baseline. None stands for a figure that the data leave undefined."""

    difference: float  # of the means
    interval: tuple[float, float] | None  # Student's, for the difference; not corrected
    effect_size: float | None  # the mean difference over its standard deviation (Cohen's dz)
    p_t: float
    p_t_holm: float
    p_randomisation: float
    p_randomisation_holm: float
    wins: int
    ties: int
    losses: int
    differences: dict[str, float]  # by topic


def compare(
    evaluations: Mapping[str, Evaluation],
    baseline: str,
    measure: str = "AP",
    *,
    confidence: float = 0.95,
    permutations: int | None = None,
    seed: int = 0,
) -> dict[str, Comparison]:
    """Every other system against the baseline. Holm's family is those systems, on this measure."""
    if baseline not in evaluations:
        raise Refusal(f"The baseline “{baseline}” is not one of: {', '.join(evaluations)}.")
    ordered = {baseline: evaluations[baseline], **evaluations}
    values = paired_values(ordered, measure)
    differences = values[1:] - values[0]
    differences[np.abs(differences) < TIE] = 0
    p_t = [t_test(row) for row in differences]
    # Holm multiplies the smallest p by the number of comparisons, so more of them need more flips.
    permutations = permutations or min(max(1000 * len(differences), 10_000), 100_000)
    p_random = randomisation_tests(differences, permutations, seed)
    p_t_holm, p_random_holm = holm(p_t), holm(p_random)
    return {
        name: Comparison(
            difference=float(row.mean()),
            interval=confidence_interval(row, confidence),
            effect_size=effect_size(row),
            p_t=p_t[at],
            p_t_holm=p_t_holm[at],
            p_randomisation=p_random[at],
            p_randomisation_holm=p_random_holm[at],
            wins=int((row > 0).sum()),
            ties=int((row == 0).sum()),
            losses=int((row < 0).sum()),
            differences=dict(zip(evaluations[baseline].topics, row.tolist(), strict=True)),
        )
        for at, (name, row) in enumerate(zip(list(ordered)[1:], differences, strict=True))
    }


def effect_size(differences: np.ndarray) -> float | None:
    if not differences.any():
        return 0.0
    if np.ptp(differences) < TIE:
        return None
    return float(differences.mean() / differences.std(ddof=1))


def t_test(differences: np.ndarray) -> float:
    """The p-value of the paired t-test; 1 for a single pair, which is no evidence."""
    from scipy.special import stdtr

    if (count := len(differences)) < 2:
        return 1.0
    effect = effect_size(differences)
    t = math.inf if effect is None else abs(effect) * math.sqrt(count)
    return float(2 * stdtr(count - 1, -t))


def confidence_interval(values: np.ndarray, confidence: float = 0.95) -> tuple[float, float] | None:
    """Student's interval for the mean."""
    from scipy.special import stdtrit

    if not 0 < confidence < 1:
        raise Refusal(f"The confidence must be between 0 and 1, not {confidence}.")
    if (count := len(values)) < 2:
        return None
    margin = stdtrit(count - 1, (1 + confidence) / 2) * values.std(ddof=1) / math.sqrt(count)
    return float(values.mean() - margin), float(values.mean() + margin)


def randomisation_tests(
    differences: np.ndarray, permutations: int = 10_000, seed: int = 0
) -> list[float]:
    """For each row, the share of sign flips whose mean is as far from 0.

    It is exact where few topics differ. The other rows share their flips.
    """
    differences = np.sort(differences)  # the order of topics must not matter
    topics, random = differences.shape[1], np.random.default_rng(seed)
    extreme, step = np.zeros(len(differences)), max(1, _SIGNS_AT_ONCE // max(differences.shape))
    for done in range(0, permutations, step):
        flips = random.integers(2, size=(min(step, permutations - done), topics), dtype=bool)
        extreme += _as_extreme(flips, differences)
    p_values = (extreme + 1) / (permutations + 1)  # the observed signs count as one draw
    for at, row in enumerate(differences):
        if 2 ** (count := int(np.count_nonzero(row))) <= permutations:
            every = np.arange(2**count)[:, None] >> np.arange(count) & 1
            p_values[at] = _as_extreme(every, row[row != 0]) / 2**count
    return list(p_values.tolist())


def _as_extreme(flips: np.ndarray, differences: np.ndarray) -> np.ndarray:
    total = differences.sum(axis=-1)
    return (np.abs(total - 2 * (flips @ differences.T)) >= np.abs(total) - TIE).sum(axis=0)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()
