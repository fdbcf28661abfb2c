"""Making, repeating, stopping and deleting experiments, for pages and commands alike."""

from collections.abc import Sequence
from itertools import count

from django.db import IntegrityError, transaction
from django.db.models import F

import search
from experiments import running
from experiments.design import MOST_SYSTEMS, TOO_MANY, Baseline, Design
from experiments.evaluation.runs import require_shared_topics
from experiments.models import Experiment, UploadedRun
from experiments.run_files import respelt
from search import jobs
from search.bulk import delete_in_steps
from search.errors import Refusal
from search.indexing import current_version
from search.models import Collection, Job, QrelSet, User

MOST_RANKINGS = 1_000_000  # each is stored, in 2 to 8 kB


def create(
    owner: User,
    name: str,
    collection: Collection,
    design: Design,
    runs: Sequence[UploadedRun] = (),
    qrel_set: QrelSet | None = None,
    note: str = "",
) -> Experiment:
    """Start an experiment on the collection as it is now. Without a name, it is given one."""
    qrel_set = qrel_set or collection.qrel_set
    if not collection.topic_set or not qrel_set:
        raise Refusal(
            f"An experiment needs topics and qrels, and “{collection}” lacks "
            f"{'qrels' if collection.topic_set else 'topics'}. Add them to the collection first."
        )
    experiment = Experiment(
        owner=owner,
        name=name or free_name(f"Experiment on {collection}"),
        note=note,
        version=current_version(collection),
        topic_set=collection.topic_set,
        qrel_set=qrel_set,
        settings=design.as_dict(),
    )
    return _start(experiment, runs)


def run_again(owner: User, original: Experiment) -> Experiment:
    """A new experiment on the very same index version, topics, qrels, systems and seed."""
    same = ("note", "version", "topic_set", "qrel_set", "settings")
    fields = {name: getattr(original, name) for name in same}
    experiment = Experiment(owner=owner, name=free_name(original.name), **fields)
    return _start(experiment, list(original.runs.all()))


def free_name(wanted: str) -> str:
    stem, _, number = wanted.rpartition(" #")
    stem = (stem if stem and number.isdecimal() else wanted)[:90]
    taken = set(Experiment.objects.filter(name__startswith=stem).values_list("name", flat=True))
    names = (f"{stem} #{at}" if at > 1 else stem for at in count(1))
    return next(name for name in names if name not in taken)


def _start(experiment: Experiment, runs: Sequence[UploadedRun]) -> Experiment:
    _check(experiment, runs)
    experiment.irlab_version = search.__version__
    experiment.outcomes_due = (len(experiment.design.systems) + len(runs)) * len(experiment.topics)
    try:
        with transaction.atomic():
            experiment.save()
            for run in runs:
                experiment.runs.create(name=run.name, data=run.data)
            running.queue(experiment, running.plan)
    except IntegrityError:
        raise Refusal(f"The name “{experiment.name}” is taken. Choose another.") from None
    return experiment


def _check(experiment: Experiment, runs: Sequence[UploadedRun]) -> None:
    design, topics, name = experiment.design, experiment.topics, experiment.name
    if not 0 < len(name.strip()) <= 100 or not name.isprintable():
        raise Refusal("An experiment's name must have 1 to 100 printable characters.")
    if not design.entries and not runs:
        raise Refusal("Give at least one system or run.")
    if design.baseline is Baseline.RUN and not runs:
        raise Refusal("The baseline is to be the first uploaded run, but there is none.")
    if len(design.systems) + len(runs) > MOST_SYSTEMS + (design.baseline is Baseline.NO_FEEDBACK):
        raise Refusal(TOO_MANY)
    if not topics:
        ids = [topic.id for topic in experiment.topic_set.as_topics()]
        require_shared_topics(ids, experiment.qrel_set.grades, "topics")
        raise Refusal("No topic has a judgment in these qrels.")
    if (rankings := len(design.systems) * len(topics) * (design.rounds + 1)) > MOST_RANKINGS:
        raise Refusal(
            f"That takes {rankings:,} rankings, and the limit is {MOST_RANKINGS:,}. "
            "Use fewer systems or rounds."
        )
    judged = {topic.id: experiment.qrel_set.grades[topic.id] for topic in topics}
    for run in runs:
        answered, _ = respelt({topic: [] for topic in run.rankings()}, judged, ())
        require_shared_topics(answered, judged, f"run “{run}”")


def cancel(experiment: Experiment) -> None:
    jobs.cancel(experiment.jobs.all())


def resume(experiment: Experiment) -> None:
    """Go on after a cancellation or a failure, keeping the work that was done."""
    with transaction.atomic():
        unfinished = Experiment.objects.filter(pk=experiment.pk, finished=None)
        locked = unfinished.update(outcomes_stored=F("outcomes_stored"))
        if locked and not experiment.jobs.filter(state__in=Job.ACTIVE).exists():
            experiment.jobs.clear()
            running.queue(experiment, running.plan)


def delete(experiment: Experiment) -> None:
    cancel(experiment)
    # Should this be cut short, what is left is a cancelled experiment that can be resumed.
    Experiment.objects.filter(pk=experiment.pk).update(finished=None)
    delete_in_steps(experiment.outcomes.all())
    experiment.delete()
