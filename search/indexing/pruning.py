"""Dropping the data of index versions that nothing needs. Their recipes stay."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

from search.indexing import cache, store
from search.models import Collection, IndexVersion, Job

RECENT = timedelta(days=30)


def pins(version: IndexVersion) -> list[models.Model]:
    """The rows, such as studies, that refer to the version with `on_delete=PROTECT`."""
    return [
        row
        for relation in IndexVersion._meta.get_fields(include_hidden=True)
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is models.PROTECT
        for row in relation.related_model._default_manager.filter(**{relation.field.name: version})
    ]


def recent_sessions(version: IndexVersion) -> int:
    since = timezone.now() - RECENT
    used = models.Q(created__gt=since) | models.Q(rounds__created__gt=since)
    return version.sessions.filter(used).distinct().count()


def prune(collection: Collection) -> None:
    old = collection.versions.filter(state=IndexVersion.State.READY).order_by("-number")[1:]
    for version in old:
        if not pins(version) and not recent_sessions(version):
            waiting = collection.jobs.filter(key__startswith=f"prepare:{version.pk}:")
            waiting.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED)
            IndexVersion.objects.filter(pk=version.pk).update(state=IndexVersion.State.PRUNED)
            store.delete_data(version)
    cache.tidy()
