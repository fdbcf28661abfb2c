"""What the pages show of an explanation, and of a change between two."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext

from search.engine import Explanation, Ranking, movement
from search.teaching import drawing
from search.teaching.formulas import equation, label, working

TERMS_SHOWN = 8


def score(tree: Explanation) -> dict[str, Any]:
    """The context of teaching/score.html."""
    terms = sorted((share for share in tree.shares() if share[0].term), key=lambda s: -abs(s[1]))
    worked: set[int] = set()
    rows = [
        {
            "word": node.description,
            "share": share,
            "bar": bar,
            "equation": equation(node),
            "working": working(node, worked),
            "links": _links(node),
        }
        for (node, share), bar in zip(terms, drawing.bars([s for _, s in terms]), strict=True)
    ]
    parts = [child for child in tree.children if not child.term]
    signals = parts if tree.formula == "sum" else []
    return {
        "name": label(tree),
        "equation": equation(
            replace(tree, children=tuple(n for n, _ in terms)) if not parts else tree
        ),
        "steps": [] if signals else [(label(part), equation(part)) for part in parts],
        "signals": [
            (label(part), part.value, bar, round(100 * part.value / (tree.value or 1)))
            for part, bar in zip(signals, drawing.bars([s.value for s in signals]), strict=True)
        ],
        "terms": rows[:TERMS_SHOWN],
        "more_terms": rows[TERMS_SHOWN:],
    }


def _links(term: Explanation) -> list[tuple[str, float]]:
    """Under the GVSM: the query terms that reach a term, with their correlations."""
    reaching = (link for child in term.children for link in child.children if link.term)
    return [(link.description, link.children[0].value) for link in reaching]


def moved(before: Ranking, after: Ranking, document_id: str) -> dict[str, Any]:
    """The context of teaching/moved.html."""
    changes = movement.changes(before, after, document_id)
    old, new = sum(c.before for c in changes), sum(c.after for c in changes)
    stretch = movement.stretch(before, after)
    # The change of length explains no movement, so it gets no bar.
    length = changes.pop() if stretch != 1 and old else None
    rows = [
        (change.description if change.term else gettext(change.description), change, bar)
        for change, bar in zip(changes, drawing.bars([c.difference for c in changes]), strict=True)
    ]
    last = [(gettext(length.description), length, None)] if length else []
    ranks = [
        each.ids.index(document_id) + 1 if document_id in each.ids else None
        for each in (before, after)
    ]
    return {
        "ranks": ranks,
        "total": (old, new, new - old),
        "stretch": length and stretch,
        "changes": rows[:TERMS_SHOWN] + last,
        "more_changes": rows[TERMS_SHOWN:],
    }
