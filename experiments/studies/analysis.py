"""The results table: each measure by condition, and its tests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from experiments.evaluation.contrasts import Contrast, Observation, adjusted_test, rank_test
from experiments.evaluation.significance import holm
from experiments.studies.design import Design


class Summary(NamedTuple):
    size: int
    mean: float | None
    deviation: float | None


@dataclass
class Test:
    condition: str
    contrast: Contrast
    p_holm: float = 1


class Result(NamedTuple):
    name: str
    label: str
    is_primary: bool
    summaries: list[Summary]  # by condition
    tests: list[Test]


def summarise(values: Sequence[float]) -> Summary:
    deviation = float(np.std(values, ddof=1)) if len(values) > 1 else None
    return Summary(len(values), fmean(values) if values else None, deviation)


def describe(values: Sequence[float | str]) -> str:
    """One line on a question's answers."""
    if numbers := [value for value in values if not isinstance(value, str)]:
        _, mean, deviation = summarise(numbers)
        spread = "" if deviation is None else f", SD {deviation:.2f}"
        return f"mean {mean:.2f}{spread}, from {min(numbers):g} to {max(numbers):g}"
    return ", ".join(f"{text}: {count}" for text, count in Counter(values).most_common())


def results(design: Design, observed: dict[str, list[Observation]]) -> list[Result]:
    """The primary measure first. It is one family for Holm's correction, and the rest another."""
    conditions = [condition.name for condition in design.conditions]
    likert = {question.key for question in design.questions if question.type == "likert"}
    found = []
    for name in sorted(design.measures, key=lambda name: name != design.primary_measure):
        own, test = observed[name], rank_test if name in likert else adjusted_test
        varies = len({each.value for each in own}) > 1  # a constant would only weaken the others
        contrasts = test(own, conditions[0], design.is_within) if varies else {}
        summaries = [summarise([x.value for x in own if x.condition == c]) for c in conditions]
        tests = [Test(each, contrasts[each]) for each in conditions if each in contrasts]
        is_primary = name == design.primary_measure
        found.append(Result(name, design.measures[name], is_primary, summaries, tests))
    for family in (found[:1], found[1:]):
        tests = [each for result in family for each in result.tests]
        for each, p in zip(tests, holm([each.contrast.p for each in tests]), strict=True):
            each.p_holm = p
    return found
