"""Dealing a pool's documents to assessors, and turning their grades into qrels."""

import random
from collections import Counter, defaultdict
from typing import NamedTuple

from django.db.models import Count, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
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
        [(grade, votes)] = Counter(self.grades.values()).most_common(1)
        return grade if 2 * votes > len(self.grades) else None


def deal(participant: Participant) -> None:
    """Give an assessor their documents. Call this with the study locked.

    The pool is dealt from the top, so that assessors overlap fully and meet few topics.
    """
    study, design = participant.study, participant.study.design
    peers = Assessment.objects.filter(participant__study=study, participant__mode=participant.mode)
    if participant.mode == Mode.TEST:
        peers = peers.filter(participant=participant)
    away = study.participants.filter(held_until__lte=timezone.now()).exclude(pk=participant.pk)
    peers.filter(Q(participant__in=away) | ~COUNTED, grade=None).delete()
    taken = peers.filter(COUNTED, item=OuterRef("pk")).values("item").annotate(n=Count("pk"))
    items = study.pool.alias(taken=Coalesce(Subquery(taken.values("n")), 0)).order_by("pk")
    free = items.filter(taken__lt=design.assessors_per_document).values_list("pk", "topic")
    hand = list(free[: design.documents_per_assessor])
    random.shuffle(hand)
    order = {topic: place for place, (_, topic) in enumerate(hand)}
    hand.sort(key=lambda item: order[item[1]])
    Assessment.objects.bulk_create(
        Assessment(item_id=pk, participant=participant) for pk, _ in hand
    )


def mark(participant: Participant, pk: int, grade: int) -> None:
    """A document that went to someone else while they were away is no longer theirs to mark."""
    own = participant.assessments.filter(pk=pk)
    if (assessment := own.first()) and assessment.grade != grade:
        own.update(grade=grade, history=[*assessment.history, [grade, timezone.now().isoformat()]])


def verdicts(study: Study, mode: str = Mode.REAL) -> list[Verdict]:
    grades: dict[int, dict[int, int]] = defaultdict(dict)
    made = Assessment.objects.filter(COUNTED, participant__study=study, participant__mode=mode)
    for item, assessor, grade in made.values_list("item", "participant__number", "grade"):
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
