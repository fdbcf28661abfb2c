"""Other tools' runs, whose ids may be spelt otherwise than ours: `051` for `51`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from experiments.evaluation.results import some
from search import formats

Rankings = dict[str, list[str]]


def read_rankings(path: Path | str) -> Rankings:
    """Each topic's ids, with ties broken as trec_eval breaks them."""
    return {topic: [id for id, _ in ranked] for topic, ranked in formats.read_run(path).items()}


def documents_of(rankings: Mapping[str, Iterable[str]]) -> set[str]:
    return set().union(*rankings.values())


def respelt(
    rankings: Mapping[str, Iterable[str]], topics: Iterable[str], documents: Iterable[str]
) -> tuple[Rankings, list[str]]:
    """The rankings in the spelling of the known ids, and a notice of what that changed."""
    changes = {
        kind: {id: to for id, to in formats.match_ids(ids, known).items() if id != to}
        for kind, ids, known in (
            ("Topic", set(rankings), topics),
            ("Document", documents_of(rankings), documents),
        )
    }
    notices = [
        f"{kind} ids matched to another spelling ({len(changed):,}): "
        f"{some(f'{id} to {to}' for id, to in sorted(changed.items()))}."
        for kind, changed in changes.items()
        if changed
    ]
    topic_id, document_id = changes["Topic"].get, changes["Document"].get
    return {
        topic_id(topic, topic): [document_id(id, id) for id in ids]
        for topic, ids in rankings.items()
    }, notices
