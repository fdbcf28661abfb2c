"""Dealing a pool's documents to assessors, and turning their grades into qrels."""

import math
import random
from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from experiments.studies.models import Assessment, Mode, Participant, Study
from search import formats

# The grades of those who were excluded, or failed the checks, are made again by others.
COUNTED = Q(participant__excluded="") & ~Q(participant__status=Participant.Status.FAILED_ATTENTION)


class Verdict(NamedTuple):
    item: int
    topic: str
    document: str
    settled: int | None
    grades: dict[int, int]  # by the assessor's number

    @property
    def is_disputed(self) -> bool:
        return len(set(self.grades.values())) > 1

    @property
    def grade(self) -> int | None:
        """The researcher's, or else that of more than half of the assessors."""
        if self.settled is not None or not self.grades:
            return self.settled
        given = sorted(self.grades.values())
        middle = given[len(given) // 2]  # a majority always covers it
        return middle if 2 * given.count(middle) > len(given) else None


def deal(participant: Participant) -> None:
    """Fill an assessor's hand. Call this with the study locked.

    The pool is dealt from the top, so that assessors overlap fully and meet few topics. Whoever is
    away loses an ungraded document only when this assessor needs their place on it.
    """
    study, design, own = participant.study, participant.study.design, participant.assessments
    peers = Assessment.objects.filter(participant__study=study, participant__mode=participant.mode)
    peers = own.all() if participant.mode == Mode.TEST else peers
    peers.filter(~COUNTED, grade=None).delete()
    peers = peers.filter(COUNTED)
    idle = Q(grade=None, participant__held_until__lte=timezone.now())
    wanted = design.assessors_per_document
    items = study.pool.exclude(pk__in=own.values("item")).order_by("pk")
    free = items.exclude(pk__in=_having(peers.exclude(idle), wanted)).values_list("pk", "topic")
    hand = list(free[: design.documents_per_assessor - own.count()])
    random.shuffle(hand)
    order = {topic: place for place, (_, topic) in enumerate(hand)}
    hand.sort(key=lambda item: order[item[1]])
    Assessment.objects.bulk_create(
        Assessment(item_id=pk, participant=participant) for pk, _ in hand
    )
    peers.filter(idle, item__in=_having(peers, wanted + 1)).delete()


def _having(assessments: QuerySet[Assessment], least: int) -> QuerySet[Assessment, Any]:
    """The items that have at least this many of the assessments."""
    return assessments.values("item").annotate(n=Count("pk")).filter(n__gte=least).values("item")


class Progress(NamedTuple):
    pool: int
    made: int
    wanted: int  # assessments
    assessors: int  # how many it takes to make them


def progress(study: Study, mode: str) -> Progress:
    design, pool = study.design, study.pool.count()
    made = _counted(study, mode).exclude(grade=None).count()
    hands, each = math.ceil(pool / design.documents_per_assessor), design.assessors_per_document
    return Progress(pool, made, pool * each, hands * each)


def _counted(study: Study, mode: str) -> QuerySet[Assessment]:
    return Assessment.objects.filter(COUNTED, participant__study=study, participant__mode=mode)


def mark(participant: Participant, pk: int, grade: int) -> None:
    """A document that went to someone else while they were away is no longer theirs to mark."""
    own = participant.assessments.filter(pk=pk)
    if (assessment := own.first()) and assessment.grade != grade:
        own.update(grade=grade, history=[*assessment.history, [grade, timezone.now().isoformat()]])


def verdicts(study: Study, mode: str = Mode.REAL) -> list[Verdict]:
    grades: dict[int, dict[int, int]] = defaultdict(dict)
    made = _counted(study, mode).values_list("item", "participant__number", "grade")
    for item, assessor, grade in made:
        if grade is not None:
            grades[item][assessor] = grade
    items = study.pool.order_by("pk").values_list("pk", "topic", "document", "settled")
    return [
        Verdict(pk, topic, document, settled if mode == Mode.REAL else None, grades[pk])
        for pk, topic, document, settled in items
    ]


def qrels(study: Study, mode: str = Mode.REAL) -> formats.Qrels:
    """Documents that nobody assessed, or whose tie is not settled, are left out."""
    found: formats.Qrels = {}
    for verdict in verdicts(study, mode):
        if (grade := verdict.grade) is not None:
            found.setdefault(verdict.topic, {})[verdict.document] = grade
    return found
