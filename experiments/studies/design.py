"""A study's design, as a value. The fields' meanings and limits are in design_forms.py."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from django.utils.translation import gettext as _

from experiments.evaluation.counterbalancing import Cell, sequences
from search.engine import System

MOST_CONDITIONS, MOST_TASKS, MOST_QUESTIONS = 8, 24, 200
MOMENTS = ("screening", "entry", "before-task", "after-task", "after-condition", "exit")
IN_CONDITION = ("before-task", "after-task", "after-condition")
ENDINGS = ("completed", "declined", "screened-out", "failed-attention")
MEASURES = {
    "found": "Relevant documents found",
    "precision": "Precision",
    "recall": "Recall",
    "unjudged": "Unjudged share",
    "marked": "Documents marked relevant",
    "judged": "Documents judged",
    "seconds": "Time in seconds",
    "queries": "Queries",
    "rounds": "Rounds",
}


@dataclass(frozen=True)
class Condition:
    name: str
    model: str
    feedback: str
    parameters: dict[str, Any] = field(default_factory=dict)
    controls: Sequence[str] = ("retype",)

    @classmethod
    def of(cls, system: System, **fields: Any) -> Self:
        """With every default filled in, so that a later release cannot change the system."""
        return cls(
            model=system.model, feedback=system.feedback, parameters=system.settings, **fields
        )

    @cached_property
    def system(self) -> System:
        return System(self.model, self.feedback, **self.parameters)


@dataclass(frozen=True)
class Question:
    when: str = "after-task"
    key: str = ""
    type: str = "likert"
    text: str = ""
    required: bool = True
    options: Sequence[str] = ()
    accept: Sequence[str] = ()
    points: int = 5
    minimum: float | None = None
    maximum: float | None = None
    score: str = ""
    reverse: bool = False


@dataclass(frozen=True)
class Ending:
    message: str = ""
    code: str = ""
    redirect: str = ""


class Step(NamedTuple):
    """A page on a participant's way: a moment, "instructions", "search" or "assess"."""

    kind: str
    position: int = 0  # of its task, from 1; the practice has 0


