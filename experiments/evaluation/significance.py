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
    permutations: int = 10_000,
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
    p_random = [randomisation_test(row, permutations, seed) for row in differences]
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


def randomisation_test(differences: np.ndarray, permutations: int = 10_000, seed: int = 0) -> float:
    """The share of sign flips whose mean is as far from 0; exact when there are few enough."""
    differences = np.sort(differences[differences != 0])  # the order of topics must not matter
    count, total = len(differences), differences.sum()

    def as_extreme(flips: np.ndarray) -> int:
        return int((np.abs(total - 2 * (flips @ differences)) >= abs(total) - TIE).sum())

    if 2**count <= permutations:
        return as_extreme(np.arange(2**count)[:, None] >> np.arange(count) & 1) / 2**count
    random = np.random.default_rng(seed)
    step = max(1, _SIGNS_AT_ONCE // count)
    extreme = sum(
        as_extreme(random.integers(2, size=(min(step, permutations - done), count), dtype=bool))
        for done in range(0, permutations, step)
    )
    return (extreme + 1) / (permutations + 1)  # the observed signs count as one draw


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()
