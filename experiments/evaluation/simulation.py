"""Simulated searchers at work, through the same ranking function as the search page."""

from collections.abc import Mapping
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from experiments.evaluation.outcomes import Outcome, Round, number_documents
from experiments.evaluation.protocols import DEPTH
from experiments.evaluation.runs import Qrels, grades_by_id, require_shared_topics
from experiments.evaluation.searchers import SimulatedSearcher

if TYPE_CHECKING:
    from search.engine import Searcher


def simulate(
    searcher: "Searcher",
    topics: Mapping[str, str],
    qrels: Qrels,
    person: SimulatedSearcher | None = None,
    *,
    depth: int = DEPTH,
    systems: int = 1,
) -> dict[str, Outcome]:
    """Search each of the {id: query} topics that has judgments. Topics do not affect each other.

    Rankings are kept deeper than `depth`, so that they still reach it once the documents judged
    under all the `systems` being compared are taken out. The room for the other systems is at most
    `depth` more, since the settings of a large sweep mostly show the same documents.
    """
    require_shared_topics(topics, qrels, "topics")
    person = person or SimulatedSearcher()
    judgments = person.judge * person.rounds
    top = max(depth, person.judge) + judgments + min(judgments * (systems - 1), depth)
    return {
        topic: _search(searcher, topic, query, grades_by_id(topic, qrels[topic]), person, top)
        for topic, query in topics.items()
        if qrels.get(topic)
    }


def _search(
    searcher: "Searcher",
    topic: str,
    query: str,
    truth: Mapping[str, int],
    person: SimulatedSearcher,
    top: int,
) -> Outcome:
    """The last ranking is read too. That counts as gain, but is neither fed back nor removed."""
    from search.engine import Judgment  # here, so that measuring a run does not load numba

    ids, assessor = searcher.index.ids, person.assessor()
    rounds: list[Round] = []
    judgments: list[Judgment] = []
    given: dict[int, int] = {}  # grades by document, in the order judged
    stopped = False
    for number in range(1, person.rounds + 2):
        ranking = searcher.search(query, judgments, top=top).documents
        if stopped:
            rounds.append(Round(ranking))
            break
        head = ranking[: len(given) + person.judge].tolist()
        page = np.array([each for each in head if each not in given][: person.judge], np.int32)
        names = ids.take(page)
        grades = [assessor.grade(topic, name, truth.get(name, 0)) for name in names]
        if (last := person.stops_after([*given.values(), *grades])) is not None:
            stopped, page, grades = True, page[: last - len(given)], grades[: last - len(given)]
        judgments += map(Judgment, names, grades, repeat(number))
        given.update(zip(page.tolist(), grades, strict=True))
        rounds.append(Round(ranking, page, np.array(grades, np.int32)))
        if not grades:
            break
    return Outcome.of(rounds, number_documents(list(truth), ids), truth.values())
