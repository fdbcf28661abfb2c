"""Feedback without a user: the top of the ranking is taken as relevant."""

from typing import NamedTuple

from search.engine.feedback.base import Evidence, Feedback
from search.engine.matrix import Vector
from search.engine.scoring import Hits

MAX_ITERATIONS = 20
# How deep two orders must agree. Any depth that covers the top R gives the same final query.
COMPARED = 1000


class Iteration(NamedTuple):
    evidence: Evidence  # the documents that were taken as relevant
    query: Vector
    hits: Hits


def refine(method: Feedback, query: Vector, size: int) -> tuple[list[Iteration], str]:
    """The probabilistic model's own refinement: estimate, re-rank, and repeat.

    Gives every iteration, and why they ended: "settled", "cycle" or "limit".
    """
    depth = min(max(size, COMPARED), len(method.index))
    hits = method.model.rank(query, depth)
    orders, iterations = [hits.documents.tobytes()], []
    for _ in range(MAX_ITERATIONS):
        evidence = Evidence.assumed(Hits(hits.documents[:size], hits.scores[:size]))
        new_query = method.rewrite(query, evidence)
        hits = method.model.rank(new_query, depth)
        iterations.append(Iteration(evidence, new_query, hits))
        if (order := hits.documents.tobytes()) in orders:
            return iterations, "settled" if order == orders[-1] else "cycle"
        orders.append(order)
    return iterations, "limit"
