"""Rounds of a search session. Pages and simulated participants call the same functions."""

from contextlib import suppress
from typing import Any, NamedTuple

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from search import __version__
from search.engine import Edits, Ranking, System
from search.errors import Refusal
from search.indexing import searcher_for
from search.models import Actor, IndexVersion, Judgment, Round, SearchSession
from search.sessions.policy import Policy

PAGE_SIZE = 10


class Closed(Refusal):
    def __init__(self) -> None:
        super().__init__(_("This search is over."))


class Mark(NamedTuple):
    grade: int | None  # None is unsure
    round: int


def start_session(
    actor: Actor,
    key: str,
    version: IndexVersion,
    system: System,
    policy: Policy | None = None,
    **fields: Any,
) -> SearchSession:
    """The actor's session with this key, made if need be. `fields` are `topic` and `deadline`."""
    rules = policy.as_dict() if policy else {}
    defaults = {"version": version, "system": system.as_dict(), "rules": rules, **fields}
    return SearchSession.objects.get_or_create(actor=actor, key=key, defaults=defaults)[0]


def marks(session: SearchSession) -> dict[str, Mark]:
    """The judgments in force, by document, in the order in which they were last made."""
    current: dict[str, Mark] = {}
    rows = session.judgments.order_by("pk").values_list("document", "state", "grade", "round")
    for document, state, grade, number in rows:
        current.pop(document, None)
        if state != Judgment.State.CLEARED:
            current[document] = Mark(grade, number)
    return current


def next_round(
    session: SearchSession, query: str, system: System | None = None, edits: Edits | None = None
) -> Round:
    """Rank from the query and every judgment so far, leaving the judged documents out.

    If nothing differs from the latest round, that is the answer, so that a repeated request
    adds nothing. What the policy does not allow is ignored.
    """
    if not session.is_open():
        raise Closed
    allows, latest = session.policy.allows, session.rounds.last()
    if not allows["retype"] and (latest or session.topic):
        query = latest.query if latest else session.topic.query  # type: ignore[union-attr]
    system = system if system and allows["system"] else System(**session.system)
    inputs = {
        "query": query,
        "system": system.as_dict(),
        "judgments": sorted([document, *mark] for document, mark in marks(session).items()),
        "edits": [sorted(set(terms)) for terms in (edits if edits and allows["edit"] else Edits())],
    }
    if latest and all(getattr(latest, name) == value for name, value in inputs.items()):
        return latest

    number = latest.number + 1 if latest else 1
    new = Round(session=session, number=number, irlab_version=__version__, **inputs)
    ranking = new.rank(searcher_for(session.version, system), PAGE_SIZE + 1)
    words = ranking.words
    new.terms = [[term, words[term], weight] for term, weight in ranking.query.items()]
    new.remarks = {
        "notices": [notice.name for notice in ranking.notices],
        "ignored": ranking.ignored,
        "suggested": list(ranking.suggestions().items()) if allows["edit"] else [],
    }
    _show(new, ranking, PAGE_SIZE)
    with suppress(IntegrityError), transaction.atomic():
        new.save()
        return new
    return next_round(session, query, system, edits)  # another request took this number


def show_page(round: Round, page: int) -> bool:
    """Record a page as shown. False if it is not there, or is not the next one."""
    count, start = len(round.shown), (page - 1) * PAGE_SIZE
    if start == count and round.has_more and round.session.is_open():
        searcher = searcher_for(round.session.version, System(**round.system))
        _show(round, round.rank(searcher, start + PAGE_SIZE + 1), start + PAGE_SIZE)
        with transaction.atomic():
            stored = (
                Round.objects.select_for_update().values_list("shown", flat=True).get(pk=round.pk)
            )
            if len(stored) == count:
                round.save(update_fields=["shown", "has_more"])
    return page == 1 or 0 < start < len(round.shown)


def _show(round: Round, ranking: Ranking, count: int) -> None:
    shown = round.shown or []
    round.shown = shown + [list(hit) for hit in ranking][len(shown) : count]
    round.has_more = len(ranking) > count
