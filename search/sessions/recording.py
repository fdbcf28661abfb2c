"""Storing what a browser reports: judgments and events, any number in one commit."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from search.errors import Refusal
from search.formats import limits
from search.indexing import open_index
from search.models import Event, Judgment, SearchSession
from search.sessions.services import Closed

GRACE = timedelta(seconds=10)  # for what was on its way when time ran out
MAX_ACTIONS = 500
MAX_AGE = 7 * 24 * 3600
EVENT_KINDS = frozenset(Event.Kind.values)


def record(session: SearchSession, actions: list[dict[str, Any]]) -> None:
    """Each action has a `key` of the client's making, a `round`, a `kind` and a `subject`.

    A "judge" action has a `mark`: a grade, "unsure" or "cleared". Any may have an `age`,
    the seconds since it happened. An action that is sent again is stored once.
    What happened in time is taken however late it arrives, until the session is closed.
    """
    if session.closed:
        raise Closed
    if not isinstance(actions, list) or len(actions) > MAX_ACTIONS:
        raise Refusal(f"Send a list of at most {MAX_ACTIONS} actions.")
    try:
        rows = [_row(session, action) for action in actions]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise Refusal(f"That action cannot be recorded: {error}") from None
    if session.deadline:
        rows = [row for row in rows if row.created <= session.deadline + GRACE]
        if actions and not rows:
            raise Closed
    with transaction.atomic():
        for model in (Judgment, Event):
            own: list[Any] = [row for row in rows if isinstance(row, model)]
            model._default_manager.bulk_create(own, ignore_conflicts=True)


def _row(session: SearchSession, action: dict[str, Any]) -> Judgment | Event:
    key, subject, number = str(action["key"]), str(action["subject"]), int(action["round"])
    if not (0 < len(key) <= 64 and len(subject) <= limits.ID_CHARACTERS and 0 < number < 2**31):
        raise ValueError("its key, subject or round is out of range")
    if b"\0" in (key + subject).encode():
        raise ValueError("it holds a NUL")
    age = timedelta(seconds=min(max(float(action.get("age", 0)), 0), MAX_AGE))
    created = max(timezone.now() - age, session.created)
    common = {"session": session, "key": key, "round": number, "created": created}
    if action["kind"] in EVENT_KINDS:
        return Event(**common, kind=action["kind"], subject=subject)
    if action["kind"] != "judge" or subject not in open_index(session.version).ids:
        raise ValueError("its kind or its document is unknown")
    mark = action["mark"]
    if mark == "cleared" or (mark == "unsure" and session.policy.allows["unsure"]):
        return Judgment(**common, document=subject, state=mark)
    if int(mark) not in session.policy.grades:
        raise ValueError("its grade is not on the scale")
    return Judgment(**common, document=subject, state=Judgment.State.GRADED, grade=int(mark))
