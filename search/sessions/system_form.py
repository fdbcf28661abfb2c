"""Choosing a system in a form. `{% system_fields system prefix %}` draws the fields."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import get_language

from search.engine import METHODS, MODELS, System
from search.engine.system import methods_for, parameters_of
from search.errors import Refusal


def system_from(data: Mapping[str, Any], prefix: str = "") -> System:
    """Fields that were drawn for another model or method than the chosen one do not count."""
    model, feedback = data.get(f"{prefix}model") or None, data.get(f"{prefix}feedback") or None
    drawn_model, _, drawn_feedback = data.get(f"{prefix}drawn", f"{model} {feedback}").partition(
        " "
    )
    if drawn_model != str(model):
        return System(model)
    system = System(model, feedback)
    same_method = drawn_feedback == str(feedback)
    declared = parameters_of(system.model, system.feedback if same_method else "none")
    values = {each.name: data.get(f"{prefix}set-{each.name}", "") for each in declared}
    return System(model, feedback, **{name: text for name, text in values.items() if text.strip()})


def system_fields(system: System | None = None, prefix: str = "") -> str:
    return _drawn(system or System(), prefix, get_language())


@lru_cache(256)
def _drawn(system: System, prefix: str, language: str) -> str:
    parameters = parameters_of(system.model, system.feedback)
    context = {
        "system": system,
        "prefix": prefix,
        "models": [(name, model.label) for name, model in MODELS.items()],
        "methods": [(name, METHODS[name].label) for name in methods_for(system.model)],
        "parameters": [(each, _typed(system.settings[each.name])) for each in parameters],
    }
    return render_to_string("partials/system.html", context)


def _typed(value: object) -> str:
    return "" if value is None else str(value).lower()


@login_not_required
def redraw(request: HttpRequest) -> HttpResponse:
    """The fields again, after the model or the method was changed."""
    prefix = request.GET.get("system-prefix", "")[:40]
    try:
        system = system_from(request.GET, prefix)
    except Refusal:  # a half-typed value must not block the change
        system = system_from({k: v for k, v in request.GET.items() if "set-" not in k}, prefix)
    return HttpResponse(system_fields(system, prefix))
