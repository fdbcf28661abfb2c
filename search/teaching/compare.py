"""One query and one set of judgments under several systems."""

from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render

from search.engine import MODELS, System
from search.errors import Refusal
from search.indexing import current_version, searcher_for
from search.models import Collection, IndexVersion
from search.sessions.system_form import system_from
from search.teaching import columns, drawing

SLOTS = "abcd"
OVERLAP_DEPTHS = (10, 100)


def compare(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    data, version = request.GET, current_version(collection)
    judgments, systems = _judgments(data), _first_systems(data.get("like", ""))
    used = data.getlist("use") if "a-model" in data else list(SLOTS)
    context: dict[str, Any] = {"collection": collection, "judgments": judgments}
    try:
        for slot in SLOTS:
            if f"{slot}-model" in data:
                systems[slot] = system_from(data, f"{slot}-")
        if data.get("query", "").strip():
            chosen = {slot.upper(): systems[slot] for slot in SLOTS if slot in used}
            context |= _compared(version, chosen, data["query"], judgments, "hide" in data)
    except Refusal as refusal:
        context["error"] = refusal
    context["slots"] = [(slot, f"{slot}-", systems[slot], slot in used) for slot in SLOTS]
    status = 400 if "error" in context else 200
    return render(request, "teaching/compare.html", context, status=status)


def _first_systems(like: str) -> dict[str, System]:
    """Each model with its defaults, after the system of the search that led here."""
    first = System.parse(like) if like else System()
    others = [System(model) for model in MODELS if model != first.model]
    return dict(zip(SLOTS, [first, *others], strict=False))


def _judgments(data: QueryDict) -> dict[str, int]:
    """Those carried along, and the button just pressed, which clears the grade that it repeats."""
    grades = dict.fromkeys(data.getlist("nonrelevant"), 0)
    grades |= dict.fromkeys(data.getlist("relevant"), 1)
    for grade, button in enumerate(("reject", "accept")):
        if (id := data.get(button)) and grades.pop(id, None) != grade:
            grades[id] = grade
    return grades


def _compared(
    version: IndexVersion,
    systems: dict[str, System],
    query: str,
    judgments: dict[str, int],
    hide_judged: bool,
) -> dict[str, Any]:
    if not systems:
        raise Refusal("Tick at least one system.")
    exclude = list(judgments) if hide_judged else []
    rankings = [
        searcher_for(version, system).search(query, judgments, exclude=exclude, top=columns.DEPTH)
        for system in systems.values()
    ]
    marks = [{id: str(grade) for id, grade in judgments.items()}] * len(rankings)
    overlaps = []
    for depth in OVERLAP_DEPTHS:
        tops = [set(ranking.ids[:depth]) for ranking in rankings]
        shared = np.array([[len(one & other) for other in tops] for one in tops])
        overlaps.append((depth, drawing.matrix(systems, systems, shared)))
    return {
        "chart": list(zip(systems.items(), columns.columns(version, rankings, marks), strict=True)),
        "overlaps": overlaps if len(systems) > 1 else [],
        "notices": dict.fromkeys(notice for ranking in rankings for notice in ranking.notices),
        "ignored": rankings[0].ignored,
    }
