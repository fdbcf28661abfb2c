"""Blend: Rocchio's query, with its best documents re-ranked by subject and by their neighbours.

A score is the sum of three signals, all in the units of the first: shared terms, closeness in a
latent space, and the scores of similar documents. Only the best by the first get the other two.
These are never negative, so the re-ranked head stays above the rest.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from search.engine.derived import Derived
from search.engine.explanation import Explanation, fact, sum_of
from search.engine.feedback import latent
from search.engine.feedback.base import Evidence, terms_parameter
from search.engine.feedback.neighbours import neighbour_means
from search.engine.feedback.profiles import profiles
from search.engine.feedback.vector import Rocchio
from search.engine.jit import kernel
from search.engine.matrix import Vector, total
from search.engine.models.bm25 import BM25
from search.engine.parameters import Parameter, Settings
from search.engine.scoring import Hits

NEIGHBOURS = 10
PSEUDO_TRUST = 0.5  # what a document that is only assumed relevant counts for
SHARPNESS = 0.5  # of the soft maximum over neighbours, per standard deviation; 0 is their mean


class Gains(NamedTuple):
    """What the second and third signals add to each of some hits."""

    subject: ndarray
    neighbours: ndarray


class Blend(Rocchio):
    label = "Blend"
    models = ("bm25",)
    factors = (1.0, 2.5, 1.8)
    model: BM25

    @classmethod
    def parameters(cls, model: str) -> tuple[Parameter, ...]:
        return (
            *(each for each in super().parameters(model) if each.name != "terms"),
            terms_parameter(100),
            Parameter("subject", 2.5, "The weight of closeness in the latent space"),
            Parameter("neighbours", 1.0, "The weight of the scores of similar documents"),
            Parameter("rerank", 300, "How many unjudged documents to re-rank", low=1, high=2000),
            Parameter("dimensions", 256, "The size of the latent space", low=1, high=512),
            Parameter("seed", 0, "Fixes the latent space's sample and start", high=999_999),
        )

    @classmethod
    def needs(cls, settings: Settings) -> list[Derived]:
        return [latent.recipe(settings["dimensions"], settings["seed"])]

    @cached_property
    def space(self) -> latent.LatentSpace:
        """Fetched at the first judgment, since a first ranking has no use for it."""
        [recipe] = self.needs(self.settings)
        return latent.LatentSpace(self.index.derived(recipe))

    def rewrite(self, query: Vector, evidence: Evidence) -> Vector:
        # A word typed twice in a long request is not twice as important.
        return super().rewrite(query.weighted(np.sqrt(query.weights)), evidence)

    def parts(self, typed: Vector, query: Vector, evidence: Evidence) -> tuple[Vector, ...]:
        own, towards, away = super().parts(typed, query, evidence)
        trust, r = PSEUDO_TRUST if self.settings["pseudo"] else 1, len(evidence.relevant)
        # Non-relevant documents are near misses. They tell most where relevant ones give contrast.
        return own, towards.times(trust), away.times((r + 1) / (r + 4))

    def pull(self, documents: ndarray, factor: float) -> Vector:
        if not len(documents):
            return Vector(documents, np.zeros(0))
        (starts, terms, weights), lengths = profiles(self.index, self.model.idf, documents)
        # A few words are weak evidence, yet scaling to length 1 makes each of them heavy.
        says = np.sqrt(lengths)
        says *= factor * self.share(len(says)) * len(says) / says.sum()
        return total(Vector(terms, weights * says.repeat(starts[1:] - starts[:-1])))

    def share(self, documents: int) -> float:
        """A mean that is drawn towards 0, so that a few judgments move the query less than many."""
        return 1 / (documents + 2)

    def rank(self, query: Vector, evidence: Evidence, top: int, exclude: ndarray) -> Hits:
        if not len(evidence.documents):
            return super().rank(query, evidence, top, exclude)
        # `exclude` is applied last, so that hiding a document changes no other's score.
        hits, gains = self.signals(query, evidence, top + len(exclude))
        scores = (hits.scores + gains.subject + gains.neighbours).astype(np.float32)
        # By score, then by document. Floats of one sign sort as their bits do.
        order = (hits.documents - (scores.view(np.int32).astype(np.int64) << 32)).argsort()
        if len(exclude):
            order = order[~np.isin(hits.documents[order], exclude)]
        return Hits(hits.documents[order[:top]], scores[order[:top]])

    def explain(self, query: Vector, evidence: Evidence, document: int) -> Explanation:
        terms = super().explain(query, evidence, document)
        if not len(evidence.documents):
            return terms
        hits, gains = self.signals(query, evidence, 0)
        subject, neighbours = (gain[hits.documents == document].sum() for gain in gains)
        return sum_of(
            "blend score",
            sum_of("terms shared with the query", *terms.children),
            fact(subject, "closeness in subject"),
            fact(neighbours, "scores of similar documents"),
        )

    def signals(self, query: Vector, evidence: Evidence, depth: int) -> tuple[Hits, Gains]:
        """The best by the first signal, at least `depth` deep, and what the other two add."""
        rerank = self.settings["rerank"]
        depth = max(depth, rerank + len(evidence.documents))
        hits = self.model.rank(query, min(depth, len(self.index)))
        gains = Gains(*np.zeros((2, len(hits.documents))))
        judged, grades, unjudged = _head(
            hits.documents, evidence.documents, evidence.grades, rerank
        )
        head = np.concatenate((judged, unjudged))
        if not len(head):
            return hits, gains

        # Judged documents made the query and score far above the rest, so they set no scale.
        typical = slice(len(judged) if len(unjudged) else 0, None)
        vectors, _ = profiles(self.index, self.model.idf, hits.documents[head])
        scores = hits.scores[head].astype(np.float64)

        cosines, represented = self.space.affinities(query, vectors)
        # A query of rare words is barely in the space, and its cosines there are mostly noise.
        scale = represented * _spread(scores[typical]) / max(_spread(cosines[typical]), 1e-3)
        subject = self.settings["subject"] * scale * (cosines - cosines.min())
        scores += subject

        # What a judged document passes to its neighbours comes from its judgment, not its score.
        mean, best = scores[typical].mean(), scores[typical].max()
        rate = SHARPNESS / (_spread(scores[typical]) or 1)
        scores[: len(judged)] = np.where(grades >= 1, best, mean)
        # One strong neighbour says more than several weak ones: a soft maximum, not a mean.
        means = neighbour_means(vectors, np.exp(rate * (scores - best)), NEIGHBOURS)
        neighbours = self.settings["neighbours"] * (best + np.log(means) / rate)

        gains.subject[head], gains.neighbours[head] = subject, neighbours
        rejected = judged[grades < 1]
        gains.subject[rejected] = gains.neighbours[rejected] = 0
        return hits, gains


@kernel
def _head(ranked: ndarray, judged: ndarray, grades: ndarray, size: int) -> tuple:
    """Places of the judged near the top, their grades, and places of the best `size` unjudged.

    The judged have room of their own, so the head does not run out as rounds go by.
    """
    seen, given, unseen = np.empty(size, np.int64), np.empty(size), np.empty(size, np.int64)
    old = new = 0
    for place, document in enumerate(ranked[: size + len(judged)]):
        at = min(np.searchsorted(judged, document), len(judged) - 1)
        if judged[at] != document and new < size:
            unseen[new], new = place, new + 1
        elif judged[at] == document and old < size:
            seen[old], given[old], old = place, grades[at], old + 1
    return seen[:old], given[:old], unseen[:new]


@kernel
def _spread(values: ndarray) -> float:
    """The standard deviation, without the overhead that numpy's has on so few values."""
    return values.std()
