"""Declaring kinds of job, and queueing them."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import QuerySet
from django.utils.module_loading import autodiscover_modules

from search.models import Collection, Job, User

log = logging.getLogger(__name__)

INDEX, WORK = QUEUES = ("index", "work")  # imports and builds; experiments and exports
TASK = "irlab.run_job"
KINDS: dict[str, "Kind"] = {}
# Set while a command runs jobs in its own process.
kept_here: ContextVar[list[Job] | None] = ContextVar("kept_here", default=None)

Handler = Callable[..., dict[str, Any] | None]


@dataclass(frozen=True)
class Kind:
    name: str
    queue: str
    handler: Handler  # called with a Run and the job's arguments; gives the job's result
    abandon: Callable[[Job], None] | None  # tidies up after a failure or a cancellation

    def enqueue(
        self,
        title: str,
        arguments: dict[str, Any] | None = None,
        *,
        owner: User | None = None,
        collection: Collection | None = None,
        key: str = "",
        lease: str = "",
    ) -> Job:
        """Queue a job, unless one with the same key is still waiting."""
        job = Job.objects.filter(key=key, state=Job.State.QUEUED).first() if key else None
        job = job or Job.objects.create(
            kind=self.name,
            queue=self.queue,
            title=title[:255],
            arguments=arguments or {},
            owner=owner,
            collection=collection,
            key=key,
            lease=lease,
        )
        if (kept := kept_here.get()) is not None:
            kept.append(job)
        else:
            transaction.on_commit(lambda: send(job))
        return job


def kind(
    name: str, queue: str = WORK, abandon: Callable[[Job], None] | None = None
) -> Callable[[Handler], Kind]:
    def register(handler: Handler) -> Kind:
        KINDS[name] = Kind(name, queue, handler, abandon)
        return KINDS[name]

    return register


def send(job: Job) -> None:
    """A message that cannot be sent is no error: the sweep sends it later."""
    try:
        with current_app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            current_app.send_task(TASK, [job.pk], queue=job.queue, connection=connection)
    except Exception as error:
        log.warning("The broker did not take job %s: %s", job.pk, error)


def send_next(lease: str) -> None:
    """The next job's message may have come while the lease was taken."""
    waiting = Job.objects.filter(lease=lease, state=Job.State.QUEUED).order_by("pk")
    if lease and (job := waiting.first()) and job not in (kept_here.get() or ()):
        send(job)


def cancel(jobs: QuerySet[Job]) -> None:
    """A running job stops at its next write or report of progress."""
    for job in jobs.filter(state=Job.State.QUEUED):
        waiting = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED)
        if waiting.update(state=Job.State.CANCELLED):
            abandon(job)  # no worker will ever see it
    jobs.filter(state__in=Job.ACTIVE).update(state=Job.State.CANCELLED)


def abandon(job: Job) -> None:
    autodiscover_modules("tasks")
    if job.kind in KINDS and (tidy := KINDS[job.kind].abandon):
        tidy(job)
