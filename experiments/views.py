from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from experiments import access, services
from experiments.design import typed
from experiments.forms import ExperimentForm, block
from experiments.models import Experiment
from experiments.report import prose
from experiments.report.views import results
from search.errors import Refusal
from search.models import Job
from search.web import researcher

PER_PAGE = 25


def experiments(request: HttpRequest) -> HttpResponse:
    visible = Experiment.visible_to(request.user).select_related("version__collection", "owner")
    pages = Paginator(visible.defer("settings").order_by("-pk"), PER_PAGE)
    page = pages.get_page(request.GET.get("page"))
    running = any(each.state == Job.State.RUNNING for each in page)
    return render(request, "experiments/list.html", {"page": page, "running": running})


def new(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """The form, which is filled in from the experiment `pk` for a clone."""
    original = None if pk is None else _repeatable(request, pk)
    if request.method != "POST":
        form = ExperimentForm(researcher(request), original)
        wanted = [
            each for each in form.collections if str(each.pk) == request.GET.get("collection")
        ]
        if not original and (collections := wanted or form.collections):
            form.initial["qrels"] = collections[0].qrel_set_id
        return render(request, "experiments/new.html", {"form": form, "original": original})
    form = ExperimentForm(researcher(request), original, request.POST, request.FILES)
    if not request.headers.get("HX-Request"):
        return redirect(form.start())
    try:
        return HttpResponseClientRedirect(form.start().get_absolute_url())
    except Refusal as refusal:  # only the message is swapped in, so chosen files stay chosen
        return render(request, "experiments/refused.html", {"cause": refusal}, status=400)


def system_block(request: HttpRequest) -> HttpResponse:
    return render(request, "experiments/system.html", {"each": block()})


def experiment(request: HttpRequest, pk: int) -> HttpResponse:
    """Its progress, and then its report."""
    experiment = access.visible(request, pk)
    if request.headers.get("HX-Request") and experiment.state != Job.State.RUNNING:
        return HttpResponseClientRefresh()
    if experiment.state == Job.State.DONE:
        return results(request, experiment)
    context = {
        "experiment": experiment,
        "working": experiment.jobs.filter(state=Job.State.RUNNING).order_by("pk"),
        "failed": experiment.jobs.filter(state=Job.State.FAILED).first(),
        "may_use": access.may_use_collection(request, experiment),
    }
    return render(request, "experiments/progress.html", context)


def setup(request: HttpRequest, pk: int) -> HttpResponse:
    experiment = access.visible(request, pk)
    systems = [
        (
            entry.name,
            [
                (name, ", ".join(map(typed, dict(entry.sweep).get(name, [value]))))
                for name, value in entry.system.settings.items()
            ],
        )
        for entry in experiment.design.compared
    ]
    context = {
        "experiment": experiment,
        "systems": systems,
        "stopping": prose.stopping_rule(experiment.design.searcher),
        "runs": experiment.runs.defer("data"),
        "may_use": access.may_use_collection(request, experiment),
    }
    return render(request, "experiments/setup.html", context)


def _repeatable(request: HttpRequest, pk: int) -> Experiment:
    experiment = access.visible(request, pk)
    if not access.may_use_collection(request, experiment):
        raise Refusal(f"The collection “{experiment.version.collection}” is not shared with you.")
    return experiment


@require_POST
def run_again(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(services.run_again(researcher(request), _repeatable(request, pk)))


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    services.cancel(experiment := access.owned(request, pk))
    return redirect(experiment)


@require_POST
def resume(request: HttpRequest, pk: int) -> HttpResponse:
    services.resume(experiment := access.owned(request, pk))
    return redirect(experiment)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    services.delete(experiment := access.owned(request, pk))
    messages.success(request, f"“{experiment}” was deleted.")
    return redirect("experiments")
