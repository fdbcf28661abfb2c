"""The pages and files of a finished experiment. They only lay out what the job computed."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_POST

import search
from experiments import access
from experiments.design import typed
from experiments.evaluation.significance import TIE
from experiments.models import Experiment
from experiments.report import exports, figures, prose, tables
from experiments.report.data import Report, Sweep
from experiments.report.rounds import Search
from search.errors import Refusal
from search.web import attachment, researcher

TOPICS_PER_PAGE = 50
ROUNDS_PER_PAGE = 6


class Shown:
    """A report, with the measure and the system that the address chooses."""

    def __init__(self, request: HttpRequest, experiment: Experiment) -> None:
        if not experiment.finished:
            raise Refusal(f"“{experiment}” has not finished, so it has no report yet.")
        self.request, self.experiment = request, experiment
        self.report = report = Report.of(experiment)
        self.measure = _place(request, "measure", report.measures, 0)
        numbers = [str(at) for at in range(len(report.rows))]
        self.row = _place(request, "system", numbers, [*report.ranked(self.measure), 0][0])
        self.exports = exports.Exports(experiment, report, self.measure)

    def page(self, template: str, **context: Any) -> HttpResponse:
        context |= {
            "experiment": self.experiment,
            "report": self.report,
            "measure": self.report.measures[self.measure],
            "system": self.row,
            "row": self.report.rows[self.row],
            "conditions": prose.conditions(self.experiment, self.report),
            "may_use": access.may_use_collection(self.request, self.experiment),
        }
        return render(self.request, f"experiments/{template}.html", context)


def _place(request: HttpRequest, name: str, choices: list[str], default: int) -> int:
    if (chosen := request.GET.get(name)) is None:
        return default
    if chosen not in choices:
        raise Http404(f"The experiment has no such {name}.")
    return choices.index(chosen)


def results(request: HttpRequest, experiment: Experiment) -> HttpResponse:
    shown = Shown(request, experiment)
    report, measure = shown.report, shown.measure
    lines = [
        {
            "place": place,
            "row": row,
            "cells": [
                (mean, report.is_best(row, at), row.tests[at].verdict if row.tests else 0)
                for at, mean in enumerate(row.means)
            ],
            "test": (test := row.tests[measure] if row.tests else None),
            "p": test and [prose.p_value(test.p_t_holm), prose.p_value(test.p_randomisation_holm)],
        }
        for place, row in enumerate(report.rows)
    ]
    return shown.page(
        "report",
        lines=lines,
        headline=prose.headline(report, measure),
        marks=prose.marks(report),
        method=prose.method(experiment, report),
        sweeps=[_sweep(report, sweep, measure) for sweep in report.sweeps],
        most_curves=figures.MOST_CURVES if len(lines) > figures.MOST_CURVES + 1 else None,
        most_intervals=figures.MOST_INTERVALS if len(lines) > figures.MOST_INTERVALS + 1 else None,
    )


def _sweep(report: Report, sweep: Sweep, measure: int) -> dict[str, Any]:
    best = sweep.settings[sweep.best]
    settings = sorted(sweep.settings, key=lambda setting: -setting.means[measure])
    return {
        "sweep": sweep,
        "figure": f"sweep-{sweep.row}",
        "name": report.rows[sweep.row].name,
        "held_out": report.rows[sweep.row].means[0],
        "best": best.means[0],
        "settings": [
            ([typed(value) for value in each.values], each.means[measure], each.folds, each is best)
            for each in settings
        ],
    }


def topics(request: HttpRequest, pk: int) -> HttpResponse:
    shown = Shown(request, access.visible(request, pk))
    report, measure = shown.report, shown.measure
    differences = report.differences(shown.row, measure)
    widest = max(TIE, *(abs(difference) for _, difference in differences))
    exhausted = sorted(set(range(len(report.topics))) - set(report.measured))
    if request.GET.get("order") == "losses":
        differences.reverse()
    listed: list[tuple[int, float | None]] = [*differences, *((at, None) for at in exhausted)]
    page = Paginator(listed, TOPICS_PER_PAGE).get_page(request.GET.get("page"))
    rows = shown.experiment.topic_set.topics.filter(
        external_id__in=[report.topics[at] for at, _ in page]
    )
    queries = dict(rows.values_list("external_id", "query"))
    lines = [
        {
            "id": report.topics[at],
            "query": queries[report.topics[at]],
            "baseline": float(report.by_topic[0, measure, at]),
            "value": float(report.by_topic[shown.row, measure, at]),
            "difference": difference,
            "bar": round(50 * abs(difference or 0) / widest),
            "bar_start": round(50 + 50 * min(difference or 0, 0) / widest),
        }
        for at, difference in page
    ]
    return shown.page("topics", page=page, lines=lines, figure=f"differences-{shown.row}")


def topic(request: HttpRequest, pk: int) -> HttpResponse:
    shown = Shown(request, experiment := access.visible(request, pk))
    place = _place(request, "id", shown.report.topics, 0)
    need = get_object_or_404(experiment.topic_set.topics, external_id=shown.report.topics[place])
    searched = Search(experiment, shown.report, shown.row, place)
    numbers = range(len(searched.outcome.rounds))
    page = Paginator(numbers, ROUNDS_PER_PAGE).get_page(request.GET.get("page"))
    steps = [searched.step(number) for number in page]
    if access.may_use_collection(request, experiment):
        for step in steps:
            searched.add_text(step, need.query)
    tuned = any(sweep.row == shown.row for sweep in shown.report.sweeps)
    return shown.page(
        "topic",
        topic=need,
        page=page,
        steps=steps,
        left_out=searched.trial is None,
        relevant=int((searched.outcome.grades >= 1).sum()),
        setting=experiment.design.systems[searched.source] if tuned else None,
    )


def downloads(request: HttpRequest, pk: int) -> HttpResponse:
    shown = Shown(request, access.visible(request, pk))
    offered, report = shown.exports, shown.report
    return shown.page(
        "export",
        quick=offered.workbook_is_quick,
        tables=[
            (name, sheet.title, f"{name}.tex" in offered.files)
            for name, sheet in tables.sheets(report).items()
        ],
        figures=[
            (name, title)
            for name, (title, _) in offered.figures.items()
            if not name.startswith("differences")
        ],
        runs=[(offered.run_name(at), row.name) for at, row in enumerate(report.rows)],
    )


def file(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    shown = Shown(request, access.visible(request, pk))
    offered = shown.exports
    if name not in offered.files:
        raise Http404("The report has no such file.")
    if name == exports.WORKBOOK and not offered.workbook_is_quick:
        return redirect("experiment-export", pk)
    suffix = name.rpartition(".")[2]
    content_type = exports.CONTENT_TYPES.get(suffix, "text/plain; charset=utf-8")
    if suffix != "svg":
        return attachment(offered.download_name(name), offered.files[name](), content_type)
    # A figure never changes, so a browser that has it need only be told that it still may.
    tag = f'"{shown.experiment.created.timestamp()}-{search.__version__}"'
    response = get_conditional_response(request, tag) or attachment(
        offered.download_name(name), offered.files[name](), content_type
    )
    response["ETag"], response["Cache-Control"] = tag, "private, no-cache"
    return response


@require_POST
def prepare(request: HttpRequest, pk: int) -> HttpResponse:
    """The files that take a job to make."""
    shown = Shown(request, access.visible(request, pk))
    name = exports.WORKBOOK if "workbook" in request.POST else exports.ARCHIVE
    job = exports.export.enqueue(
        f"Exporting {shown.experiment}",
        {"experiment_id": pk, "name": name, "measure": shown.measure},
        owner=researcher(request),
        key=f"export:{pk}:{request.user.pk}:{name}:{shown.measure}",
    )
    return redirect(job)
