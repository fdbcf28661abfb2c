"""How far judges agree, beyond what chance would give.

A *unit* is a thing that was judged, and its grades are whole numbers. A coefficient is NaN
where it is undefined: with nothing judged twice, or with only one grade ever given.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Weights = Literal["linear", "quadratic"] | None
Level = Literal["nominal", "ordinal", "interval"]
Table = NDArray[np.float64]


class Pair(NamedTuple):
    first: Any
    second: Any
    overlap: int  # units that both judged
    agreement: float  # the share of those with the same grade
    kappa: float
    weighted_kappa: float  # linear


def cohen_kappa(first: Sequence[int], second: Sequence[int], weights: Weights = None) -> float:
    """Two judges' grades of the same units. Weights go by the distance between the grades."""
    grades, codes = np.unique([first, second], return_inverse=True)
    observed = np.zeros((len(grades), len(grades)))
    np.add.at(observed, tuple(codes.reshape(2, -1)), 1)
    distance = np.abs(np.subtract.outer(grades, grades))
    cost = distance != 0 if weights is None else distance ** (1 if weights == "linear" else 2)
    expected = np.outer(observed.sum(1), observed.sum(0)) / max(len(first), 1)
    return _beyond_chance(observed, expected, cost)


def krippendorff_alpha(units: Iterable[Sequence[int]], level: Level = "nominal") -> float:
    """Each unit's grades, from any number of judges. A unit with one grade says nothing."""
    pairable = Counter(tuple(unit) for unit in units if len(unit) > 1)  # few are distinct
    grades = sorted({grade for unit in pairable for grade in unit})
    if len(grades) < 2:
        return float("nan")
    counts = np.array([[tally[g] for g in grades] for tally in map(Counter, pairable)], float)
    times = np.array(list(pairable.values()))
    shares = counts * (times / (counts.sum(1) - 1))[:, None]
    # The diagonal of these coincidences is too large, but it costs nothing at any level.
    observed, totals = shares.T @ counts, times @ counts
    places = np.cumsum(totals) - totals / 2 if level == "ordinal" else np.array(grades)
    distance = np.subtract.outer(places, places)
    cost = distance != 0 if level == "nominal" else distance**2
    return _beyond_chance(observed, np.outer(totals, totals) / (totals.sum() - 1), cost)


def pairwise(units: Iterable[Mapping[Any, int]]) -> list[Pair]:
    """Cohen's kappa for each two judges who overlap, from each unit's {judge: grade}."""
    shared: dict[tuple[Hashable, Hashable], list[tuple[int, int]]] = defaultdict(list)
    for unit in units:
        for (first, one), (second, other) in combinations(sorted(unit.items()), 2):
            shared[first, second].append((one, other))
    pairs = []
    for (first, second), grades in sorted(shared.items()):
        ones, others = zip(*grades, strict=True)
        same = sum(one == other for one, other in grades) / len(grades)
        kappas = cohen_kappa(ones, others), cohen_kappa(ones, others, "linear")
        pairs.append(Pair(first, second, len(grades), same, *kappas))
    return pairs


def _beyond_chance(observed: Table, expected: Table, cost: NDArray[Any]) -> float:
    by_chance = (expected * cost).sum()
    return float(1 - (observed * cost).sum() / by_chance) if by_chance else float("nan")
