"""The dashboard, and what a researcher does with a study that has a design."""

from collections import Counter

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from experiments.studies import arrivals, assessing, lifecycle, places, tasks
from experiments.studies.models import Study
from experiments.studies.pilot import Pilot
from experiments.studies.views.access import mode_of, owner_view, page, viewer_view
from search import formats
from search.errors import Refusal
from search.web import attachment, public_url, researcher


@viewer_view
def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    design, mode = study.design, mode_of(request)
    problems = lifecycle.problems(study) if study.is_draft else []
    people = study.participants.filter(mode=mode).only("study", "status", "held_until", "excluded")
    standings = Counter("excluded" if who.excluded else who.standing for who in people)
    filled = [] if problems else places.by_sequence(study, mode)
    each, left = divmod(design.participants, len(filled) or 1)
    grid = [
        {
            "number": at + 1,
            "places": filled[at],
            "wanted": each + (at < left),
            "cells": [
                (cell.condition, design.conditions[cell.condition].name, design.topics[cell.topic])
                for cell in design.sequences[at]
            ],
        }
        for at in range(len(filled))
    ]
    counts = {name.replace("-", "_"): count for name, count in standings.items()}
    link = public_url(request, study.link)
    return page(
        request,
        "progress" if request.headers.get("HX-Request") else "dashboard",
        study,
        problems=problems,
        grid=grid,
        counts=counts,
        pool=assessing.progress(study, mode) if design.is_assessment else None,
        link=link,
        platform_link=link + arrivals.platform_query(study),
        local=lifecycle.LOCAL_LINK if lifecycle.is_local(link) else "",
    )


@require_POST
@owner_view
def change_state(request: HttpRequest, study: Study) -> HttpResponse:
    action = request.POST.get("action")
    if action == "launch":
        lifecycle.launch(study)
        messages.success(request, "The study is open. Its design, topics and index are frozen.")
    elif action == "pause":
        lifecycle.pause(study)
    elif action == "close":
        lifecycle.close(study)
    elif action == "delete" and study.state in (Study.State.DRAFT, Study.State.CLOSED):
        arguments, lease = {"study": study.pk}, f"study:{study.pk}"
        title, owner = f"Deleting {study}", study.owner
        return redirect(tasks.delete.enqueue(title, arguments, owner=owner, lease=lease))
    else:
        raise Refusal("Only a draft or a closed study can be deleted.")
    return redirect(study)


@require_POST
@viewer_view
def clone(request: HttpRequest, study: Study) -> HttpResponse:
    name = formats.clean(request.POST.get("name", ""))
    return redirect("study-design", lifecycle.clone(study, researcher(request), name).pk)


@require_POST
@viewer_view
def test(request: HttpRequest, study: Study) -> HttpResponse:
    if not (sequence := request.POST.get("sequence", "")).isdecimal():
        raise Http404
    lifecycle.prepare(study)
    return redirect(f"{study.link}?test={sequence}")


@require_POST
@owner_view
def pilot(request: HttpRequest, study: Study) -> HttpResponse:
    try:
        bots, percent = int(request.POST["bots"]), float(request.POST["dropout"])
    except (KeyError, ValueError):
        raise Refusal("A pilot needs a number of bots, and a dropout in percent.") from None
    return redirect(tasks.start_pilot(study, study.owner, Pilot(bots, percent / 100)))


@require_POST
@owner_view
def personal_links(request: HttpRequest, study: Study) -> HttpResponse:
    typed = map(formats.clean, request.POST.get("people", "").splitlines())
    people = list(dict.fromkeys(filter(None, typed)))
    people = people or [f"P{n:03}" for n in range(1, study.design.participants + 1)]
    if max(map(len, people)) > arrivals.ID_CHARACTERS:
        raise Refusal(f"A label can have {arrivals.ID_CHARACTERS} characters at most.")
    rows = [(each, public_url(request, arrivals.personal_link(study, each))) for each in people]
    lines = formats.csv_lines(("person", "link"), rows)
    return attachment(f"{study.name}-links.csv", lines, "text/csv; charset=utf-8")
