"""Reading, writing and deleting many rows without holding up the people who are searching."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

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


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Values as the database takes them. `bulk_create` holds the lock ten times as long."""
    quote = connection.ops.quote_name
    table = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            marks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {table} VALUES ({marks})", list(rows))


def delete_in_steps(rows: QuerySet[Any], step: int = 500) -> None:
    while keys := list(rows.values_list("pk", flat=True)[:step]):
        rows.model.objects.filter(pk__in=keys).delete()
        time.sleep(PAUSE)
