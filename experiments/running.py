"""An experiment's jobs: a plan, then one for each system and range of topics, then the report.

Each stores its result and ends in one transaction, so a crash repeats that job and no more.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import F
from django.utils import timezone

from experiments.evaluation import Outcome, outcomes_of_run, simulate
from experiments.evaluation.results import some
from experiments.models import Experiment, StoredOutcome
from experiments.report import building, prose
from experiments.run_files import documents_in, respelt
from search import jobs
from search.errors import Refusal
from search.indexing import open_index, searcher_for, when_ready
from search.jobs.kinds import Kind
from search.models import Job

RANKINGS_PER_JOB = 600
FEWEST_JOBS = 8  # so that even a small experiment can use several workers
FEWEST_TOPICS = 5  # in a job


def queue(experiment: Experiment, kind: Kind, **arguments: Any) -> None:
    """Call this in a transaction."""
    job = kind.enqueue(
        f"Running {experiment}",
        {"experiment_id": experiment.pk, **arguments},
        owner=experiment.owner,
        collection=experiment.version.collection,
    )
    experiment.jobs.add(job)


def _stop_the_rest(job: Job) -> None:
    if experiment := Experiment.objects.filter(jobs=job).first():
        jobs.cancel(experiment.jobs.all())


def experiment_of(pk: int) -> Experiment:
    if experiment := Experiment.objects.filter(pk=pk).select_related("version").first():
        return experiment
    raise Refusal("The experiment was deleted.")


@jobs.kind("experiment-plan", abandon=_stop_the_rest)
def plan(run: jobs.Run, experiment_id: int) -> None:
    """Queue whatever is not stored yet."""
    run.report("Dividing the work")
    experiment = experiment_of(experiment_id)
    stored = set(experiment.outcomes.values_list("system", "topic"))
    parts = [part for part in _parts(experiment) if not stored.issuperset(part[0])]
    missing = {pair for pairs, _, _ in parts for pair in pairs}
    with run.writing():
        row = Experiment.objects.filter(pk=experiment.pk)
        row.update(outcomes_stored=experiment.outcomes_due - len(missing))
        for _, kind, arguments in parts or [([], report, {})]:
            queue(experiment, kind, **arguments)
        run.finish()


def _parts(experiment: Experiment) -> Iterator[tuple[list[tuple[int, int]], Kind, dict[str, int]]]:
    """Each job's (system, topic) outcomes, its kind and its arguments."""
    design, topics = experiment.design, range(len(experiment.topics))
    systems = len(design.systems)
    size = min(RANKINGS_PER_JOB // (design.rounds + 1), systems * len(topics) // FEWEST_JOBS)
    ranges = math.ceil(len(topics) / max(size, FEWEST_TOPICS))
    for system in range(systems):
        for at in range(ranges):
            start, stop = len(topics) * at // ranges, len(topics) * (at + 1) // ranges
            pairs = [(system, topic) for topic in topics[start:stop]]
            yield pairs, simulation, {"system": system, "start": start, "stop": stop}
    for system, pk in enumerate(experiment.runs.values_list("pk", flat=True), systems):
        yield [(system, topic) for topic in topics], upload, {"system": system, "run_id": pk}


@jobs.kind("experiment-simulation", abandon=_stop_the_rest)
def simulation(run: jobs.Run, experiment_id: int, system: int, start: int, stop: int) -> None:
    experiment = experiment_of(experiment_id)
    design, qrels = experiment.design, experiment.qrel_set.grades
    stage = f"Simulating {design.systems[system]}"
    run.report(stage)
    searcher = when_ready(lambda: searcher_for(experiment.version, design.systems[system]))
    outcomes: dict[str, Outcome] = {}
    for topic in experiment.topics[start:stop]:
        run.report(stage, len(outcomes) / (stop - start))
        truth = {topic.id: qrels[topic.id]}
        outcomes |= simulate(
            searcher, {topic.id: topic.query}, truth, design.searcher, systems=len(design.systems)
        )
    _store(run, experiment, system, outcomes, start)


@jobs.kind("experiment-upload", abandon=_stop_the_rest)
def upload(run: jobs.Run, experiment_id: int, system: int, run_id: int) -> None:
    experiment = experiment_of(experiment_id)
    uploaded = experiment.runs.get(pk=run_id)
    run.report(f"Reading {uploaded}"[:255])
    ids = when_ready(lambda: open_index(experiment.version)).ids
    qrels = {topic.id: experiment.qrel_set.grades[topic.id] for topic in experiment.topics}
    rankings = uploaded.rankings()
    all_known = (ids.find(list(set(documents_in(rankings)))) >= 0).all()
    rankings, notices = respelt(rankings, qrels, () if all_known else ids)

    named = sorted(set(documents_in(rankings)))
    lacking = [id for id, place in zip(named, ids.find(named), strict=True) if place < 0]
    if len(lacking) == len(named):
        raise Refusal(
            f"The run “{uploaded}” and the collection have no document in common. "
            f"In the run: {some(named)}. "
            f"In the collection: {some(ids[at] for at in range(min(6, len(ids))))}."
        )
    if lacking:
        notices.append(f"Documents that the collection lacks ({len(lacking):,}): {some(lacking)}.")
    if unjudged := [topic for topic in rankings if topic not in qrels]:
        notices.append(f"Topics with no query or no judgments, left out: {some(unjudged, 20)}.")
    experiment.runs.filter(pk=run_id).update(notices=notices)
    _store(run, experiment, system, outcomes_of_run(rankings, qrels, ids))


def _store(
    run: jobs.Run, experiment: Experiment, system: int, outcomes: Mapping[str, Outcome], at: int = 0
) -> None:
    rows = [
        StoredOutcome(experiment=experiment, system=system, topic=topic, data=outcome.to_bytes())
        for topic, outcome in enumerate(outcomes.values(), at)
    ]
    with run.writing():
        # The update locks the row, so exactly one job finds that it was the last.
        row = Experiment.objects.filter(pk=experiment.pk)
        row.update(outcomes_stored=F("outcomes_stored") + len(rows))
        StoredOutcome.objects.bulk_create(rows, ignore_conflicts=True)
        if row.filter(outcomes_stored=F("outcomes_due")).exists():
            queue(experiment, report)
        run.finish()


@jobs.kind("experiment-report")
def report(run: jobs.Run, experiment_id: int) -> None:
    experiment = experiment_of(experiment_id)
    built, removed = building.build(experiment, lambda done: run.report("Measuring", done))
    with run.writing():
        built.save(experiment, removed)
        Experiment.objects.filter(pk=experiment.pk).update(
            finished=timezone.now(), headline=prose.headline(built, 0)
        )
        run.finish()
