"""Reading and deleting many rows without holding up the people who are searching."""

import time
from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from search.models import Document

PAUSE = 0.002


def in_order(documents: QuerySet[Document], *fields: str, step: int = 2000) -> Iterator[Any]:
    """(position, *fields) of each document, in collection order, with no cursor left open."""
    last = -1
    while rows := list(
        documents.filter(position__gt=last)
        .order_by("position")
        .values_list("position", *fields)[:step]
    ):
        yield from rows
        last = rows[-1][0]


def delete_in_steps(rows: QuerySet[Any], step: int = 500) -> None:
    while keys := list(rows.values_list("pk", flat=True)[:step]):
        rows.model.objects.filter(pk__in=keys).delete()
        time.sleep(PAUSE)
