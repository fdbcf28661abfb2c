"""Other tools' runs, whose ids may be spelt otherwise than ours: `051` for `51`."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from experiments.evaluation.results import some
from search import formats

Rankings = dict[str, list[str]]


def read_rankings(path: Path | str) -> Rankings:
    """Each topic's ids, with ties broken as trec_eval breaks them."""
    return {topic: [id for id, _ in ranked] for topic, ranked in formats.read_run(path).items()}


def documents_in(rankings: Mapping[str, Iterable[str]]) -> Iterator[str]:
    """With repeats."""
    return chain.from_iterable(rankings.values())


def respelt(
    rankings: Rankings, topics: Iterable[str], documents: Iterable[str]
) -> tuple[Rankings, list[str]]:
    """The rankings in the spelling of the known ids, and a notice of what that changed."""
    topic_ids, ids = _changes(rankings, topics), _changes(documents_in(rankings), documents)
    notices = [
        f"{kind} ids matched to another spelling ({len(changes):,}): "
        f"{some(f'{id} to {known}' for id, known in sorted(changes.items()))}."
        for kind, changes in (("Topic", topic_ids), ("Document", ids))
        if changes
    ]
    return {
        topic_ids.get(topic, topic): [ids.get(id, id) for id in ranked] if ids else ranked
        for topic, ranked in rankings.items()
    }, notices


def _changes(ids: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    # Matching is symmetric, and this way round a run's millions of ids are only streamed.
    return {id: ours for ours, id in formats.match_ids(known, ids).items() if id != ours}
