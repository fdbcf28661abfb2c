"""What a search is given besides its query, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from search.engine.explanation import Explanation
from search.engine.feedback import Evidence, Feedback
from search.engine.feedback.pseudo import Iteration
from search.engine.feedback.rsj import estimate
from search.engine.matrix import Vector, total
from search.engine.scoring import Hits
from search.errors import Refusal

SUGGEST_FROM = 5  # top documents, beside the relevant ones, whose terms feedback may have used up


class Judgment(NamedTuple):
    id: str
    grade: int  # 1 or more is relevant
    round: int = 1


class Edits(NamedTuple):
    """Terms of the vocabulary, or words, that the searcher adds to the query or strikes out."""

    added: Sequence[str] = ()
    removed: Sequence[str] = ()


class Notice(StrEnum):
    EMPTY = "The query has no words."
    STOPWORDS = "The query has only stop words, which are not indexed."
    EMPTIED = "Feedback left no terms, so the typed query was used."
    UNKNOWN_DOCUMENTS = "Judgments of documents that the collection lacks were left out."
    PSEUDO = "Pseudo feedback takes the top documents as relevant, so judgments were not used."
    SETTLED = "The refinement stopped when the order settled."
    CYCLE = "The refinement stopped because an earlier order came back."
    LIMIT = "The refinement stopped after 20 iterations, before the order settled."


@dataclass(slots=True, repr=False, eq=False)
class Ranking:
    """The best documents, in order, and how they came about."""

    hits: Hits
    text: str  # as typed
    vector: Vector  # the final query
    evidence: Evidence
    method: Feedback
    notices: list[Notice]
    iterations: Sequence[Iteration] = ()  # of the probabilistic model's refinement

    @property
    def documents(self) -> ndarray:
        """Each result's number in the index."""
        return self.hits.documents

    @property
    def ids(self) -> list[str]:
        return self.method.index.ids.take(self.hits.documents)

    @property
    def scores(self) -> list[float]:
        return list(self.hits.scores.tolist())

    @property
    def query(self) -> dict[str, float]:
        """The final query's terms and weights, heaviest first."""
        terms, weights, _ = self.vector.best(len(self.vector.terms))
        return dict(zip(self.method.index.terms.take(terms), weights.tolist(), strict=True))

    @property
    def typed(self) -> Vector:
        """The query before feedback and edits."""
        return self.method.model.weigh_query(self.method.index.count(self.text))

    @property
    def words(self) -> dict[str, str]:
        """The collection's commonest word for each term of the final query."""
        return self._words(self.vector.terms)

    @property
    def ignored(self) -> list[str]:
        """Typed words that no document holds."""
        return self.method.index.unknown_words(self.text)

    def suggestions(self, count: int = 8) -> dict[str, str]:
        """Terms, with their words, that mark out the best documents and are not in use."""
        sources = (self.evidence.relevant, self.documents[:SUGGEST_FROM])
        offers = total(*(estimate(self.method.index, self.vector, s).offers() for s in sources))
        shared = self.method.index.document_frequencies[offers.terms] > 1  # can find something new
        return self._words(
            offers.where(shared & ~self.vector.holds(offers.terms)).best(count).terms
        )

    def explain(self, document_id: str) -> Explanation:
        [document] = self.method.index.ids.find([str(document_id)]).tolist()
        if document < 0:
            raise Refusal(f"The collection has no document “{document_id}”.")
        tree = self.method.explain(self.vector, self.evidence, document)
        return tree.with_origins(self.origins())

    def origins(self) -> dict[int, Explanation]:
        """How the final query's weights came about, by term."""
        if len(self.evidence.documents) and Notice.EMPTIED not in self.notices:
            rewritten = self.method.explain_query(self.typed, self.evidence)
            if rewritten or len(self.evidence.relevant):
                return rewritten
        return self.method.model.explain_query(self.method.index.count(self.text))

    def __len__(self) -> int:
        return len(self.hits.documents)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return zip(self.ids, self.scores, strict=True)

    def __repr__(self) -> str:
        top = ", ".join(f"{id} {score:.4g}" for id, score in list(self)[:5])
        return f"<Ranking of {len(self)}: {top}>"

    def _words(self, terms: np.ndarray) -> dict[str, str]:
        index = self.method.index
        return dict(zip(index.terms.take(terms), index.words.take(terms), strict=True))
