"""A study's participants: one by one, replayed, excluded and erased."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Substr
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from experiments.studies import privacy, replay
from experiments.studies.models import Study, Task
from experiments.studies.outcomes import Scorer
from experiments.studies.views.access import mode_of, owner_view, page, viewer_view
from search import formats
from search.errors import Refusal
from search.sessions import snippets
from search.sessions.services import marks
from search.sessions.system_form import system_from
from search.web import attachment, on_disk

ROUNDS_A_PAGE = 10


@viewer_view
def participants(request: HttpRequest, study: Study) -> HttpResponse:
    people = study.participants.filter(mode=mode_of(request)).order_by("number")
    listed = Paginator(people, 50).get_page(request.GET.get("page"))
    return page(request, "participants", study, page=listed)


@viewer_view
def participant(request: HttpRequest, study: Study, who: int) -> HttpResponse:
    person, scorer = get_object_or_404(study.participants, pk=who), Scorer(study)
    tasks = [(t, scorer.measures(t.topic, vars(t))) for t in person.tasks.order_by("position")]
    answers = person.answers.order_by("pk")
    return page(request, "participant", study, person=person, tasks=tasks, answers=answers)


@require_POST
@owner_view
def exclude(request: HttpRequest, study: Study, who: int) -> HttpResponse:
    person = get_object_or_404(study.participants, pk=who)
    reason = formats.clean(request.POST.get("reason", "")) or "by the researcher"
    privacy.set_excluded(person, "" if "include" in request.POST else reason)
    return redirect(person)


@viewer_view
def task(request: HttpRequest, study: Study, task: int) -> HttpResponse:
    """Each round as it was shown and, given a system, what that would have ranked."""
    tasks = Task.objects.filter(participant__study=study)
    found = get_object_or_404(tasks.select_related("participant", "session__version"), pk=task)
    session = found.session
    system = system_from(request.GET) if "model" in request.GET else None
    listed = Paginator(session.rounds.all(), ROUNDS_A_PAGE).get_page(request.GET.get("page"))
    rankings = [
        [
            [id for id, _ in each.shown],
            *([replay.counterfactual(found, each, system)] if system else []),
        ]
        for each in listed
    ]
    ids = {id for sides in rankings for side in sides for id in side}
    texts = session.version.documents().filter(external_id__in=ids)
    headings = {
        id: snippets.heading(title, text, 70)
        for id, title, text in texts.values_list("external_id", "title", Substr("text", 1, 400))
    }
    relevant, marked = Scorer(study).relevant.get(found.topic, set()), marks(session)
    rounds = [
        (each, [[(id, headings[id], id in relevant, marked.get(id)) for id in s] for s in sides])
        for each, sides in zip(listed, rankings, strict=True)
    ]
    return page(request, "task", study, task=found, system=system, page=listed, rounds=rounds)


@owner_view
def payments(request: HttpRequest, study: Study) -> HttpResponse:
    lines = formats.csv_lines(privacy.PAYMENT_COLUMNS, privacy.payments(study))
    return attachment(f"{study.name}-payments.csv", lines, "text/csv; charset=utf-8")


@require_POST
@owner_view
def platform(request: HttpRequest, study: Study) -> HttpResponse:
    """What is done with platform ids: import submissions, erase a person, or purge them all."""
    if upload := request.FILES.get("submissions"):
        with on_disk(upload) as path:
            ours, returned = privacy.exclude_returned(study, path)
        done = f"Participants in that file: {ours:,}. Excluded as returned: {returned:,}."
    elif "purge" in request.POST:
        done = f"Platform ids purged: {privacy.purge_ids(study):,}."
    else:
        person = formats.clean(request.POST.get("person", ""))
        if not (identity := study.identities.filter(person=person).first()):
            raise Refusal(f"Nobody in this study has the id “{person}”.")
        privacy.erase(identity.participant)
        done = "That participant is erased. Only a count of withdrawals remains."
    messages.success(request, done)
    return redirect("study-data", study.pk)
