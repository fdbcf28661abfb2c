"""Getting a searcher for an index version, or the job that has to finish first."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import lru_cache
from typing import TypeVar
from uuid import UUID

from django.utils import timezone

from search.engine import Searcher, System
from search.errors import Refusal
from search.indexing.building import data_key, request_data, request_rebuild
from search.indexing.stored import Missing, StoredIndex
from search.jobs import wait_for
from search.jobs.running import Watcher
from search.models import Collection, IndexVersion, Job

T = TypeVar("T")
OPEN_VERSIONS = 16
RETRY_AFTER = timedelta(minutes=1)

_open: OrderedDict[UUID, StoredIndex] = OrderedDict()
_unpacking: defaultdict[UUID, threading.Lock] = defaultdict(threading.Lock)


class NotReady(Exception):
    """A page shows this job's progress; a command or another job waits for it."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.title)
        self.job = job


def when_ready(attempt: Callable[[], T], watcher: Watcher | None = None) -> T:
    """Try again after each job that the attempt turns out to need. Not for requests."""
    while True:
        try:
            return attempt()
        except NotReady as waiting:
            wait_for(waiting.job, watcher)


def current_version(collection: Collection) -> IndexVersion:
    if collection.index:
        return collection.index
    if collection.revision:
        raise NotReady(_under_way(f"build:{collection.pk}") or request_rebuild(collection))
    if job := collection.jobs.filter(state__in=Job.ACTIVE).first():
        raise NotReady(job)
    raise Refusal(f"The collection “{collection.name}” has no documents yet.")


def open_index(version: IndexVersion) -> StoredIndex:
    index = _open.get(version.uuid)
    if index is not None and index.cache.is_intact():
        return index
    with _unpacking[version.uuid]:
        if _open.get(version.uuid) is index:
            try:
                _open[version.uuid] = StoredIndex.of(version)
            except Missing:
                raise _not_ready(version, System(), "") from None
        index = _open[version.uuid]
    if len(_open) > OPEN_VERSIONS:
        _open.popitem(last=False)
    return index


def searcher_for(version: IndexVersion, system: System) -> Searcher:
    try:
        return _searcher(open_index(version), system)
    except Missing as missing:
        raise _not_ready(version, system, missing.key) from None


_searcher = lru_cache(16)(StoredIndex.searcher)


def _not_ready(version: IndexVersion, system: System, key: str) -> NotReady:
    return NotReady(_under_way(data_key(version, key)) or request_data(version, system, key))


def _under_way(key: str) -> Job | None:
    """The job for this work, or one that has just failed, whose cause is then shown."""
    job = Job.objects.filter(key=key).order_by("pk").last()
    if job and job.state == Job.State.FAILED and job.heartbeat:
        return job if job.heartbeat > timezone.now() - RETRY_AFTER else None
    return job if job and job.is_active else None
