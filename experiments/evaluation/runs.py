"""Evaluating a run that names its documents by id, whichever tool made it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from experiments.evaluation.hits import JudgedRun
from experiments.evaluation.measures import DEFAULT_MEASURES, parse_measures
from experiments.evaluation.results import Evaluation, some
from search.errors import Refusal

Qrels = Mapping[str, Mapping[str, int]]
Results = Sequence[tuple[str, float]] | Sequence[str] | Mapping[str, float]
Seen = Mapping[str, Iterable[str]]

NOTHING_LEFT = (
    "Every relevant document was judged, so the residual collection has nothing left to find. "
    "Judge fewer documents, or use frozen ranks."
)


def evaluate(
    run: Mapping[str, Results | Any],
    qrels: Qrels,
    measures: str | Iterable[object] = DEFAULT_MEASURES,
    *,
    residual: Seen | None = None,
    frozen: Seen | None = None,
) -> Evaluation:
    """Measure a run on every topic of the qrels.

    A topic's results are (id, score) pairs or ids in rank order, a `Ranking`, or {id: score}.
    `residual` names each topic's judged documents, which leave both the run and the qrels.
    `frozen` names them in the order seen, and keeps them at the top in that order.
    """
    wanted = parse_measures(measures)
    if not (isinstance(run, Mapping) and isinstance(qrels, Mapping)):
        raise Refusal(
            "Give the run and the qrels as dicts by topic, as read_run and read_qrels do."
        )
    if residual is not None and frozen is not None:
        raise Refusal("Choose either the residual collection or frozen ranks.")
    require_shared_topics(run, qrels, "run")
    seen = residual or frozen or {}
    if seen:
        require_shared_topics(seen, qrels, "judged documents")

    topics, exhausted, rankings, all_grades = [], [], [], []
    for topic in qrels:
        grades = numbers_by_id(topic, qrels[topic], "grade")
        ids = ranked_ids(topic, run.get(topic, ()))
        if judged := dict.fromkeys(_ids(topic, seen.get(topic, ()))):
            ids = [each for each in ids if each not in judged]
        if frozen is not None:
            ids = [*judged, *ids]
        if residual is not None:
            grades = {each: grade for each, grade in grades.items() if each not in judged}
            if max(grades.values(), default=0) < 1:
                exhausted.append(topic)
                continue
        topics.append(topic)
        rankings.append(np.fromiter(map(grades.get, ids, repeat(np.nan)), np.float32, len(ids)))
        all_grades.append(np.fromiter(grades.values(), np.float32, len(grades)))
    if not topics:
        raise Refusal(NOTHING_LEFT)
    unjudged = [topic for topic in run if topic not in qrels]
    return Evaluation.of(
        JudgedRun.gather(rankings, all_grades), topics, wanted, unjudged, exhausted
    )


def require_shared_topics(topics: Iterable[str], qrels: Qrels, side: str) -> None:
    if qrels.keys().isdisjoint(topics):
        raise Refusal(
            f"The {side} and the qrels have no topic in common. "
            f"In the {side}: {some(map(repr, topics))}. In the qrels: {some(map(repr, qrels))}."
        )


def ranked_ids(topic: str, results: Any) -> list[str]:
    """A topic's ids in rank order. Bare scores are ordered as trec_eval orders them."""
    if isinstance(results, Mapping):
        scores = numbers_by_id(topic, results, "score")
        return sorted(scores, key=lambda each: (scores[each], each), reverse=True)
    if isinstance(results, set | frozenset):
        raise Refusal(f"The results of topic {topic} are a set, which has no order.")
    ids = _ids(topic, getattr(results, "ids", results))
    if len(set(ids)) < len(ids):
        raise Refusal(f"The run lists a document more than once for topic {topic}.")
    return ids


def numbers_by_id(topic: str, given: Mapping[Any, Any], kind: str) -> dict[str, float]:
    """Ids are text, as in an index, so that the document 7 of one side is "7" of the other."""
    try:
        numbers = {str(id): float(value) for id, value in given.items()}
    except (AttributeError, TypeError, ValueError):
        raise Refusal(f"Give topic {topic} as {{id: {kind}}}, with a number for each id.") from None
    if any(map(math.isnan, numbers.values())):
        raise Refusal(f"Topic {topic} has a {kind} that is not a number.")
    return numbers


def grades_by_id(topic: str, given: Mapping[Any, Any]) -> dict[str, int]:
    return {id: int(grade) for id, grade in numbers_by_id(topic, given, "grade").items()}


def _ids(topic: str, listed: Iterable[Any]) -> list[str]:
    """From ids, or from rows that start with one."""
    if isinstance(listed, str):
        raise Refusal(f"Give the documents of topic {topic} as a list, not as one string.")
    return [str(each if isinstance(each, str) or np.isscalar(each) else each[0]) for each in listed]
