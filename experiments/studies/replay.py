"""Ranking recorded rounds again: with their own system to verify them, or with another."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from itertools import zip_longest
from typing import NamedTuple

from experiments.studies.models import Study, Task
from search.engine import Searcher, System
from search.indexing import searcher_for
from search.models import Judgment, Round

TOLERANCE = 1e-4  # scores are sums of float32
STEP = 100  # tasks read at a time


class Verification(NamedTuple):
    rankings: int
    differences: list[str]


def verify(study: Study, report: Callable[[str, float], None]) -> Verification:
    """Every ranking that anyone was shown, in tests and pilots too."""
    tasks = Task.objects.filter(participant__study=study).order_by("pk")
    keys, rankings, differences = list(tasks.values_list("pk", flat=True)), 0, []
    systems = {condition.name: condition.system for condition in study.design.conditions}
    for start in range(0, len(keys), STEP):
        report("Recomputing rankings", start / len(keys))
        some = tasks.filter(pk__in=keys[start : start + STEP])
        made = defaultdict(set)
        judgments = Judgment.objects.filter(session__task__in=some)
        for session, *judgment in judgments.values_list("session", "document", "grade", "round"):
            made[session].add(tuple(judgment))
        related = some.select_related("participant").prefetch_related("session__version")
        for task in related.prefetch_related("session__rounds"):
            searcher = searcher_for(task.session.version, systems[task.condition])
            for round in task.session.rounds.all():
                rankings += 1
                if fault := next(_faults(round, searcher, made[task.session_id]), None):
                    who = task.participant
                    differences.append(f"{who} ({who.mode}), {task}, {round}: {fault}")
    return Verification(rankings, differences)


def _faults(round: Round, searcher: Searcher, made: Container[object]) -> Iterator[str]:
    if round.system != searcher.system.as_dict():
        yield f"it was not ranked by its condition's system, {searcher.system}"
    for judgment in round.judgments:
        if tuple(judgment) not in made:
            yield f"it used a judgment of {judgment[0]} that is not in the record"
    count = len(round.shown)
    # Deeper than was shown, since rounding may swap the last document with the next.
    hits = list(round.rank(searcher, 2 * count + 10))
    scores = dict(hits)
    pairs = zip_longest(round.shown, hits[: count if round.has_more else None])
    for rank, (then, now) in enumerate(pairs, 1):
        if not (then and now and _same(then[1], now[1]) and _same(scores.get(then[0]), now[1])):
            yield f"rank {rank} showed {_spelt(then)}, and is now {_spelt(now)}"


def _same(one: float | None, other: float) -> bool:
    return one is not None and math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=1e-7)


def _spelt(hit: tuple[str, float] | None) -> str:
    return f"{hit[0]} at {hit[1]:.6g}" if hit else "nothing"


def counterfactual(task: Task, round: Round, system: System) -> list[str]:
    """What `system` would have ranked from this round's real query, edits and judgments."""
    return round.rank(searcher_for(task.session.version, system), len(round.shown) or 10).ids
