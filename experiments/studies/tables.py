"""A study's record as tidy tables. codebook.py names their columns."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from experiments.evaluation.contrasts import Contrast
from experiments.studies import analysis, assessing, outcomes
from experiments.studies.models import Answer, Assessment, Participant, Study, Task
from experiments.studies.timeline import MILLISECOND, timelines
from search.agreement import pairwise
from search.models import Judgment, Round
from search.sessions.services import PAGE_SIZE

Rows = Iterator[Sequence[object]]
STEP = 100  # tasks read at a time, so that memory stays small and no cursor stays open


class Tables:
    """Each public method gives the rows of the table of its name."""

    def __init__(self, study: Study, mode: str, report: Callable[[float], None]) -> None:
        self._study, self._mode, self._report = study, mode, report
        self._people = study.participants.filter(mode=mode).order_by("number")
        self._scorer = outcomes.Scorer(study)
        tasks = Task.objects.filter(participant__in=self._people)
        related = tasks.select_related("participant", "session")
        ordered = related.order_by("participant__number", "position")
        self._tasks = list(ordered.defer("session__system", "session__rules"))

    def participants(self) -> Rows:
        for who in self._people:
            flags = _is_analysed(who), who.late, who.other_browser, who.failed_checks
            head = who.number, who.sequence, who.standing, who.excluded
            yield *head, *map(int, flags), _utc(who.consented), who.ended and _utc(who.ended)

    def tasks(self) -> Rows:
        for task in self._tasks:
            session = task.session
            timed_out = None if task.seconds is None else int(session.closed == session.deadline)
            is_analysed = _is_analysed(task.participant) and task.position > 0
            measures = self._scorer.measures(task.topic, vars(task)).values()
            yield *_named(task), int(is_analysed), _utc(session.created), timed_out, *measures

    def rounds(self) -> Rows:
        fields = ("number", "created", "query", "judgments", "edits", "terms", "shown")
        for task, rounds in self._by_task(Round.objects.all(), *fields):
            for number, time, query, judgments, edits, terms, shown in rounds:
                weighted = "|".join(f"{term}={weight:.6g}" for term, _, weight in terms)
                inputs = query, len(judgments), *map("|".join, edits), weighted
                yield *_named(task), number, *_when(task, time), *inputs, len(shown)

    def impressions(self) -> Rows:
        for task, rounds in self._by_task(Round.objects.all(), "number", "shown"):
            named, qrels = _named(task), self._scorer.qrels.get(task.topic, {})
            for number, shown in rounds:
                for at, (id, score) in enumerate(shown):
                    yield *named, number, at // PAGE_SIZE + 1, at + 1, id, score, qrels.get(id)

    def judgments(self) -> Rows:
        fields = ("round", "created", "document", "state", "grade")
        for task, made in self._by_task(Judgment.objects.order_by("pk"), *fields):
            named, qrels = _named(task), self._scorer.qrels.get(task.topic, {})
            last = {judgment[2]: at for at, judgment in enumerate(made)}
            for at, (number, time, id, state, grade) in enumerate(made):
                marking = id, state, grade, int(last[id] == at), qrels.get(id)
                yield *named, number, *_when(task, time), *marking

    def events(self) -> Rows:
        for some in self._in_steps():
            for task, happened in timelines(some):
                named = _named(task)
                for each in happened:
                    what = each.kind, each.subject, each.value, each.dwell
                    yield *named, each.round or None, *_when(task, each.time), *what

    def answers(self) -> Rows:
        design = self._study.design
        moments = {question.key: question.when for question in design.questions}
        given = Answer.objects.filter(participant__in=self._people)
        for who, sequence, position, key, number, text, passed, time in given.order_by(
            "participant__number", "pk"
        ).values_list(
            *("participant__number", "participant__sequence", "position", "key"),
            *("number", "text", "passed", "created"),
        ):
            where: tuple[object, ...] = (None, None, None)
            if position:
                condition, topic = design.task(sequence, position)
                where = position, condition.name, "" if moments[key] == "after-condition" else topic
            value = number if number is None or number % 1 else int(number)
            yield who, *where, moments[key], key, value, text, _bit(passed), _utc(time)

    def results(self) -> Rows:
        design = self._study.design
        for result in analysis.results(design, outcomes.observations(self._study, self._mode)):
            tests = {t.condition: (*_flat(t.contrast), t.p_holm) for t in result.tests}
            for condition, summary in zip(design.conditions, result.summaries, strict=True):
                test = tests.get(condition.name, [None] * 9)
                yield result.name, int(result.is_primary), condition.name, *summary, *test

    def assessments(self) -> Rows:
        made = Assessment.objects.filter(participant__in=self._people)
        for who, began, topic, id, history in made.order_by(
            "participant__number", "pk"
        ).values_list(
            "participant__number",
            "participant__consented",
            "item__topic",
            "item__document",
            "history",
        ):
            for count, (grade, text) in enumerate(history, 1):
                time = datetime.fromisoformat(text)
                when = _utc(time), (time - began) // MILLISECOND
                yield who, topic, id, grade, *when, int(count == len(history))

    def pool(self) -> Rows:
        for each in assessing.verdicts(self._study, self._mode):
            votes = len(each.grades), int(each.is_disputed)
            yield each.topic, each.document, *votes, each.settled, each.grade

    def agreement(self) -> Rows:
        yield from pairwise(each.grades for each in assessing.verdicts(self._study, self._mode))

    def _in_steps(self) -> Iterator[list[Task]]:
        for start in range(0, len(self._tasks), STEP):
            self._report(start / len(self._tasks))
            yield self._tasks[start : start + STEP]

    def _by_task(self, rows: QuerySet[Any], *fields: str) -> Iterator[tuple[Task, list[Any]]]:
        for some in self._in_steps():
            found = defaultdict(list)
            own = rows.filter(session__in=[task.session_id for task in some])
            for session, *row in own.values_list("session", *fields):
                found[session].append(row)
            yield from ((task, found[task.session_id]) for task in some)


def _is_analysed(who: Participant) -> bool:
    return who.status == Participant.Status.COMPLETED and not who.excluded


def _named(task: Task) -> tuple[object, ...]:
    return task.participant.number, task.position, task.condition, task.topic


def _when(task: Task, time: datetime) -> tuple[str, int]:
    return _utc(time), (time - task.session.created) // MILLISECOND


def _utc(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


def _bit(flag: bool | None) -> int | None:
    return None if flag is None else int(flag)


def _flat(contrast: Contrast) -> tuple[object, ...]:
    return *contrast[:2], *(contrast.interval or (None, None)), *contrast[3:]
