"""Effectiveness measures, named as in ir-measures and defined as in trec_eval.

Each formula gives one value per topic.
"""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from experiments.evaluation.hits import Hits, JudgedRun
from search.errors import Refusal

DEFAULT_MEASURES = ("AP", "nDCG@10", "P@10", "RR@10")
RECALL_LEVELS = tuple(tenth / 10 for tenth in range(11))
PRECISION_RECALL = tuple(f"IPrec@{level}" for level in RECALL_LEVELS)


@dataclass(frozen=True)
class Measure:
    family: str
    at: float = math.inf  # a rank, or for IPrec a level of recall
    rel: int = 1  # the lowest grade that counts as relevant

    def __str__(self) -> str:
        rel = "" if self.rel == 1 else f"(rel={self.rel})"
        return self.family + rel + ("" if self.at == math.inf else f"@{self.at}")

    def __call__(self, run: JudgedRun) -> np.ndarray:
        return FORMULAS[self.family](run, self)


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """A quotient that is 0 where there is nothing to divide by."""
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)


def _relevant(hits: Hits, measure: Measure, depth: float = math.inf) -> Hits:
    return hits.where((hits.grade >= measure.rel) & (hits.rank <= depth))


def _relevant_count(run: JudgedRun, measure: Measure) -> np.ndarray:
    return _relevant(run.ideal, measure).total()


def _average_precision(run: JudgedRun, measure: Measure) -> np.ndarray:
    hits = _relevant(run.found, measure, measure.at)
    return ratio(hits.total(hits.place / hits.rank), _relevant_count(run, measure))


def _precision(run: JudgedRun, measure: Measure) -> np.ndarray:
    return _relevant(run.found, measure, measure.at).total() / measure.at


def _recall(run: JudgedRun, measure: Measure) -> np.ndarray:
    return ratio(_relevant(run.found, measure, measure.at).total(), _relevant_count(run, measure))


def _r_precision(run: JudgedRun, measure: Measure) -> np.ndarray:
    hits, count = _relevant(run.found, measure), _relevant_count(run, measure)
    return ratio(hits.total(hits.rank <= count[hits.topic]), count)


def _reciprocal_rank(run: JudgedRun, measure: Measure) -> np.ndarray:
    hits = _relevant(run.found, measure, measure.at)
    return hits.best(1 / hits.rank)


def _ndcg(run: JudgedRun, measure: Measure) -> np.ndarray:
    def discounted_gain(hits: Hits) -> np.ndarray:
        hits = _relevant(hits, measure, measure.at)
        return hits.total(hits.grade / np.log2(hits.rank + 1))

    return ratio(discounted_gain(run.found), discounted_gain(run.ideal))


def _bpref(run: JudgedRun, measure: Measure) -> np.ndarray:
    # trec_eval reads a negative grade as "pooled but not judged", so it is on neither side.
    hits = run.found.where(run.found.grade >= 0)
    count = _relevant_count(run, measure)
    others = run.ideal.total(run.ideal.grade >= 0) - count
    most = np.minimum(count, others)[hits.topic]
    nonrelevant = hits.grade < measure.rel
    penalty = ratio(np.minimum(hits.count_before(nonrelevant), most), most)
    return ratio(hits.total(np.where(nonrelevant, 0, 1 - penalty)), count)


def _judged(run: JudgedRun, measure: Measure) -> np.ndarray:
    judged = run.found.total(run.found.rank <= measure.at)
    return ratio(judged, np.minimum(run.retrieved, measure.at))


def _interpolated_precision(run: JudgedRun, measure: Measure) -> np.ndarray:
    hits = _relevant(run.found, measure)
    # Rounded as in trec_eval 9, which ir-measures wraps; version 10 rounds to the nearest.
    needed = np.floor(measure.at * _relevant_count(run, measure) + 0.9)
    return hits.best(np.where(hits.place >= needed[hits.topic], hits.place / hits.rank, 0))


def _three_point_average(run: JudgedRun, measure: Measure) -> np.ndarray:
    """Salton and Buckley's (1990) figure."""
    levels = [replace(measure, at=recall) for recall in (0.25, 0.5, 0.75)]
    return np.mean([_interpolated_precision(run, level) for level in levels], axis=0)


FORMULAS: dict[str, Callable[[JudgedRun, Measure], np.ndarray]] = {
    "AP": _average_precision,
    "P": _precision,
    "R": _recall,
    "Rprec": _r_precision,
    "RR": _reciprocal_rank,
    "nDCG": _ndcg,
    "Bpref": _bpref,
    "Judged": _judged,
    "IPrec": _interpolated_precision,
    "3pt": _three_point_average,
}
_NEED_CUTOFF = {"P", "R", "IPrec"}
_TAKE_NO_CUTOFF = {"Rprec", "Bpref", "3pt"}
_TAKE_NO_REL = {"nDCG", "Judged"}
_FAMILIES = {family.lower(): family for family in FORMULAS} | {
    "map": "AP",
    "map_cut": "AP",
    "precision": "P",
    "recall": "R",
    "mrr": "RR",
    "recip_rank": "RR",
    "ndcg_cut": "nDCG",
    "iprec_at_recall": "IPrec",
}
_NAME = re.compile(r"(\w+?)(?:\(rel=(\d{1,9})\))?(?:[@_.](\d{0,9}\.?\d{1,9}))?")


def parse_measure(name: str) -> Measure:
    """Read `AP`, `nDCG@10` or `P(rel=2)@5` in any case, or trec_eval's name for the same."""
    match = _NAME.fullmatch(name.replace(" ", "").lower())
    if not match or match[1] not in _FAMILIES:
        raise Refusal(
            f"Unknown measure “{name}”. Choose from AP, AP@k, P@k, R@k, Rprec, RR, RR@k, nDCG, "
            "nDCG@k, Bpref, Judged@k, IPrec@recall and 3pt."
        )
    family, rel, at = _FAMILIES[match[1]], int(match[2] or 1), match[3]
    if match[2] and family in _TAKE_NO_REL:
        raise Refusal(f"“{name}”: {family} takes no rel.")
    if rel < 1:
        raise Refusal(f"“{name}”: rel must be 1 or more.")
    if at is None and family not in _NEED_CUTOFF:
        return Measure(family, rel=rel)
    if family in _TAKE_NO_CUTOFF:
        raise Refusal(f"“{name}”: {family} takes no cutoff.")
    if family == "IPrec":
        if at is None or float(at) > 1:
            raise Refusal(f"“{name}” needs a level of recall from 0 to 1, as in IPrec@0.5.")
        return Measure(family, float(at), rel)
    if at is None or not at.isdecimal() or int(at) < 1:
        raise Refusal(f"“{name}” needs a whole cutoff of 1 or more, as in {family}@10.")
    return Measure(family, int(at), rel)


def parse_measures(names: str | Iterable[object]) -> list[Measure]:
    """Read a list of names, or one string of them, without repeats."""
    listed = names.replace(",", " ").split() if isinstance(names, str) else names
    measures = list(dict.fromkeys(parse_measure(str(name)) for name in listed))
    if not measures:
        raise Refusal("Name at least one measure.")
    return measures
