"""Results, plots and exports of both kinds of study."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiments import charts
from experiments.studies import analysis, assessing, outcomes, privacy, tasks
from experiments.studies.models import Mode, Study
from experiments.studies.plots import PLOTS
from experiments.studies.views.access import mode_of, owner_view, page, viewer_view
from experiments.studies.views.taking_part import whole_number
from search import agreement, formats
from search.corpus.topics import store_qrels
from search.errors import Refusal
from search.models import Job, Topic
from search.web import attachment, researcher

PAIRS_SHOWN = 50


@viewer_view
def results(request: HttpRequest, study: Study) -> HttpResponse:
    design, mode = study.design, mode_of(request)
    if design.is_assessment:
        return _agreement(request, study, mode)
    count = outcomes.analysed(study, mode).count()
    found = analysis.results(design, outcomes.observations(study, mode)) if count else []
    measure = request.GET.get("measure", "")
    qrel_set = outcomes.qrel_set_of(study)
    return page(
        request,
        "results",
        study,
        count=count,
        results=found,
        plots=list(PLOTS),
        measure=measure if measure in design.measures else design.primary_measure,
        backgrounds=_backgrounds(study, mode),
        qrel_set=qrel_set,
        qrel_sets=study.collection.qrel_sets.defer("grades").order_by("-pk"),
        unjudged=[id for id in design.topics if qrel_set and id not in qrel_set.grades],
    )


def _backgrounds(study: Study, mode: str) -> list[tuple[str, int, str]]:
    labels = {question.key: question.text for question in study.design.questions}
    return [
        (labels.get(name, f"Score: {name}"), len(values), analysis.describe(values))
        for name, values in outcomes.backgrounds(study, mode).items()
    ]


@viewer_view
def plot(request: HttpRequest, study: Study, name: str, suffix: str) -> HttpResponse:
    measure, design = request.GET.get("measure", ""), study.design
    is_known = name in PLOTS and suffix in charts.CONTENT_TYPES and measure in design.measures
    if not (is_known and design.conditions and design.topics):
        raise Http404
    observed = outcomes.observations(study, mode_of(request))[measure]
    figure = PLOTS[name](design, design.measures[measure], observed, suffix)
    return HttpResponse(figure, charts.CONTENT_TYPES[suffix])


@require_POST
@owner_view
def choose_qrels(request: HttpRequest, study: Study) -> HttpResponse:
    sets = study.collection.qrel_sets.defer("grades")
    chosen = get_object_or_404(sets, pk=whole_number(request.POST.get("qrel_set", "")))
    Study.objects.filter(pk=study.pk).update(qrel_set=chosen)
    return redirect(f"{reverse('study-results', args=[study.pk])}?mode={mode_of(request)}")


def _agreement(request: HttpRequest, study: Study, mode: str) -> HttpResponse:
    verdicts, design = assessing.verdicts(study, mode), study.design
    units = [list(each.grades.values()) for each in verdicts]
    pairs = sorted(agreement.pairwise(each.grades for each in verdicts), key=lambda p: -p.overlap)
    disputed = [each for each in verdicts if each.is_disputed]
    listed = Paginator(disputed, 20).get_page(request.GET.get("page"))
    disputes = []
    if study.version:
        texts = study.version.documents().filter(external_id__in=[v.document for v in listed])
        documents = {each.external_id: each for each in texts}
        rows = Topic.objects.filter(topic_set=study.topic_set_id or 0)
        topics = {t.external_id: t for t in rows.filter(external_id__in=[v.topic for v in listed])}
        disputes = [(each, topics[each.topic], documents[each.document]) for each in listed]
    figures = {
        "pool": len(verdicts),
        "complete": sum(len(unit) >= design.assessors_per_document for unit in units),
        "overlap": sum(len(unit) > 1 for unit in units),
        "graded": sum(each.grade is not None for each in verdicts),
        "tied": sum(each.grade is None for each in disputed),
        "nominal": agreement.krippendorff_alpha(units),
        "ordinal": agreement.krippendorff_alpha(units, "ordinal"),
        "pairs": len(pairs),
    }
    return page(
        request,
        "agreement",
        study,
        figures=figures,
        pairs=pairs[:PAIRS_SHOWN],
        page=listed,
        disputes=disputes,
        scale=list(enumerate(design.labels)),
        backgrounds=_backgrounds(study, mode),
    )


@require_POST
@owner_view
def settle(request: HttpRequest, study: Study, item: int) -> HttpResponse:
    """Anything but a grade of the scale takes the settlement back."""
    grade = whole_number(request.POST.get("grade", ""))
    study.pool.filter(pk=item).update(
        settled=grade if 0 <= grade < len(study.design.labels) else None
    )
    number = whole_number(request.POST.get("page", "1"))
    return redirect(f"{reverse('study-results', args=[study.pk])}?page={number}#item-{item}")


@viewer_view
def qrels(request: HttpRequest, study: Study) -> HttpResponse:
    return attachment(f"{study.name}.qrels", formats.qrels_lines(assessing.qrels(study)))


@require_POST
@owner_view
def save_qrels(request: HttpRequest, study: Study) -> HttpResponse:
    if not (grades := assessing.qrels(study)):
        raise Refusal("No document has a grade yet.")
    with transaction.atomic():
        name = formats.clean(request.POST.get("name", "")) or study.name
        saved = store_qrels(study.collection, name, grades)
    messages.success(request, f"Saved as a qrel set of {study.collection}: {saved}.")
    return redirect("study-results", study.pk)


@viewer_view
def data(request: HttpRequest, study: Study) -> HttpResponse:
    checks = Job.objects.filter(key=f"study-verify:{study.pk}", state=Job.State.DONE)
    check, ids = checks.order_by("pk").last(), study.identities.count()
    return page(request, "data", study, check=check, ids=ids)


@require_POST
@viewer_view
def export(request: HttpRequest, study: Study) -> HttpResponse:
    owner, mode = researcher(request), mode_of(request)
    format = "xlsx" if request.POST.get("format") == "xlsx" else "csv"
    job = tasks.export.enqueue(
        f"Exporting {'the pilot of ' * (mode == Mode.PILOT)}{study}",
        {"study": study.pk, "mode": mode, "format": format},
        owner=owner,
        key=f"{privacy.export_key(study)}{owner.pk}:{mode}:{format}",
    )
    return redirect(job)


@require_POST
@viewer_view
def verify(request: HttpRequest, study: Study) -> HttpResponse:
    owner, key = researcher(request), f"study-verify:{study.pk}"
    job = tasks.verify.enqueue(f"Verifying {study}", {"study": study.pk}, owner=owner, key=key)
    return redirect(job) if job.owner == owner else redirect("study-data", study.pk)
