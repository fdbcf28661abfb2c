"""Gathering the documents of an assessment."""

import random
from collections.abc import Sequence
from pathlib import Path

from experiments.studies.design_forms import MOST_DEPTH
from experiments.studies.models import Mode, Study
from search import formats
from search.engine import System
from search.errors import Refusal
from search.indexing import open_index, searcher_for
from search.models import IndexVersion, Round

MOST_DOCUMENTS = 50_000

Rankings = dict[str, list[str]]


def read_run(path: Path) -> Rankings:
    run = formats.read_run(path)
    return {topic: [id for id, _ in hits[:MOST_DEPTH]] for topic, hits in run.items()}


def source_of(study: Study) -> Study | None:
    """The study whose participants' documents are pooled, if any."""
    if not (name := study.design.pool_study):
        return None
    launched = Study.visible_to(study.owner).exclude(state=Study.State.DRAFT)
    if source := launched.filter(name=name, collection=study.collection).first():
        return source
    raise Refusal(f"You have no launched study “{name}” on {study.collection}.")


def gather(
    study: Study, version: IndexVersion, topics: Sequence[formats.Topic]
) -> list[tuple[str, str]]:
    """(topic, document) pairs, shuffled within each topic so that the order tells nothing."""
    design, depth = study.design, study.design.pool_depth
    pool: dict[str, set[str]] = {topic.id: set() for topic in topics}
    for text in design.pool_systems:
        searcher = searcher_for(version, System.parse(text))
        for topic in topics:
            pool[topic.id].update(searcher.search(topic.query, top=depth).ids)
    runs, known = dict(study.runs.values_list("name", "rankings")), open_index(version).ids
    for name in design.pool_runs:
        if name not in runs:
            raise Refusal(f"Upload the run “{name}”, or take it off the list.")
        if not (shared := pool.keys() & runs[name].keys()):
            raise Refusal(f"The run “{name}” has none of the study's topics.")
        for id in shared:
            if lacking := [each for each in runs[name][id][:depth] if each not in known]:
                raise Refusal(f"“{name}” ranks “{lacking[0]}”, which {study.collection} lacks.")
            pool[id].update(runs[name][id][:depth])
    if source := source_of(study):
        people = source.participants.filter(mode=Mode.REAL)
        rounds = Round.objects.filter(session__task__participant__in=people)
        for id, shown in rounds.values_list("session__task__topic", "shown"):
            pool.get(id, set()).update(document for document, _ in shown)
    if not 0 < (size := sum(map(len, pool.values()))) <= MOST_DOCUMENTS:
        raise Refusal(f"A pool needs from 1 to {MOST_DOCUMENTS:,} documents, and has {size:,}.")
    shuffled = random.Random(study.name).sample
    return [(id, each) for id, own in pool.items() for each in shuffled(sorted(own), len(own))]
