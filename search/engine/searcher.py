"""The one ranking function, behind pages, commands, simulations and replay alike."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy import ndarray

from search.engine.feedback import METHODS, Evidence
from search.engine.feedback.pseudo import Iteration, refine
from search.engine.index import Index
from search.engine.matrix import Vector, total
from search.engine.models import MODELS
from search.engine.ranking import Edits, Judgment, Notice, Ranking
from search.engine.scoring import NO_DOCUMENTS, Hits
from search.engine.system import System
from search.errors import Refusal

NO_EVIDENCE = Evidence()
WHOLE_NUMBER = int | np.integer

Judgments = Mapping[str, int] | Iterable[Judgment]


class Searcher:
    """Ranks one index with one system. It keeps no state, so threads may share it."""

    def __init__(
        self,
        index: Index,
        model: System | str | None = None,
        feedback: str | None = None,
        **parameters: object,
    ) -> None:
        if isinstance(model, System) and (feedback or parameters):
            raise Refusal("Give either a System or a model with its parameters.")
        self.index = index
        self.system = model if isinstance(model, System) else System(model, feedback, **parameters)
        self.model = MODELS[self.system.model](index, self.system.settings)
        self.method = METHODS[self.system.feedback](self.model, self.system.settings)

    def search(
        self,
        query: str,
        judgments: Judgments | None = None,
        *,
        edits: Edits | None = None,
        exclude: Iterable[str] = (),
        top: int = 10,
    ) -> Ranking:
        """Rank from the typed query and all judgments so far. Judged documents stay listed
        unless they are in `exclude`."""
        if not isinstance(top, WHOLE_NUMBER) or top < 1:
            raise Refusal(f"top must be a whole number, 1 or more, not {top}.")
        notices: list[Notice] = []
        vector = typed = self.model.weigh_query(self.index.count(query))
        if not len(typed.terms) and not self.index.analyzer(query):
            notices.append(Notice.STOPWORDS if self.index.analyzer.words(query) else Notice.EMPTY)

        evidence = NO_EVIDENCE
        iterations: Sequence[Iteration] = ()
        if self.system.settings.get("pseudo"):
            notices += [Notice.PSEUDO] if judgments else []
            evidence, iterations = self._assumed(typed, notices)
        elif judgments and self.system.feedback != "none":
            evidence = self._evidence(judgments, notices)
        if len(evidence.documents):
            vector = self.method.rewrite(typed, evidence)
            if len(typed.terms) and not len(vector.terms):
                vector = typed
                notices.append(Notice.EMPTIED)
        if edits:
            vector = self._edited(vector, edits)

        unwanted = _listed(exclude)
        left_out = np.sort(self.index.ids.find(unwanted)) if unwanted else NO_DOCUMENTS
        hits = self.method.rank(vector, evidence, min(top, len(self.index) or 1), left_out)
        if (threshold := self.system.settings["threshold"]) is not None:
            above = hits.scores > threshold
            hits = Hits(hits.documents[above], hits.scores[above])
        return Ranking(hits, query, vector, evidence, self.method, notices, iterations)

    def _evidence(self, judgments: Judgments, notices: list[Notice]) -> Evidence:
        if isinstance(judgments, Mapping):
            latest = {str(id): (grade, 1) for id, grade in judgments.items()}
        else:
            rows: list[Sequence] = list(judgments)
            if rows and np.isscalar(rows[0]):
                raise Refusal("Give judgments as {id: grade}, not as bare ids.")
            latest = {str(row[0]): (row[1], row[2] if len(row) > 2 else 1) for row in rows}
        documents = self.index.ids.find(list(latest))
        if not latest:
            return NO_EVIDENCE
        order = documents.argsort()
        if documents[order[0]] < 0:
            notices.append(Notice.UNKNOWN_DOCUMENTS)
            order = order[documents[order] >= 0]
        order = order[self.index.lengths[documents[order]] > 0]
        grades, rounds = np.array(list(zip(*latest.values(), strict=True)), float).take(order, 1)
        return Evidence(documents[order], grades, rounds)

    def _assumed(self, query: Vector, notices: list[Notice]) -> tuple[Evidence, list[Iteration]]:
        size = self.system.settings["pseudo"]
        if self.system.model != "bim" or not len(query.terms):
            return Evidence.assumed(self.model.rank(query, size)), []
        iterations, ending = refine(self.method, query, size)
        notices.append(Notice[ending.upper()])
        return iterations[-1].evidence, iterations

    def _edited(self, query: Vector, edits: Edits) -> Vector:
        """An added term gets the query's mean positive weight."""
        added, positive = self._terms(edits.added), query.weights[query.weights > 0]
        added = added[~query.holds(added)]
        weight = positive.mean() if len(positive) else 1.0
        query = total(query, Vector(added, np.full(len(added), weight)))
        return query.where(~np.isin(query.terms, self._terms(edits.removed)))

    def _terms(self, names: Sequence[str]) -> ndarray:
        numbers = self.index.terms.find(names := _listed(names))
        words = " ".join(name for name, n in zip(names, numbers, strict=True) if n < 0)
        return np.union1d(numbers[numbers >= 0], self.index.count(words).terms)


def _listed(names: Iterable[object]) -> list[str]:
    """A lone string is one name, not its letters."""
    return [names] if isinstance(names, str) else list(map(str, names))
