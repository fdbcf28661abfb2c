"""Running jobs in a command's own process, so that it needs no worker."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from search.errors import Refusal
from search.jobs.kinds import kept_here
from search.jobs.running import Watcher, execute
from search.jobs.sweeping import reclaim
from search.models import Job


@contextmanager
def here(watcher: Watcher | None = None) -> Iterator[None]:
    """On leaving the block, run the jobs queued in it, and those that they queue in turn."""
    kept: list[Job] = []
    token = kept_here.set(kept)
    try:
        yield
        while kept:
            wait_for(kept.pop(0), watcher)
    finally:
        kept_here.reset(token)


def wait_for(job: Job, watcher: Watcher | None = None) -> None:
    """See a job to its end, running it here unless a worker has it. A failure is a Refusal."""
    while True:
        if job.lease:
            ahead = Job.objects.filter(lease=job.lease, pk__lt=job.pk, state=Job.State.QUEUED)
            for pk in ahead.order_by("pk").values_list("pk", flat=True):
                execute(pk, watcher)
        execute(job.pk, watcher)
        job.refresh_from_db()
        if job.state == Job.State.DONE:
            return
        if not job.is_active:
            raise Refusal(job.error or f"{job.title} was cancelled.")
        if watcher:
            watcher(job)
        reclaim()
        time.sleep(0.2)
