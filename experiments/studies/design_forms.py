"""Each setting's meaning and limits, declared once. Pages and study files both pass through."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import RegexValidator, URLValidator

from experiments.studies.design import MOMENTS
from search import formats
from search.engine import System
from search.errors import Refusal
from search.sessions.policy import CONTROLS

MOST_DEPTH = 200
# The other controls would let a participant leave the condition, or mark in another way.
CONDITION_CONTROLS = ("retype", "scores", "terms", "edit", "movement", "explain")
NAME = RegexValidator(r"^[\w.-]+\Z", "Use only letters, digits, dots, hyphens and underscores.")


class Text(forms.CharField):
    def __init__(self, rows: int = 0, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows}) if rows else None
        defaults = {"required": False, "max_length": 50_000 if rows else 100, "widget": widget}
        options = defaults | options
        super().__init__(**options)

    def to_python(self, value: Any) -> str:
        return formats.clean(super().to_python(value) or "")


class Lines(forms.Field):
    """A list in a file; one item a line in a page."""

    def __init__(self, most: int, separators: str = "\n", **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": 4}), **options)
        self.most, self.separators = most, separators

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[str]:
        if not isinstance(value, list | tuple):
            value = re.split(f"[{self.separators}]", value or "")
        items = [text for item in value if (text := formats.clean(str(item)))]
        if not self.most >= len(items) == len(set(items)):
            raise forms.ValidationError(f"List {self.most:,} at most, and none twice.")
        return items


def _choice(*values: str, **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(value, value) for value in values], **options)


def _whole(least: int, most: int, text: str) -> forms.IntegerField:
    return forms.IntegerField(min_value=least, max_value=most, help_text=text)


def _switch(text: str) -> forms.BooleanField:
    return forms.BooleanField(required=False, help_text=text)


class SettingsForm(forms.Form):
    kind = _choice("search", "assessment", help_text="People search, or assess a pool.")
    language = forms.ChoiceField(
        choices=settings.LANGUAGES,
        help_text="Of participants' pages. All but English are model-translated: test them first.",
    )
    design = _choice("within", "between", help_text="Each person meets every condition, or one.")
    participants = _whole(1, 100_000, "How many you plan for. Later arrivals are still let in.")
    topics = Lines(1000, "\n,", help_text="Their ids, one a line.")
    practice_topic = Text(help_text="Comes first, and stays out of the analysis.")
    minutes_per_task = forms.FloatField(min_value=0, max_value=600, help_text="0 for no limit.")
    scale = Lines(10, help_text="A label for each grade, from not relevant up. Binary if empty.")
    unsure = _switch("Offer an Unsure button, in every condition.")
    title = Text(help_text="What participants see. They never see the study's name.")
    consent = Text(10, help_text="Nothing about a person is stored until they agree to this.")
    instructions = Text(8, help_text="Shown above irlab's own few lines on how to judge.")

    personal_links = _switch("Let in only the holders of links that you make.")
    participant_parameter = Text(validators=[NAME], required=True, help_text="In the link.")
    study_parameter = Text(validators=[NAME], required=True)
    submission_parameter = Text(validators=[NAME], required=True)
    idle_minutes = forms.FloatField(
        min_value=1, max_value=100_000, help_text="After this long away, a place is given up."
    )

    primary_measure = Text(help_text="It is tested on its own. The others are Holm-corrected.")
    attention_failures = _whole(1, 1000, "Failing this many checks, or all there are, ends it.")
    exclude_under_seconds = _whole(0, 36_000, "Exclude whoever spends less on any task.")
    exclude_under_judgments = _whole(0, 1000, "Exclude whoever judges fewer in any task.")
    exclude_late = _switch("Exclude whoever came back after their place was given up.")
    exclude_other_browser = _switch("Exclude whoever moved to another browser.")

    pool_systems = Lines(100, help_text="One a line, such as: bm25 rm3 pseudo=10")
    pool_runs = Lines(100, help_text="The names of run files.")
    pool_study = Text(help_text="The name of a study: everything that its participants saw.")
    pool_depth = _whole(1, MOST_DEPTH, "The top k of each system and run.")
    assessors_per_document = _whole(1, 100, "Never more than this.")
    documents_per_assessor = _whole(1, 2000, "Fewer, once the pool runs out.")

    def clean_scale(self) -> list[str]:
        if len(labels := self.cleaned_data["scale"]) == 1:
            raise forms.ValidationError("A scale needs two grades or more.")
        return list(labels)

    def clean_pool_systems(self) -> list[str]:
        try:
            return [str(System.parse(text)) for text in self.cleaned_data["pool_systems"]]
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


_TEXTS = "language title consent instructions"
_RECRUITING = (
    "participants personal_links participant_parameter study_parameter submission_parameter "
    "idle_minutes"
)
_RULES = "attention_failures exclude_late exclude_other_browser"
# The settings that each kind of study has, as its pages group them.
SECTIONS = {
    "search": {
        "tasks": "design topics practice_topic minutes_per_task scale unsure",
        "texts": _TEXTS,
        "recruiting": _RECRUITING,
        "analysis": f"primary_measure exclude_under_seconds exclude_under_judgments {_RULES}",
    },
    "assessment": {
        "pool": "topics pool_systems pool_runs pool_study pool_depth assessors_per_document "
        "documents_per_assessor scale",
        "texts": _TEXTS,
        "recruiting": _RECRUITING,
        "analysis": _RULES,
    },
}


def settings_of(kind: str) -> list[str]:
    return " ".join(SECTIONS[kind].values()).split()


class ConditionForm(forms.Form):
    name = Text(required=True, help_text="Participants never see it. The first is the baseline.")
    controls = forms.MultipleChoiceField(
        choices=[(name, CONTROLS[name]) for name in CONDITION_CONTROLS],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Any but the first can let a participant tell conditions apart.",
    )


class QuestionForm(forms.Form):
    when = _choice(*MOMENTS)
    key = Text(required=True, validators=[NAME], help_text="Its name in results and exports.")
    type = _choice("likert", "choice", "number", "text", "attention")
    text = Text(2, required=True)
    required = _switch("Checks and screening questions always are.")
    options = Lines(300, help_text="One a line. For Likert: the two ends, or every point.")
    accept = Lines(300, help_text="The options that pass an attention check or a screening.")
    points = _whole(2, 11, "Of a Likert item.")
    minimum = forms.FloatField(required=False, help_text="At screening, less is screened out.")
    maximum = forms.FloatField(required=False, help_text="At screening, more is screened out.")
    score = Text(validators=[NAME], help_text="Likert items with the same score are averaged.")
    reverse = _switch("Turn the item around in its score.")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        kind, options, accept = data["type"], data["options"], data["accept"]
        low, high = data["minimum"], data["maximum"]
        if kind == "likert" and len(options) > 2:
            data["points"] = len(options)
        has_options = kind in ("choice", "attention")
        decides = kind == "attention" or (kind == "choice" and data["when"] == "screening")
        for is_wrong, name, message in (
            ((has_options or options) and len(options) < 2, "options", "Give two or more."),
            (kind == "attention" and not accept, "accept", "Name the right answer."),
            (set(accept) - set(options), "accept", "Each must be one of the options."),
            (accept and not decides, "accept", "Only for a check, or a choice at screening."),
            (None not in (low, high) and low > high, "maximum", "It is below the minimum."),
            (kind != "number" and (low, high) != (None, None), "type", "Only a number has limits."),
            (data["score"] and kind != "likert", "score", "Only Likert items make a score."),
        ):
            if is_wrong:
                self.add_error(name, message)
        return data


class EndingForm(forms.Form):
    message = Text(4, help_text="If empty, a short one in the study's language.")
    code = Text(help_text="The platform's code for this ending. If empty, irlab makes one up.")
    redirect = Text(
        max_length=2000,
        validators=[URLValidator(["http", "https"])],
        help_text="Optional. {code}, {participant} and {submission} are filled in.",
    )
