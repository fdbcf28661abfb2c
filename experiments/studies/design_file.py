"""A design as a TOML file, read and written."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w
from django import forms

from experiments.studies import design_forms
from experiments.studies.design import ENDINGS, Condition, Design, Ending, Question
from search import formats
from search.engine import System
from search.errors import Refusal

MOST_BYTES = 2 * formats.limits.MB
TABLES = ("descriptions", "conditions", "questions", "endings")


class StudyFile(NamedTuple):
    name: str
    collection: str
    design: Design


def read(path: Path) -> StudyFile:
    if path.stat().st_size > MOST_BYTES:
        raise Refusal(f"{path.name}: a study file can have 2 MB at most.")
    text = formats.read_text(path)
    try:
        return parse(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"{path.name} is not valid TOML: {error}{_hint(text, error)}") from None
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal}") from None


def _hint(text: str, error: Exception) -> str:
    """Word processors and web pages put in characters that look right and are not."""
    where = re.search(r"at line (\d+)", str(error))
    if where and re.search("[“”‘’\N{NO-BREAK SPACE}]", text.split("\n")[int(where[1]) - 1]):
        return ". That line has a curly quote or a no-break space: type a plain one."
    return ""


def parse(data: dict[str, Any]) -> StudyFile:
    given = dict(data)
    name, collection = (_take(given, key, str, "text") for key in ("name", "collection"))
    if not name or not collection:
        raise Refusal("A study needs a name and a collection.")
    descriptions, endings = (_take(given, key, dict, "a table") for key in (TABLES[0], TABLES[3]))
    conditions, questions = (_take(given, key, list, f"[[{key}]] tables") for key in TABLES[1:3])
    kind = "assessment" if given.get("kind") == "assessment" else "search"
    _refuse_unknown(given, ["kind", *design_forms.settings_of(kind), *TABLES])
    _refuse_unknown(endings, ENDINGS, "endings: ")
    design = Design(
        **_cleaned(design_forms.SettingsForm, given, asdict(Design())),
        descriptions={
            id: formats.clean(_take(dict(descriptions), id, str, "text")) for id in descriptions
        },
        conditions=[_condition(each, f"condition {n}: ") for n, each in enumerate(conditions, 1)],
        questions=[
            Question(
                **_cleaned(design_forms.QuestionForm, q, asdict(Question()), f"question {n}: ")
            )
            for n, q in enumerate(questions, 1)
        ],
        endings={
            key: Ending(**_cleaned(design_forms.EndingForm, each, {}, f"endings.{key}: "))
            for key, each in endings.items()
        },
    )
    if stray := design.descriptions.keys() - set(design.all_topics):
        raise Refusal(f"descriptions: “{min(stray)}” is not one of the study's topics.")
    return StudyFile(formats.clean(name), formats.clean(collection), design)


def write(study: StudyFile) -> str:
    whole = study.design.as_dict()
    plain = asdict(Question())
    whole["questions"] = [
        {
            key: value
            for key, value in each.items()
            if key in ("when", "type") or (value != plain[key] and value != [])
        }
        for each in whole["questions"]
    ]
    for each in whole["conditions"]:
        parameters = sorted(each["parameters"].items())
        each["parameters"] = {key: value for key, value in parameters if value is not None}
    keys = ["kind", *design_forms.settings_of(study.design.kind), *filter(whole.get, TABLES)]
    head = {"name": study.name, "collection": study.collection}
    return tomli_w.dumps(head | {key: whole[key] for key in keys}, multiline_strings=True)


def _condition(table: Any, where: str) -> Condition:
    given = dict(_table(table, where))
    try:
        model, feedback = (_take(given, key, str, "text") or None for key in ("model", "feedback"))
        parameters = _take(given, "parameters", dict, "a table")
        if misplaced := parameters.keys() & {"model", "feedback", "self"}:
            raise Refusal(f"“{min(misplaced)}” is not a parameter.")
        system = System(model, feedback, **parameters)
    except Refusal as refusal:
        raise Refusal(f"{where}{refusal}") from None
    defaults = {"controls": list(Condition.controls)}
    return Condition.of(system, **_cleaned(design_forms.ConditionForm, given, defaults, where))


def _cleaned(
    kind: type[forms.Form], table: Any, defaults: dict[str, Any], where: str = ""
) -> dict[str, Any]:
    _refuse_unknown(_table(table, where), kind.base_fields, where)
    for key, value in table.items():
        # A form would turn any value into text, and most text into "true".
        field, items = kind.base_fields[key], value if isinstance(value, list) else [value]
        if isinstance(field, forms.BooleanField):
            fits, wanted = isinstance(value, bool), "true or false"
        else:
            is_list = isinstance(field, design_forms.Lines | forms.MultipleChoiceField)
            fits = is_list == (items is value) and all(type(x) in (str, int, float) for x in items)
            wanted = "a list of texts, in square brackets" if is_list else "one text or number"
        if not fits:
            raise Refusal(f"{where}{key} must be {wanted}.")
    form = kind(defaults | table)
    for key, errors in form.errors.items():
        choices = [str(value) for value, _ in getattr(form.fields[key], "choices", [])]
        hint = f" Choose from {', '.join(choices)}." if choices and key != "type" else ""
        raise Refusal(f"{where}{key}: {errors[0]}{hint}")
    return form.cleaned_data


def _take(table: dict[str, Any], key: str, kind: type, wanted: str) -> Any:
    if not isinstance(value := table.pop(key, kind()), kind):
        raise Refusal(f"{key} must be {wanted}.")
    return value


def _table(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Refusal(f"{where}it must be a table of keys and values.")
    return value


def _refuse_unknown(table: dict[str, Any], known: Iterable[str], where: str = "") -> None:
    names = list(known)
    for key in table:
        if key not in names:
            close = difflib.get_close_matches(key, names, 1)
            hint = f"Did you mean “{close[0]}”?" if close else f"It has {', '.join(names)}."
            raise Refusal(f"{where}there is no key “{key}” here. {hint}")
