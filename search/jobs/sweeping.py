"""Putting right what crashes and lost messages leave behind."""

import shutil
import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from search.jobs.kinds import QUEUES, abandon, send
from search.models import Job

MAX_ATTEMPTS = 4
FILES_KEPT = timedelta(days=7)
GAVE_UP = "Its worker stopped each time that it was tried. The machine may lack memory or disk."


def sweep() -> None:
    for job in reclaim():
        send(job)
    now = timezone.now()
    for queue in QUEUES:
        jobs = Job.objects.filter(queue=queue)
        if jobs.filter(state=Job.State.RUNNING).exists():
            continue  # waiting jobs have a reason to wait
        overdue = now - timedelta(seconds=settings.JOB_TIMEOUT / 8)
        for job in jobs.filter(state=Job.State.QUEUED, sent__lt=overdue).order_by("pk"):
            if jobs.filter(pk=job.pk, sent=job.sent).update(sent=now):
                send(job)
    for folder in settings.MEDIA_ROOT.glob("*/*"):
        if folder.stat().st_mtime < time.time() - FILES_KEPT.total_seconds():
            shutil.rmtree(folder, ignore_errors=True)


def alive() -> QuerySet[Job]:
    """The jobs that some process is working on."""
    return Job.objects.filter(state=Job.State.RUNNING, heartbeat__gte=_too_long_ago())


def reclaim() -> list[Job]:
    """Queue again the jobs whose heartbeat has stopped, a few times at most."""
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat__lt=_too_long_ago())
    queued = []
    for job in silent.all():
        row = silent.filter(pk=job.pk)
        if job.attempt >= MAX_ATTEMPTS:
            if row.update(state=Job.State.FAILED, error=GAVE_UP):
                abandon(job)
        elif row.update(state=Job.State.QUEUED, sent=timezone.now()):
            queued.append(job)
    return queued


def _too_long_ago() -> datetime:
    return timezone.now() - timedelta(seconds=settings.JOB_TIMEOUT)
