"""The arithmetic behind a search session. The search page asks for these only when wanted."""

from collections.abc import Iterable
from functools import wraps
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from search.engine import Ranking, System
from search.engine.matrix import Vector
from search.engine.models import g
from search.indexing import NotReady, searcher_for
from search.models import Round, SearchSession
from search.sessions.access import View, session_view
from search.sessions.page import TERMS_SHOWN, mark_text
from search.sessions.services import marks
from search.teaching import columns, why
from search.teaching.correlations import correlated

ROUNDS_CHARTED = 6
RELATED = 8


def explaining(view: View) -> View:
    """A session's view, if its policy shows the arithmetic."""

    @session_view
    @wraps(view)
    def guarded(request: HttpRequest, session: SearchSession, **kwargs: Any) -> HttpResponse:
        if not session.policy.allows["explain"]:
            raise Http404
        try:
            return view(request, session, **kwargs)
        except NotReady as waiting:
            if not request.headers.get("HX-Request"):
                raise
            return render(request, "teaching/waiting.html", {"job": waiting.job}, status=202)

    return guarded


@explaining
def score(request: HttpRequest, session: SearchSession, number: int) -> HttpResponse:
    """Why this score and, after the first round, why it moved."""
    id, round = request.GET.get("id", ""), get_object_or_404(session.rounds, number=number)
    before = session.rounds.filter(number=number - 1).first()
    ranking = _replayed(round, max(columns.DEPTH, len(round.shown)))
    context = {"session": session, "id": id, "why": why.score(ranking.explain(id))}
    if before:
        context |= {"before": before, "after": round}
        context["moved"] = why.moved(_replayed(before), ranking, id)
    return render(request, "teaching/result.html", context)


@explaining
def flow(request: HttpRequest, session: SearchSession) -> HttpResponse:
    """The rank-flow chart, and one document's change between any two rounds."""
    rounds = {str(round.number): round for round in session.rounds.all()}
    if not rounds:
        return redirect(session)
    last = len(rounds)
    after = rounds.get(request.GET.get("to", "")) or rounds[str(last)]
    before = rounds.get(request.GET.get("from", "")) or rounds[str(max(after.number - 1, 1))]
    end = min(last, max(after.number + 1, ROUNDS_CHARTED))
    charted = list(rounds.values())[:end][-ROUNDS_CHARTED:]
    rankings = {round: _replayed(round) for round in {*charted, before, after}}
    judged = {id: mark_text(mark) for id, mark in marks(session).items()}
    chart = columns.columns(
        session.version, [rankings[round] for round in charted], [judged] * len(charted)
    )
    context = {
        "session": session,
        "collection": session.version.collection,
        "chart": list(zip(charted, chart, strict=True)),
        "numbers": range(1, last + 1),
        "before": before,
        "after": after,
    }
    if last > 1 and (id := request.GET.get("id") or next(iter(rankings[after].ids), "")):
        context |= {"id": id, "moved": why.moved(rankings[before], rankings[after], id)}
        context["title"] = columns.titles_of(session.version, [id])[id]
    return render(request, "teaching/flow.html", context)


@explaining
def related(request: HttpRequest, session: SearchSession, number: int) -> HttpResponse:
    """Terms close to the round's query under G, other than those that the page has already."""
    round = get_object_or_404(session.rounds, number=number)
    model, correlations = correlated(session.version)
    shown: Iterable[list[str]] = (*round.terms, *round.remarks["suggested"])
    taken = {term for term, *_ in shown} | set(round.edits[1])
    # The heaviest terms, which feedback has steered towards the sense that is wanted.
    heaviest = {term: weight for term, _, weight in round.terms[:TERMS_SHOWN] if weight > 0}
    query = Vector(model.index.terms.find(list(heaviest)), np.array(list(heaviest.values())))
    # A term of a single document would find nothing new.
    terms = g.closest(correlations, query, RELATED + len(taken), at_least=2).terms
    pairs = zip(model.index.terms.take(terms), model.index.words.take(terms), strict=True)
    offered = [pair for pair in pairs if pair[0] not in taken][:RELATED]
    return render(request, "teaching/related.html", {"related": offered})


@explaining
def compare(request: HttpRequest, session: SearchSession, number: int) -> HttpResponse:
    """On to the comparison of systems, with a round's query and the judgments so far."""
    round, judged = get_object_or_404(session.rounds, number=number), marks(session).items()
    query = {
        "query": round.query,
        "relevant": [id for id, mark in judged if mark.grade],
        "nonrelevant": [id for id, mark in judged if mark.grade == 0],
        "like": str(System(**round.system)),
    }
    return redirect(reverse("compare", args=[session.version.collection_id], query=query))


def _replayed(round: Round, depth: int = columns.DEPTH) -> Ranking:
    return round.rank(searcher_for(round.session.version, System(**round.system)), depth)
