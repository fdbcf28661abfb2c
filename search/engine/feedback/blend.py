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
from search.engine.feedback.vector import Rocchio
from search.engine.matrix import Vector
from search.engine.parameters import Parameter, Settings
from search.engine.scoring import Hits

NEIGHBOURS = 10
PSEUDO_TRUST = 0.5  # what a document that is only assumed relevant counts for
ABOVE_BEST = 0.5  # how far a relevant document leads the best unjudged, as that leads the mean


class Gains(NamedTuple):
    """What the second and third signals add to each of some hits."""

    subject: ndarray
    neighbours: ndarray


class Blend(Rocchio):
    label = "Blend"
    models = ("bm25",)
    factors = (1.0, 2.5, 1.8)

    @classmethod
    def parameters(cls, model: str) -> tuple[Parameter, ...]:
        return (
            *(each for each in super().parameters(model) if each.name != "terms"),
            terms_parameter(100),
            Parameter("subject", 2.0, "The weight of closeness in the latent space"),
            Parameter("neighbours", 1.0, "The weight of the scores of similar documents"),
            Parameter("rerank", 300, "How many unjudged documents to re-rank", low=1, high=2000),
            Parameter("dimensions", 128, "The size of the latent space", low=1, high=512),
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

    def share(self, documents: int) -> float:
        """A mean that is drawn towards 0, so that a few judgments move the query less than many."""
        return 1 / (documents + 2)

    def rank(self, query: Vector, evidence: Evidence, top: int, exclude: ndarray) -> Hits:
        if not len(evidence.documents):
            return super().rank(query, evidence, top, exclude)
        # `exclude` is applied last, so that hiding a document changes no other's score.
        hits, gains = self.signals(query, evidence, top + len(exclude))
        scores = (hits.scores + gains.subject + gains.neighbours).astype(np.float32)
        order = np.lexsort((hits.documents, -scores))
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
        at = evidence.documents.searchsorted(hits.documents).clip(max=len(evidence.documents) - 1)
        judged = evidence.documents[at] == hits.documents
        # Judged documents have room of their own, so the head does not run out as rounds go by.
        judged_head = np.flatnonzero(judged[: rerank + len(evidence.documents)])[:rerank]
        head = np.concatenate((judged_head, np.flatnonzero(~judged)[:rerank]))
        if not len(head):
            return hits, gains

        relevant = judged[head] & (evidence.grades[at[head]] >= 1)
        rejected = judged[head] & ~relevant
        # Judged documents made the query and score far above the rest, so they set no scale.
        typical = slice(len(judged_head) if len(head) > len(judged_head) else 0, None)
        vectors = latent.unit_rows(self.model, hits.documents[head])
        scores = hits.scores[head].astype(np.float64)

        cosines, represented = self.space.affinities(query, vectors)
        # A query of rare words is barely in the space, and its cosines there are mostly noise.
        scale = scores[typical].std() / max(cosines[typical].std(), 1e-3)
        subject = self.settings["subject"] * represented * scale * (cosines - cosines.min())
        scores += subject

        # What a judged document passes to its neighbours comes from its judgment, not its score.
        mean, best = scores[typical].mean(), scores[typical].max()
        scores[relevant], scores[rejected] = best + ABOVE_BEST * (best - mean), mean
        neighbours = self.settings["neighbours"] * neighbour_means(vectors, scores, NEIGHBOURS)
        gains.subject[head], gains.neighbours[head] = subject * ~rejected, neighbours * ~rejected
        return hits, gains
