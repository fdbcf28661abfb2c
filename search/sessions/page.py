"""What the search page shows of a round, within the session's policy."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models.functions import Substr
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from search.engine import Index, System
from search.indexing import open_index
from search.models import Round, SearchSession
from search.sessions import snippets
from search.sessions.services import PAGE_SIZE, Mark, marks

TERMS_SHOWN = 10
HIGHLIGHTED_TERMS = 8
# These two concern the typed query. The engine's other notices would reveal the system.
QUERY_NOTICES = {
    "EMPTY": gettext_lazy("Type some words to search for."),
    "STOPWORDS": gettext_lazy("These words are too common to search for. Add a more specific one."),
}
SYSTEM_NOTICES = {
    "EMPTIED": gettext_lazy("Feedback left no terms, so the typed query was used."),
    "PSEUDO": gettext_lazy("Pseudo feedback uses the top documents, not your judgments."),
    "SETTLED": gettext_lazy("The refinement stopped when the order settled."),
    "CYCLE": gettext_lazy("The refinement stopped because an earlier order came back."),
    "LIMIT": gettext_lazy("The refinement stopped after 20 iterations."),
}


@dataclass
class Row:
    id: str
    heading: str
    mark: str
    rank: str = ""
    score: float = 0
    snippet: str = ""
    movement: str = ""


class Term(NamedTuple):
    term: str
    word: str
    weight: float
    share: str  # of the heaviest, in percent; as text, since templates are slow to write numbers
    kind: str  # "typed" or "learnt"


def round_context(round: Round, page: int) -> dict[str, Any]:
    session, start = round.session, (page - 1) * PAGE_SIZE
    allows, index = session.policy.allows, open_index(session.version)
    hits, judged = round.shown[start : start + PAGE_SIZE], marks(session)
    on_page = {id for id, _ in hits}
    aside = [id for id in reversed(judged) if id not in on_page]
    texts = _texts(session, list(on_page), snippets.SCANNED) | _texts(session, aside, 400)
    # One query gives both the round before and the number of the last.
    onward = session.rounds.filter(number__gte=round.number - 1)
    shown_in = dict(onward.values_list("number", "shown"))
    before = shown_in.get(round.number - 1) if allows["movement"] else None
    lit, moved = highlight_terms(round, index), {} if before is None else _movements(round, before)
    notices = QUERY_NOTICES | (SYSTEM_NOTICES if allows["terms"] else {})
    return {
        "round": round,
        "rounds": range(1, max(shown_in) + 1),
        "system": System(**round.system),
        "page": page,
        "has_next": round.has_more or start + PAGE_SIZE < len(round.shown),
        "results": [
            Row(
                id,
                snippets.highlighted(snippets.heading(*texts[id]), index.analyzer, lit),
                mark_text(judged.get(id)),
                str(rank),
                score,
                snippets.snippet(snippets.body(*texts[id]), index.analyzer, lit),
                moved.get(id, ""),
            )
            for rank, (id, score) in enumerate(hits, start + 1)
        ],
        "judged": [
            Row(id, snippets.heading(*texts[id], 50), mark_text(judged[id])) for id in aside
        ],
        "notices": [notices[name] for name in round.remarks["notices"] if name in notices],
        **(_query_context(round, index) if allows["terms"] else {}),
    }


def choices(session: SearchSession) -> list[tuple[object, str, str]]:
    """Each judging button's mark, label and key, the best grade first."""
    labels = session.policy.scale or (_("Not relevant"), _("Relevant"))
    grades: list[tuple[object, str, str]] = [(n, label, str(n)) for n, label in enumerate(labels)]
    unsure = [("unsure", _("Unsure"), "U")] if session.policy.allows["unsure"] else []
    return [*reversed(grades), *unsure]


def highlight_terms(round: Round, index: Index) -> dict[str, float]:
    """The typed terms, and the heaviest of the refined query if that is on show."""
    refined = round.terms[:HIGHLIGHTED_TERMS] if round.session.policy.allows["terms"] else []
    heaviest = max((abs(weight) for _, _, weight in refined), default=0) or 1
    weights = {part: w / heaviest / 2 for term, _, w in refined for part in term.split(" ")}
    return weights | dict.fromkeys(index.analyzer(round.query), 1.0)


def _query_context(round: Round, index: Index) -> dict[str, Any]:
    typed, (added, removed) = set(index.analyzer(round.query)), round.edits
    heaviest = max((abs(weight) for _, _, weight in round.terms), default=0) or 1
    terms = [
        Term(
            term,
            word,
            weight,
            f"{100 * abs(weight) / heaviest:.0f}",
            "typed" if term in typed else "learnt",
        )
        for term, word, weight in round.terms
    ]
    return {
        "terms": terms[:TERMS_SHOWN],
        "more_terms": terms[TERMS_SHOWN:],
        "added": _with_words(added, index),
        "removed": _with_words(removed, index),
        "suggested": [pair for pair in round.remarks["suggested"] if pair[0] not in removed],
    }


def _with_words(terms: list[str], index: Index) -> list[tuple[str, str]]:
    numbers = index.terms.find(terms)
    return [(term, index.words[n]) for term, n in zip(terms, numbers, strict=True) if n >= 0]


def _texts(session: SearchSession, ids: list[str], length: int) -> dict[str, tuple[str, str]]:
    if not ids:
        return {}
    rows = session.version.documents().filter(external_id__in=ids)
    starts = rows.values_list("external_id", "title", Substr("text", 1, length))
    return {id: (title, text) for id, title, text in starts}


def _movements(round: Round, before: list[list[Any]]) -> dict[str, str]:
    """Against the round before. Moving up only because judged documents left is not rising."""
    judged = {id for id, _, _ in round.judgments}
    ranks = {id: rank for rank, (id, _) in enumerate(before, 1)}
    expected = {id: rank for rank, id in enumerate((id for id in ranks if id not in judged), 1)}
    return {
        id: _("up from %(rank)d") % {"rank": ranks[id]} if id in ranks else _("new")
        for rank, (id, _score) in enumerate(round.shown, 1)
        if id not in ranks or rank < expected[id]
    }


def mark_text(mark: Mark | None) -> str:
    return "" if mark is None else "unsure" if mark.grade is None else str(mark.grade)
