"""Why a document's score differs between two rankings."""

from typing import NamedTuple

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
    """By term, the largest first. The differences add up to that of the scores."""
    old, new = (
        {(node.term, node.description): part for node, part in each.explain(document_id).shares()}
        for each in (before, after)
    )
    sources = _sources(after)
    found = [
        Change(*key, old.get(key, 0.0), new.get(key, 0.0), sources.get(key[0], {}))
        for key in new | old
    ]
    return sorted(found, key=lambda change: -abs(change.difference))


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
