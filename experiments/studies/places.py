"""Who fills which sequence."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Q
from django.utils import timezone

from experiments.studies.models import Participant, Study

UNTIMED = timedelta(hours=1)  # how long a task without a limit is taken to last


class Places(NamedTuple):
    finished: int = 0
    active: int = 0
    lost: int = 0  # dropouts, failed checks and the excluded, whose places reopened


def by_sequence(study: Study, mode: str) -> list[Places]:
    kept = Q(excluded="")
    finished = kept & Q(status=Participant.Status.COMPLETED)
    active = kept & Q(status=Participant.Status.ACTIVE, held_until__gt=timezone.now())
    rows = study.participants.filter(mode=mode).values_list("sequence")
    counts = rows.annotate(Count("pk"), done=Count("pk", finished), busy=Count("pk", active))
    found = {number: Places(done, busy, all - done - busy) for number, all, done, busy in counts}
    return [found.get(number, Places()) for number in range(1, len(study.design.sequences) + 1)]


def emptiest_sequence(study: Study, mode: str) -> int:
    """Call this with the study locked. Among equals it prefers the fewest sure finishers."""
    places = enumerate(by_sequence(study, mode), 1)
    return min((each.finished + each.active, each.finished, number) for number, each in places)[2]


def hold_place(participant: Participant) -> None:
    """Judging does not touch the participant's row, so a task holds the place to its end."""
    design = participant.study.design
    away = timedelta(minutes=design.idle_minutes)
    if participant.is_active and participant.current_step.kind == "search":
        away += timedelta(minutes=design.minutes_per_task) or UNTIMED
    participant.held_until = timezone.now() + away
