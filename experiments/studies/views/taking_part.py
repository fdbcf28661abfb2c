"""A participant's pages. All but the first are at one address, which shows their current step."""

import secrets
from functools import wraps
from typing import Any
from urllib.parse import quote

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import Count, F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from experiments.studies import flow, privacy
from experiments.studies.arrivals import Arrival, arrival_from
from experiments.studies.models import Identity, Mode, Participant, Study
from experiments.studies.questionnaires import Questionnaire
from experiments.studies.views.access import View
from search.accounts.actors import acts_as, hold
from search.accounts.throttle import ARRIVALS, Throttle
from search.errors import Refusal
from search.models import Topic

GUESSES = Throttle("study codes", 100, 600)
WORDS_A_SECOND = 3


def study_view(view: View) -> View:
    """Turns a link's token into the study, in its language. A refusal becomes a plain notice."""

    @login_not_required
    @wraps(view)
    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        study = get_object_or_404(Study.objects.select_related("version"), token=token)
        translation.activate(study.design.language)
        try:
            return view(request, study)
        except Refusal as refusal:
            return _page(request, "notice", study, status=400, text=refusal)

    return guarded


@study_view
def join(request: HttpRequest, study: Study) -> HttpResponse:
    """The link. Until consent, the ids stay in the address and nothing is stored."""
    arrival, sequence = arrival_from(study, request.GET), _test_sequence(request, study)
    if not sequence:
        if arrival.person and (known := study.identities.filter(person=arrival.person).first()):
            return _resume(request, study, known, arrival)
        held = _held(request, study)
        if held and held.mode == Mode.REAL and not arrival.person:
            return redirect(study.step_url)
        flow.refuse_unless_open(study)
        if study.design.personal_links and not arrival.person:
            raise Refusal(_("This study needs the personal link that you were given."))
    key = request.POST.get("key", "")
    if "decline" in request.POST:
        if not sequence:
            _spend(request, ARRIVALS)
            with transaction.atomic():
                Study.objects.filter(pk=study.pk).update(declined=F("declined") + 1)
        return redirect(f"{reverse('join-declined', args=[study.token])}?{request.GET.urlencode()}")
    if not (key.isalnum() and 32 <= len(key) <= 64):
        return _page(request, "consent", study, key=secrets.token_hex(16), is_test=bool(sequence))
    _spend(request, ARRIVALS)
    try:
        participant = flow.enrol(
            study, key, arrival, Mode.TEST if sequence else Mode.REAL, sequence
        )
    except flow.AlreadyBegun:
        return _resume(request, study, study.identities.get(person=arrival.person), arrival)
    return _let_in(request, participant)


def _test_sequence(request: HttpRequest, study: Study) -> int | None:
    if "test" not in request.GET:
        return None
    if not (request.user.is_authenticated and study in Study.visible_to(request.user)):
        raise Http404
    numbers = map(str, range(1, len(study.design.sequences) + 1)) if study.version_id else ()
    if request.GET["test"] not in numbers:
        raise Refusal("Start a test from the study's own page.")
    return int(request.GET["test"])


def _resume(request: HttpRequest, study: Study, known: Identity, arrival: Arrival) -> HttpResponse:
    participant = known.participant
    is_repeat = participant.key and participant.key == request.POST.get("key")
    if is_repeat or acts_as(request, participant.actor):
        return _let_in(request, participant)
    if not flow.may_move(known, arrival):
        _spend(request, GUESSES)
        raise Refusal(_("You began this study in another browser. Please go on there."))
    if "move" not in request.POST:  # a preview of the link must not lock anybody out
        return _page(request, "move", study)
    flow.move_browser(participant)
    return _let_in(request, participant)


def _let_in(request: HttpRequest, participant: Participant) -> HttpResponse:
    """On a shared computer, the person before loses their hold."""
    name, entry = f"study:{participant.study_id}", [participant.pk, participant.actor_id]
    if request.session.get(name) != entry or not acts_as(request, participant.actor):
        request.session.pop(f"actor:{request.session.get(name, [0, 0])[1]}", None)
        request.session[name] = entry
        hold(request, participant.actor)
    return redirect(participant.study.step_url)


def _held(request: HttpRequest, study: Study) -> Participant | None:
    """Whoever this browser last took part as. They may since have moved to another."""
    entry = request.session.get(f"study:{study.pk}")
    return study.participants.select_related("actor").filter(pk=entry[0]).first() if entry else None


def _spend(request: HttpRequest, throttle: Throttle) -> None:
    if throttle.is_spent(request):
        raise Refusal(_("There have been too many attempts. Please try again in ten minutes."))
    throttle.count(request)


