import hashlib
import json
import uuid
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from search import formats
from search.accounts.actors import actor_of
from search.engine import Edits, System
from search.errors import Refusal
from search.indexing import current_version, open_index, searcher_for
from search.models import Actor, Collection, Round, SearchSession, Topic
from search.sessions import page as pages
from search.sessions import recording, services, snippets
from search.sessions.access import session_view
from search.sessions.policy import Policy
from search.sessions.system_form import system_from
from search.web import attachment, researcher

TOPICS_OFFERED = 2000


def start(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    return start_page(request, collection, actor_of(researcher(request)), Policy())


def start_page(
    request: HttpRequest,
    collection: Collection,
    actor: Actor,
    policy: Policy,
    system: System | None = None,
) -> HttpResponse:
    """The form that begins a search session, and its handling. The caller has checked access."""
    version = current_version(collection)
    topics = Topic.objects.filter(topic_set=collection.topic_set_id or 0)
    data = request.POST or request.GET
    topic = (
        topics.filter(external_id=formats.clean(data["topic"])).first()
        if data.get("topic")
        else None
    )
    query = formats.clean(data.get("query", "")) or (topic.query if topic else "")
    error = None
    try:
        system = system_from(data) if policy.allows["system"] and "model" in data else system
        if request.method == "POST":
            # What is refused, or has to be waited for, must leave no empty session behind.
            searcher_for(version, system := system or System()).index.count(query)
            sent = f"{data.get('key') or uuid.uuid4()} {version.pk} {topic} {system} {query}"
            key = hashlib.sha256(sent.encode()).hexdigest()
            session = services.start_session(actor, key, version, system, policy, topic=topic)
            return redirect(session.rounds.first() or services.next_round(session, query))
    except Refusal as refusal:
        error = refusal
    context = {
        "collection": collection,
        "policy": policy,
        "topics": topics.only("external_id", "query", "description")[:TOPICS_OFFERED],
        "topic": topic,
        "query": query,
        "system": system,
        "error": error,
        "key": uuid.uuid4().hex,
    }
    return render(request, "sessions/start.html", context, status=400 if error else 200)


def sessions(request: HttpRequest) -> HttpResponse:
    visible = Collection.visible_to(request.user)
    own = SearchSession.objects.filter(
        actor__user=researcher(request), version__collection__in=visible
    )
    latest = Round.objects.filter(session=OuterRef("pk")).order_by("-number")
    listed = own.select_related("version__collection", "topic").annotate(
        query=Subquery(latest.values("query")[:1]),
        round_count=Subquery(latest.values("number")[:1]),
        seen=Count("judgments__document", distinct=True),
    )
    page = Paginator(listed.order_by("-pk"), 50).get_page(request.GET.get("page"))
    return render(request, "sessions/list.html", {"page": page})


@session_view
def session(request: HttpRequest, session: SearchSession) -> HttpResponse:
    """Resume at the latest round or, when posted to, start the next one."""
    if request.method != "POST":
        latest = session.rounds.last()
        return redirect(latest) if latest else _page(request, session)
    data = request.POST
    query = formats.clean(data.get("query", ""))
    try:
        system = system_from(data) if "model" in data else None
        new = services.next_round(session, query, system, _edits(request, session, query))
    except Refusal as refusal:
        return _page(request, session, session.rounds.last(), error=refusal)
    if not request.headers.get("HX-Request"):
        return redirect(new)
    response = _page(request, session, new)
    response["HX-Push-Url"] = new.get_absolute_url()
    return response


def _edits(request: HttpRequest, session: SearchSession, query: str) -> Edits:
    """Edits belong to the query that they were made on."""
    data = request.POST
    if query != formats.clean(data.get("edited", query)):
        return Edits()
    index = open_index(session.version)
    typed = index.terms.take(index.count(data.get("word", "")).terms)
    added, removed = ({t for t in data.getlist(k) if t in index.terms} for k in ("add", "remove"))
    return Edits(sorted(added - removed | set(typed)), sorted(removed - set(typed)))


@session_view
def round(request: HttpRequest, session: SearchSession, number: int, page: int = 1) -> HttpResponse:
    shown = get_object_or_404(session.rounds, number=number)
    if not services.show_page(shown, page):
        return redirect(shown)
    return _page(request, session, shown, page)


def _page(
    request: HttpRequest,
    session: SearchSession,
    round: Round | None = None,
    page: int = 1,
    error: Refusal | None = None,
) -> HttpResponse:
    context: dict[str, Any] = {
        "session": session,
        "collection": session.version.collection,
        "allows": session.policy.allows,
        "error": error,
        # Drawn once, since every row has the same ones.
        "buttons": render_to_string("sessions/buttons.html", {"choices": pages.choices(session)}),
    }
    context |= pages.round_context(round, page) if round else {"system": System(**session.system)}
    return render(request, "sessions/round.html", context, status=400 if error else 200)


@session_view
def document(request: HttpRequest, session: SearchSession, number: int) -> HttpResponse:
    shown, index = get_object_or_404(session.rounds, number=number), open_index(session.version)
    found = get_object_or_404(session.version.documents(), external_id=request.GET.get("id", ""))
    text = snippets.highlighted(found.text, index.analyzer, pages.highlight_terms(shown, index))
    return render(request, "partials/document.html", {"document": found, "text": text})


@require_POST
@session_view
def record(request: HttpRequest, session: SearchSession) -> HttpResponse:
    try:
        recording.record(session, json.loads(request.body))
    except services.Closed as closed:
        return JsonResponse({"error": str(closed), "exit": session.policy.exit_url}, status=409)
    except (ValueError, RecursionError) as error:
        return JsonResponse({"error": str(error)}, status=400)
    return HttpResponse(status=204)


@session_view
def qrels(request: HttpRequest, session: SearchSession) -> HttpResponse:
    if not session.policy.allows["download"]:
        raise Http404
    topic = session.topic.external_id if session.topic else f"session-{session.pk}"
    marks = services.marks(session).items()
    grades = {document: mark.grade for document, mark in marks if mark.grade is not None}
    return attachment(f"session-{session.pk}.qrels", formats.qrels_lines({topic: grades}))
