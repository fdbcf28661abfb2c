"""Claiming a job and running it."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from search.disk import require_room
from search.errors import Refusal
from search.jobs.kinds import KINDS, abandon, send_next
from search.models import Job

log = logging.getLogger(__name__)

Watcher = Callable[[Job], None]
REPORT_EVERY = 0.3  # seconds
PAUSE = 0.002  # after each write, so that searchers' writes get their turn on SQLite
running: set["Run"] = set()


class Superseded(Exception):
    """The job was cancelled, or given to another worker."""


class Run:
    """One attempt at a job. Every write checks that it is still the latest."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job = job
        self._watcher = watcher
        self._reported = 0.0

    @property
    def row(self) -> QuerySet[Job]:
        job = self.job
        return Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)

    def report(self, stage: str, progress: float = 0) -> None:
        """Cheap enough to call often. It is also where a cancelled job stops."""
        if stage != self.job.stage or time.monotonic() - self._reported > REPORT_EVERY:
            self.job.stage, self.job.progress, self._reported = stage, progress, time.monotonic()
            self._update(stage=stage, progress=progress)
            if self._watcher:
                self._watcher(self.job)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A short transaction that only the job's latest attempt can make."""
        require_room(settings.HOME)
        with transaction.atomic():
            self._update()
            yield
        time.sleep(PAUSE)

    def finish(self, result: dict[str, Any] | None = None) -> None:
        """Called for you on return. Call it inside `writing()` to end with your last write."""
        self._update(state=Job.State.DONE, result=result or {}, progress=1)

    def export(self, name: str, content: IO[bytes]) -> dict[str, Any]:
        """Store a file for the job's owner to download. Return this as the job's result."""
        path = f"exports/{uuid.uuid4().hex}/{default_storage.get_valid_name(name)}"
        require_room(settings.HOME, (file := File(content)).size)
        return {"file": default_storage.save(path, file)}

    def _update(self, **fields: Any) -> None:
        if not self.row.update(heartbeat=timezone.now(), **fields):
            raise Superseded

    def _beat(self, stop: threading.Event) -> None:
        while not stop.wait(settings.JOB_TIMEOUT / 8):
            with suppress(DatabaseError):
                self.row.update(heartbeat=timezone.now())
            connection.close()


def execute(job_id: int, watcher: Watcher | None = None) -> None:
    """Run a job, unless it is already taken, finished, or waiting for its lease."""
    if not (job := _claim(job_id)):
        return
    run, stop = Run(job, watcher), threading.Event()
    running.add(run)
    threading.Thread(target=run._beat, args=[stop], daemon=True).start()
    try:
        autodiscover_modules("tasks")
        run.finish(KINDS[job.kind].handler(run, **job.arguments))
    except Superseded:
        if Job.objects.filter(pk=job.pk, state=Job.State.CANCELLED).exists():
            abandon(job)
    except Exception as error:
        if not isinstance(error, Refusal | OSError | DatabaseError):
            log.exception("Job %s failed", job.pk)
        if run.row.update(state=Job.State.FAILED, error=_cause(error)):
            abandon(job)
    except KeyboardInterrupt:
        run.row.update(state=Job.State.CANCELLED)
        abandon(job)
        raise
    finally:
        stop.set()
        running.discard(run)
    send_next(job.lease)


def hand_back() -> None:
    """Before this process stops: let the next worker start its jobs again at once."""
    for run in list(running):
        run.row.update(state=Job.State.QUEUED)


def _claim(job_id: int) -> Job | None:
    queued = Job.objects.filter(state=Job.State.QUEUED)
    job = queued.filter(pk=job_id).first()
    if not job or (job.lease and queued.filter(lease=job.lease, pk__lt=job.pk).exists()):
        return None
    try:
        with transaction.atomic():
            claimed = queued.filter(pk=job.pk, attempt=job.attempt).update(
                state=Job.State.RUNNING, attempt=F("attempt") + 1, heartbeat=timezone.now()
            )
    except IntegrityError:  # another job holds the lease
        return None
    job.attempt, job.stage = job.attempt + 1, ""
    return job if claimed else None


def _cause(error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return f"{type(error).__name__}: {error}".replace("\0", "")[:2000]