@study_view
def step(request: HttpRequest, study: Study) -> HttpResponse:
    if not (participant := _held(request, study)):
        raise Refusal(_("Please open the study with the link that you were given."))
    if not acts_as(request, participant.actor):
        raise Refusal(_("You moved this study to another browser. Please go on there."))
    if not participant.is_active:
        ids = Identity.objects.filter(participant=participant).values_list(*Arrival._fields).first()
        return _ending(request, study, participant.status, Arrival(*ids or ()), participant)
    if study.state == Study.State.CLOSED and participant.mode == Mode.REAL:
        return _page(request, "notice", study, participant, text=_("This study has closed."))

    current, is_posted = participant.current_step, request.method == "POST"
    if is_posted and request.POST.get("step") != participant.stamp:
        return redirect(study.step_url)
    if current.kind == "assess" and (page := _assess(request, participant)):
        return page
    form = Questionnaire(study.design.asks(current), request.POST if is_posted else None)
    if form.is_valid():
        flow.advance(participant, form)
        return redirect(study.step_url)
    if current.kind == "search" and (session := flow.session_of(participant)).is_open():
        return redirect(session)
    has_topic = current.kind in ("before-task", "after-task")
    topic = flow.topic_of(participant) if has_topic else None
    last = participant.assessments.order_by("pk").last() if current.kind == "assess" else None
    context = {"step": current, "form": form, "topic": topic, "previous": last}
    return _page(request, "step", study, participant, 400 if is_posted else 200, **context)


def _assess(request: HttpRequest, participant: Participant) -> HttpResponse | None:
    """The next document, or an earlier one again. None once all are graded."""
    study, own = participant.study, participant.assessments.select_related("item").order_by("pk")
    labels = study.design.labels
    if "grade" in request.POST:
        grade, pk = (
            whole_number(request.POST["grade"]),
            whole_number(request.POST.get("assessment", "")),
        )
        if 0 <= grade < len(labels):
            flow.assess(participant, pk, grade)
        return redirect(study.step_url)
    again = whole_number(request.GET.get("again", ""))
    ungraded = own.filter(grade=None)
    if not (shown := (again > 0 and own.filter(pk=again).first()) or ungraded.first()):
        flow.top_up(participant)
        shown = ungraded.first()
    if not shown or not study.version:
        return None
    context = {
        "assessment": shown,
        "previous": own.filter(pk__lt=shown.pk).last(),
        "counts": own.aggregate(all=Count("pk"), done=Count("grade")),
        "topic": Topic.objects.get(topic_set=study.topic_set_id or 0, external_id=shown.item.topic),
        "document": study.version.documents().get(external_id=shown.item.document),
        "grades": list(enumerate(labels))[::-1],
    }
    return _page(request, "assess", study, participant, 200, **context)


def whole_number(text: str) -> int:
    """-1 for anything else, which is no key and no grade."""
    return int(text) if text.isdecimal() and len(text) < 16 else -1


@study_view
def declined(request: HttpRequest, study: Study) -> HttpResponse:
    return _ending(request, study, "declined", arrival_from(study, request.GET))


def _ending(
    request: HttpRequest,
    study: Study,
    name: str,
    arrival: Arrival,
    participant: Participant | None = None,
) -> HttpResponse:
    """The page leaves by a refresh. `form-action` would block a form's redirect to a platform."""
    ending = study.design.endings[name]
    url = ending.redirect
    values = {"code": ending.code, "participant": arrival.person, "submission": arrival.submission}
    for word, value in values.items():
        url = url.replace(f"{{{word}}}", quote(value, safe=""))
    delay = 4 + len(ending.message.split()) // WORDS_A_SECOND
    context = {"name": name, "ending": ending, "url": url, "delay": delay}
    return _page(request, "ending", study, participant, 200, **context)


@study_view
def withdraw(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        held = _held(request, study)
        own = held if held and acts_as(request, held.actor) else None
        return _page(request, "withdraw", study, own)
    _spend(request, GUESSES)
    if not (participant := privacy.with_code(study, request.POST.get("code", ""))):
        return _page(request, "withdraw", study, status=400, is_wrong=True)
    privacy.erase(participant)
    return _page(request, "notice", study, text=_("You have withdrawn, and your data is erased."))


def _page(
    request: HttpRequest,
    template: str,
    study: Study,
    participant: Participant | None = None,
    status: int = 200,
    **context: Any,
) -> HttpResponse:
    context |= {"study": study, "design": study.design, "participant": participant}
    return render(request, f"studies/participant/{template}.html", context, status=status)
