"""A participant's way from consent to an ending. Pages and pilot bots call the same functions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from itertools import groupby

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from experiments.studies import assessing, places
from experiments.studies.arrivals import Arrival
from experiments.studies.models import Answer, Identity, Mode, Participant, Study, Task
from experiments.studies.questionnaires import Questionnaire
from search.errors import Refusal
from search.indexing import searcher_for
from search.models import Actor, SearchSession, Topic
from search.models.accounts import new_secret
from search.sessions.policy import Policy
from search.sessions.services import marks

Status = Participant.Status


class AlreadyBegun(Exception):
    """The person in the link has consented before."""


def refuse_unless_open(study: Study) -> None:
    if study.state == Study.State.CLOSED:
        raise Refusal(_("This study has closed."))
    if study.state != Study.State.OPEN:
        raise Refusal(_("This study is not taking new participants at the moment."))


def enrol(
    study: Study, key: str, arrival: Arrival, mode: str = Mode.REAL, sequence: int | None = None
) -> Participant:
    """Record consent. A form that is sent twice, with the same `key`, enrols one person."""
    with transaction.atomic():
        study = study.locked()
        peers = study.participants.filter(mode=mode)
        if same := peers.filter(key=key, other_browser=False).first():
            return same
        if mode == Mode.REAL:
            refuse_unless_open(study)
            if arrival.person and study.identities.filter(person=arrival.person).exists():
                raise AlreadyBegun
        participant = Participant(
            study=study,
            actor=Actor.objects.create(),
            mode=mode,
            key=key,
            sequence=sequence,
            number=peers.count() + (study.withdrawn if mode == Mode.REAL else 0) + 1,
        )
        _settle(participant)
        if mode == Mode.REAL and arrival.person:
            Identity.objects.create(study=study, participant=participant, **arrival._asdict())
    return participant


def may_move(identity: Identity, arrival: Arrival) -> bool:
    """A participant id is no secret on its platform, so it takes the submission's too."""
    known = identity.submission
    return bool(known) and constant_time_compare(known, arrival.submission)


def move_browser(participant: Participant) -> None:
    """Lock the old browser out. Coming back only to see one's code is not flagged."""
    participant.actor.secret = new_secret()
    with transaction.atomic():
        participant.actor.save()
        own = Participant.objects.filter(pk=participant.pk)
        own.filter(status=Status.ACTIVE).update(other_browser=True)
        own.update(key="")


def topic_of(participant: Participant) -> Topic:
    study, position = participant.study, participant.current_step.position
    _, id = study.design.task(participant.sequence or 0, position)
    return Topic.objects.get(topic_set=study.topic_set_id or 0, external_id=id)


def session_of(participant: Participant) -> SearchSession:
    """That of the search step which they are on."""
    return SearchSession.objects.get(actor=participant.actor_id, key=participant.stamp)


def advance(participant: Participant, form: Questionnaire) -> None:
    """Store a step's valid form and go on, in one commit. A step is left only once."""
    study, step = participant.study, participant.current_step
    if step.kind == "before-task" and study.version:
        # Any wait for the index must come before the clock starts.
        condition = study.design.task(participant.sequence or 0, step.position)[0]
        searcher_for(study.version, condition.system)
    with transaction.atomic():
        if participant.sequence is None or study.design.is_assessment:
            study.locked()
        if not _take_turn(participant):
            return
        answers = form.answers(participant=participant, position=step.position)
        Answer.objects.bulk_create(answers)
        if step.kind == "search":
            _end_task(session_of(participant))
        participant.step += 1
        participant.status = _status_after(participant, answers)
        _settle(participant)


def assess(participant: Participant, assessment: int, grade: int) -> None:
    with _assessing(participant) as has_turn:
        if has_turn:
            assessing.mark(participant, assessment, grade)


def top_up(participant: Participant) -> None:
    """Replace the documents that went to others while an assessor was away."""
    with _assessing(participant) as has_turn:
        if has_turn and not participant.excluded:
            assessing.deal(participant)


