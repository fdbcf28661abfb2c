"""Why a document's score differs between two rankings."""

import math
from typing import NamedTuple

from search.engine.explanation import fact
from search.engine.models import BM25
from search.engine.ranking import Ranking


class Change(NamedTuple):
    term: str  # empty for a signal that is no term
    description: str
    before: float
    after: float
    sources: dict[str, bool]  # the documents that fed the term back, and whether each is relevant

    @property
    def difference(self) -> float:
        return self.after - self.before


def changes(before: Ranking, after: Ranking, document_id: str) -> list[Change]:
    """By term, the largest first. The differences add up to that of the scores.

    Earlier parts are multiplied by the `stretch`, and what that adds or takes is the last change.
    """
    old, new = (
        {(node.term, node.description): part for node, part in each.explain(document_id).shares()}
        for each in (before, after)
    )
    sources, factor = _sources(after), stretch(before, after)
    found = [
        Change(*key, old.get(key, 0.0) * factor, new.get(key, 0.0), sources.get(key[0], {}))
        for key in new | old
    ]
    found.sort(key=lambda change: -abs(change.difference))
    rest = fact(sum(old.values()) * (1 - factor), "the query's change of length")
    return [*found, Change("", rest.description, rest.value, 0.0, {})] if rest.value else found


def stretch(before: Ranking, after: Ranking) -> float:
    """How many times longer feedback made the query, if the model is BM25.

    Its scores grow with the query's length, which changes no rank and which each method sets
    in its own way. Left in, that would show a term losing weight to a document that favours it.
    """
    both = (before, after)
    if not all(isinstance(each.method.model, BM25) for each in both):
        return 1.0
    old, new = (each.method.model.query_vector(each.vector).length() for each in both)
    is_fed = any(len(each.evidence.documents) for each in both)
    return new / old if is_fed and old and new and not math.isclose(old, new) else 1.0


def _sources(ranking: Ranking) -> dict[str, dict[str, bool]]:
    """For each term of the final query, the judged documents that feedback read it from."""
    index, relevant = ranking.method.index, set(ranking.evidence.relevant.tolist())
    documents = ranking.method.sources(ranking.typed, ranking.evidence)
    places, terms, _ = index.by_document.cells(documents)
    used = ranking.vector.holds(terms)
    sources: dict[str, dict[str, bool]] = {}
    holders = documents[places[used]].tolist()
    for term, document in zip(index.terms.take(terms[used]), holders, strict=True):
        sources.setdefault(term, {})[index.ids[document]] = document in relevant
    return sources
