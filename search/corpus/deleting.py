"""Deleting a collection: hidden at once, and cleared away by a job in short transactions."""

import uuid
from collections.abc import Iterator
from typing import Any

from django.db import models, transaction
from django.db.models import QuerySet

from search import jobs
from search.bulk import delete_in_steps
from search.errors import Refusal
from search.indexing import cache, store
from search.models import (
    Collection,
    Document,
    IndexVersion,
    Owned,
    QrelSet,
    SearchSession,
    Topic,
    TopicSet,
    User,
)

PARTS = (IndexVersion, TopicSet, QrelSet)


def blockers(collection: Collection) -> list[Any]:
    """What forbids deleting it, such as a study."""
    return list(dict.fromkeys(_referring(collection, models.PROTECT)))


def dependents(collection: Collection) -> list[Any]:
    """What would be deleted with it, other than its own parts and its search sessions."""
    blocking = blockers(collection)
    rows = dict.fromkeys(_referring(collection, models.CASCADE, models.RESTRICT))
    return [row for row in rows if row not in blocking]


def sessions(collection: Collection) -> QuerySet[SearchSession]:
    return SearchSession.objects.filter(version__collection=collection)


def described(row: Any, user: User) -> str:
    """Another researcher's unshared work is not named."""
    kind = row._meta.verbose_name
    if isinstance(row, Owned) and not row.visible_to(user).filter(pk=row.pk).exists():
        return f"{row.owner}’s {kind}"
    return f"{kind} “{row}”"


def losses(collection: Collection, user: User) -> list[str]:
    """Everything that goes with the collection, in words."""
    counts = {
        "document": collection.size,
        "topic": Topic.objects.filter(topic_set=collection.topic_set_id or 0).count(),
        "judgment": collection.qrel_set.size if collection.qrel_set else 0,
        "index version": collection.versions.count(),
        "search session": sessions(collection).count(),
    }
    counted = [f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items() if count]
    return counted + [described(row, user) for row in dependents(collection)]


def check_deletable(collection: Collection, user: User) -> None:
    if blocking := blockers(collection):
        names = ", ".join(described(row, user) for row in blocking)
        raise Refusal(f"“{collection}” cannot be deleted while it is used by {names}.")


def delete_collection(collection: Collection, user: User) -> None:
    """Its name is free at once."""
    with transaction.atomic():
        check_deletable(collection, user)
        name = f"{collection.name[:70]} (deleted {uuid.uuid4().hex[:8]})"
        Collection.objects.filter(pk=collection.pk).update(is_deleted=True, name=name)
        jobs.cancel(collection.jobs.all())
        purge.enqueue("Deleting collections", key="purge", lease="purge")


@jobs.kind("purge")
def purge(run: jobs.Run) -> None:
    """Every hidden collection, so that one whose job was lost goes with the next."""
    for collection in Collection.objects.filter(is_deleted=True):
        if blockers(collection):  # made in the very moment of deleting
            Collection.objects.filter(pk=collection.pk).update(is_deleted=False)
            continue
        run.report("Deleting")
        erase(collection)
    cache.tidy()


def erase(collection: Collection) -> None:
    for row in dependents(collection):
        type(row).objects.filter(pk=row.pk).delete()
    delete_in_steps(sessions(collection), 20)
    collection.versions.update(state=IndexVersion.State.PRUNED)  # so that nobody opens one
    for version in collection.versions.all():
        store.delete_data(version)
    delete_in_steps(Topic.objects.filter(topic_set__collection=collection))
    delete_in_steps(Document.objects.filter(collection=collection))
    Collection.objects.filter(pk=collection.pk).delete()


def _referring(collection: Collection, *rules: Any) -> Iterator[Any]:
    """Other apps' rows that refer to the collection or its parts. `search` cannot import them."""
    for model in (Collection, *PARTS):
        for relation in model._meta.get_fields(include_hidden=True):
            if not isinstance(relation, models.ManyToOneRel) or relation.on_delete not in rules:
                continue
            other: Any = relation.related_model
            if other._meta.app_label != Collection._meta.app_label:
                path = relation.field.name + ("" if model is Collection else "__collection")
                yield from other._default_manager.filter(**{path: collection}).order_by("pk")