@contextmanager
def _assessing(participant: Participant) -> Iterator[bool]:
    """The study is locked, so that no document is dealt again just as it is graded."""
    with transaction.atomic():
        participant.study.locked()
        if has_turn := _take_turn(participant):
            places.hold_place(participant)
            participant.save()
        yield has_turn


def _take_turn(participant: Participant) -> bool:
    """Lock and reread the row. False if another request has moved them on."""
    rows = Participant.objects.select_for_update().filter(pk=participant.pk, step=participant.step)
    now = rows.filter(status=Status.ACTIVE).values("excluded", "other_browser", "late").first()
    if now:
        participant.excluded, participant.other_browser = now["excluded"], now["other_browser"]
        is_late = participant.sequence is not None and participant.held_until <= timezone.now()
        participant.late = now["late"] or is_late
    return bool(now)


def _status_after(participant: Participant, answers: Sequence[Answer]) -> str:
    design = participant.study.design
    checks = {question.key for question in design.questions if question.type == "attention"}
    failed = {answer.key for answer in answers if answer.passed is False}
    participant.failed_checks += len(failed & checks)
    if failed - checks:
        return Status.SCREENED_OUT
    if participant.failed_checks >= design.failures_that_end:
        return Status.FAILED_ATTENTION
    return Status.COMPLETED if participant.step == len(design.steps) else Status.ACTIVE


def _settle(participant: Participant) -> None:
    """Set up the step that they have reached, or their ending, and save them."""
    kind = participant.current_step.kind if participant.is_active else ""
    if kind not in ("", "screening") and participant.sequence is None:
        participant.sequence = places.emptiest_sequence(participant.study, participant.mode)
    if not participant.is_active:
        participant.ended = timezone.now()
    if participant.status == Status.COMPLETED:
        participant.excluded = participant.excluded or _broken_rule(participant)
    places.hold_place(participant)
    participant.save()
    if kind == "search":
        _start_task(participant)
    elif kind == "assess":
        assessing.deal(participant)


def _start_task(participant: Participant) -> None:
    study, design, now = participant.study, participant.study.design, timezone.now()
    position, limit = participant.current_step.position, timedelta(minutes=design.minutes_per_task)
    condition, topic = design.task(participant.sequence or 0, position)
    policy = Policy(
        controls=[*condition.controls, *["unsure"] * design.unsure],
        scale=design.scale,
        frame="studies/participant/search.html",
        language=design.language,
        exit_url=study.step_url,
    )
    session = SearchSession.objects.create(
        actor_id=participant.actor_id,
        key=participant.stamp,
        version_id=study.version_id or 0,
        topic=topic_of(participant),
        system=condition.system.as_dict(),
        rules=policy.as_dict(),
        created=now,
        deadline=now + limit if limit else None,
    )
    participant.tasks.create(
        session=session, position=position, condition=condition.name, topic=topic
    )


def _end_task(session: SearchSession) -> None:
    now = timezone.now()
    session.closed = min(now, session.deadline or now)
    session.save(update_fields=["closed"])
    grades = {id: mark.grade for id, mark in marks(session).items() if mark.grade is not None}
    queries = list(session.rounds.values_list("query", flat=True))
    Task.objects.filter(session=session).update(
        seconds=round((session.closed - session.created).total_seconds(), 3),
        queries=sum(bool(query) for query, _same in groupby(queries)),
        rounds=len(queries),
        judged=len(grades),
        relevant=[id for id, grade in grades.items() if grade >= 1],
    )


def _broken_rule(participant: Participant) -> str:
    """Bots are spared, since their speed and effort say nothing of people's."""
    if participant.mode == Mode.PILOT:
        return ""
    design = participant.study.design
    tasks = list(participant.tasks.filter(position__gt=0).values_list("seconds", "judged"))
    rules = {
        "too fast": any((time or 0) < design.exclude_under_seconds for time, _n in tasks),
        "too few judgments": any((n or 0) < design.exclude_under_judgments for _time, n in tasks),
        "late": design.exclude_late and participant.late,
        "other browser": design.exclude_other_browser and participant.other_browser,
    }
    return ", ".join(name for name, is_broken in rules.items() if is_broken)