@dataclass(frozen=True)
class Design:
    kind: str = "search"
    language: str = "en"
    design: str = "within"
    participants: int = 24
    topics: Sequence[str] = ()
    practice_topic: str = ""
    minutes_per_task: float = 10
    scale: Sequence[str] = ()
    unsure: bool = False
    title: str = ""
    consent: str = ""
    instructions: str = ""

    personal_links: bool = False
    participant_parameter: str = "PROLIFIC_PID"
    study_parameter: str = "STUDY_ID"
    submission_parameter: str = "SESSION_ID"
    idle_minutes: float = 20

    primary_measure: str = "found"
    attention_failures: int = 2
    exclude_under_seconds: int = 0
    exclude_under_judgments: int = 0
    exclude_late: bool = False
    exclude_other_browser: bool = False

    pool_systems: Sequence[str] = ()
    pool_runs: Sequence[str] = ()
    pool_study: str = ""
    pool_depth: int = 10
    assessors_per_document: int = 2
    documents_per_assessor: int = 100

    descriptions: dict[str, str] = field(default_factory=dict)
    conditions: Sequence[Condition] = ()
    questions: Sequence[Question] = ()
    endings: dict[str, Ending] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "conditions": [Condition(**each) for each in stored["conditions"]],
            "questions": [Question(**each) for each in stored["questions"]],
            "endings": {name: Ending(**stored["endings"][name]) for name in ENDINGS},
        }
        return cls(**stored | parts)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def is_assessment(self) -> bool:
        return self.kind == "assessment"

    @property
    def is_within(self) -> bool:
        return self.design == "within"

    @property
    def labels(self) -> list[str]:
        """Of the grades, from 0 up."""
        return list(self.scale) or [_("Not relevant"), _("Relevant")]

    @property
    def all_topics(self) -> list[str]:
        return [*filter(None, [self.practice_topic]), *self.topics]

    @cached_property
    def sequences(self) -> list[list[Cell]]:
        """Sequence n is at index n - 1. Assessors all share one, which has no search tasks."""
        if self.is_assessment:
            return [[]]
        return sequences(len(self.conditions), len(self.topics), self.is_within)

    def task(self, sequence: int, position: int) -> tuple[Condition, str]:
        """The condition and the topic. The practice is in the sequence's first condition."""
        cell = self.sequences[sequence - 1][max(position - 1, 0)]
        topic = self.topics[cell.topic] if position else self.practice_topic
        return self.conditions[cell.condition], topic

    @cached_property
    def steps(self) -> list[Step]:
        """The same in every sequence, so that a participant's progress is one number."""
        steps = [Step("screening"), Step("entry"), Step("instructions")]
        if self.is_assessment:
            steps.append(Step("assess"))
        else:
            per_condition = len(self.topics) // (len(self.conditions) if self.is_within else 1)
            for position in range(0 if self.practice_topic else 1, len(self.topics) + 1):
                steps += [Step(kind, position) for kind in ("before-task", "search", "after-task")]
                if position % per_condition == 0:
                    steps.append(Step("after-condition", position))
        always = ("instructions", "before-task", "search", "assess")
        return [each for each in [*steps, Step("exit")] if each.kind in always or self.asks(each)]

    def asks(self, step: Step) -> list[Question]:
        if step.kind in IN_CONDITION and not step.position:
            return []
        return [question for question in self.questions if question.when == step.kind]

    @property
    def failures_that_end(self) -> int:
        checks = sum(each.type == "attention" for step in self.steps for each in self.asks(step))
        return max(min(self.attention_failures, checks), 1)

    @property
    def measures(self) -> dict[str, str]:
        """The name and label of everything that conditions are compared on."""
        asked = [each for each in self.questions if each.when in IN_CONDITION]
        numeric = [each for each in asked if each.type in ("likert", "number")]
        scores = {each.score: f"Score: {each.score}" for each in numeric if each.score}
        return MEASURES | scores | {each.key: each.text for each in numeric}

    def problems(self) -> Iterator[str]:
        """What keeps it from running. A draft may have these while it is being edited."""
        if not self.consent:
            yield "Write the consent text."
        scores = {each.score: each.when for each in self.questions if each.score}
        for what, names in (
            ("topic", self.all_topics),
            ("condition", [each.name for each in self.conditions]),
            ("key, score or measure", [*MEASURES, *scores, *(q.key for q in self.questions)]),
            ("code", [ending.code for ending in self.endings.values()]),
        ):
            yield from (f"The {what} “{name}” is used twice." for name in _repeated(names))
        for name in {q.score for q in self.questions if q.score and q.when != scores[q.score]}:
            yield f"The items of the score “{name}” must be asked at the same moment."
        if len(self.questions) > MOST_QUESTIONS:
            yield f"A study can have {MOST_QUESTIONS} questions at most."
        yield from self._pool_problems() if self.is_assessment else self._task_problems()

    def _task_problems(self) -> Iterator[str]:
        topics, conditions = len(self.topics), len(self.conditions)
        if not 1 <= conditions <= MOST_CONDITIONS:
            yield f"A study needs from 1 to {MOST_CONDITIONS} conditions."
        elif not 1 <= topics <= MOST_TASKS:
            yield f"A study needs from 1 to {MOST_TASKS} topics."
        elif self.is_within and topics % conditions:
            yield f"{topics} topics cannot be shared equally among {conditions} conditions."
        if self.primary_measure not in self.measures:
            yield f"The primary measure must be one of: {', '.join(self.measures)}."

    def _pool_problems(self) -> Iterator[str]:
        if not (self.pool_systems or self.pool_runs or self.pool_study):
            yield "Choose systems, runs or a study to pool documents from."
        if self.conditions or any(each.when in IN_CONDITION for each in self.questions):
            yield "An assessment has no conditions, and asks only at screening, entry and exit."

    def imbalance(self) -> str:
        """A warning, if the participants do not fill the sequences evenly."""
        count = len(self.sequences)
        each, left = divmod(self.participants, count)
        even = " or ".join(str(n * count) for n in (each, each + 1) if n)
        text = f"{self.participants} participants do not fill {count} sequences evenly."
        return f"{text} {even} would." if left else ""


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if name and count > 1]
