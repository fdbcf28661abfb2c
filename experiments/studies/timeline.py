"""Everything that happened in a task, as one list in order of time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from operator import attrgetter

from experiments.studies.models import Task
from search.models import Event, Judgment, Round

MILLISECOND = timedelta(milliseconds=1)


@dataclass(slots=True)
class Happening:
    time: datetime
    round: int
    kind: str
    subject: str = ""
    value: str = ""
    dwell: int | None = None  # in milliseconds


def timelines(tasks: Sequence[Task]) -> Iterator[tuple[Task, list[Happening]]]:
    """Three queries, for tasks that have their `session` loaded."""
    found: dict[int, list[Happening]] = defaultdict(list)
    own = {"session__in": [task.session_id for task in tasks]}
    rounds = defaultdict(list)
    fields = ("session", "created", "number", "query", "edits")
    for session, *round in Round.objects.filter(**own).values_list(*fields):
        rounds[session].append(round)
    for session, each in rounds.items():
        found[session] += _of_rounds(each)
    events = Event.objects.filter(**own).order_by("pk")
    for event in events.values_list("session", "created", "round", "kind", "subject"):
        found[event[0]].append(Happening(*event[1:]))
    judgments = Judgment.objects.filter(**own).order_by("pk")
    for session, time, number, document, state, grade in judgments.values_list(
        "session", "created", "round", "document", "state", "grade"
    ):
        mark = state if grade is None else str(grade)
        found[session].append(Happening(time, number, "judge", document, mark))
    for task in tasks:
        session, happened = task.session, found[task.session_id]
        happened.insert(0, Happening(session.created, 0, "start"))
        if session.closed:
            kind = "time-up" if session.closed == session.deadline else "finish"
            happened.append(Happening(session.closed, len(rounds[session.pk]), kind))
        happened.sort(key=attrgetter("time"))
        _time_reading(happened)
        yield task, happened


def _of_rounds(rounds: list[list]) -> Iterator[Happening]:
    typed = None
    before: list[list[str]] = [[], []]
    for time, number, query, edits in rounds:
        yield Happening(time, number, "refine" if query == typed else "query", query)
        for kind, now, then in zip(("accept", "strike"), edits, before, strict=True):
            yield from (Happening(time, number, kind, term) for term in now if term not in then)
            yield from (Happening(time, number, f"un{kind}", t) for t in then if t not in now)
        typed, before = query, edits


def _time_reading(happened: list[Happening]) -> None:
    """A document is read until it is closed or the page goes, but not while the tab is away."""
    reading: dict[str, Happening] = {}
    away, last = None, happened[0].time
    for each in happened:
        for running in [away] if away else reading.values():
            running.dwell = (running.dwell or 0) + round((each.time - last) / MILLISECOND)
        last = each.time
        if each.kind == "open":
            each.dwell, reading[each.subject] = 0, each
        elif each.kind == "close":
            reading.pop(each.subject, None)
        elif each.kind in ("page", "finish", "time-up"):
            reading.clear()
        if each.kind == "leave":
            each.dwell, away = 0, away or each
        elif each.kind in ("return", "page", "open", "finish", "time-up"):
            away = None
