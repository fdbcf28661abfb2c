"""Asking a step's questions, and reading the answers."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from experiments.studies.design import Question
from experiments.studies.models import Answer
from search import formats

MOST_CHARACTERS = 10_000
LARGEST = 1e12


class Questionnaire(forms.Form):
    def __init__(
        self, questions: Sequence[Question], data: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(data, prefix="answer", label_suffix="")
        self.questions = questions
        self.fields = {question.key: _field(question) for question in questions}

    def answers(self, **fields: Any) -> list[Answer]:
        """Unsaved, and none for a question that was skipped."""
        return [
            _answer(question, value, **fields)
            for question in self.questions
            if (value := self.cleaned_data[question.key]) not in (None, "")
        ]


def likert_labels(question: Question) -> list[str]:
    labels = list(question.options) or [_("Strongly disagree"), _("Strongly agree")]
    return labels if len(labels) > 2 else [labels[0], *[""] * (question.points - 2), labels[1]]


def _field(question: Question) -> forms.Field:
    screens = question.when == "screening"
    required = question.required or screens or question.type == "attention"
    common: dict[str, Any] = {"label": question.text, "required": required}
    if question.type == "text":
        widget = forms.Textarea({"rows": 3})
        return forms.CharField(max_length=MOST_CHARACTERS, widget=widget, **common)
    if question.type == "number":
        # A screening must not hint at the answer that gets someone in.
        low, high = _limits(Question() if screens else question)
        return forms.FloatField(min_value=low, max_value=high, **common)
    radios = forms.RadioSelect()
    labels = question.options
    if question.type == "likert":
        labels, radios.template_name = likert_labels(question), "studies/participant/likert.html"
    choices = list(enumerate(labels, 1))
    return forms.TypedChoiceField(choices=choices, coerce=int, widget=radios, **common)


def _limits(question: Question) -> tuple[float, float]:
    low, high = question.minimum, question.maximum
    limits = -LARGEST if low is None else low, LARGEST if high is None else high
    low, high = (int(limit) if limit == int(limit) else limit for limit in limits)
    return low, high


def _answer(question: Question, value: Any, **fields: Any) -> Answer:
    answer = Answer(key=question.key, **fields)
    if question.type == "text":
        answer.text = formats.clean(value)
    elif question.type in ("choice", "attention"):
        answer.text = question.options[value - 1]
        answer.passed = answer.text in question.accept if question.accept else None
    else:
        answer.number = value
        if question.type == "number" and question.when == "screening":
            low, high = _limits(question)
            answer.passed = low <= value <= high
    return answer
