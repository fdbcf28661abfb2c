"""A page of a collection's documents, at any depth and under any filter, with no full count."""

import json
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast, Substr

from search.engine import Index
from search.indexing import current_version, open_index
from search.models import Collection, Document

PAGE_SIZE = 50
FILTERS = {"words": "Words", "id": "Id", "metadata": "Metadata"}


@dataclass
class Listing:
    documents: list[Any]
    previous: int | None  # the `start` of the pages around this one
    next: int | None
    count: int | None = None  # where it is known for free


def listing(collection: Collection, by: str = "words", wanted: str = "", start: int = 0) -> Listing:
    rows = collection.documents().only("external_id", "title", "position", "collection_id")
    rows = rows.annotate(opening=Substr("text", 1, 400))
    if not wanted:
        return _from_position(rows, start, collection.size)
    if by == "id":  # in the order of the ids' own index, which then answers alone
        matches = rows.filter(external_id__icontains=wanted).order_by("external_id")
    elif by == "metadata":
        stored = json.dumps(wanted, ensure_ascii=False)[1:-1]
        matches = rows.alias(stored=Cast("metadata", TextField()))
        matches = matches.filter(stored__icontains=stored).order_by("position")
    else:
        index = open_index(current_version(collection))
        numbers = _holding_all(index, wanted)
        ids = index.ids.take(numbers[start : start + PAGE_SIZE])
        found = sorted(rows.filter(external_id__in=ids), key=lambda row: row.position)
        return _from_offset(found, start, start + PAGE_SIZE < len(numbers), len(numbers))
    found = list(matches[start : start + PAGE_SIZE + 1])
    return _from_offset(found[:PAGE_SIZE], start, len(found) > PAGE_SIZE)


def _from_position(rows: QuerySet[Document], start: int, count: int) -> Listing:
    found = list(rows.filter(position__gte=start).order_by("position")[: PAGE_SIZE + 1])
    earlier = rows.filter(position__lt=start).order_by("-position")
    previous = min(earlier.values_list("position", flat=True)[:PAGE_SIZE], default=None)
    following = found.pop().position if len(found) > PAGE_SIZE else None
    return Listing(found, previous, following, count)


def _from_offset(found: list[Any], start: int, has_more: bool, count: int | None = None) -> Listing:
    previous = max(start - PAGE_SIZE, 0) if start else None
    if count is None and not has_more and (found or not start):
        count = start + len(found)
    return Listing(found, previous, start + PAGE_SIZE if has_more else None, count)


def _holding_all(index: Index, words: str) -> np.ndarray:
    """The numbers of the documents that hold every word, as the index analyses words."""
    starts, documents, _ = index.by_term
    terms = [] if index.unknown_words(words) else index.count(words).terms.tolist()
    terms = [term for term in terms if " " not in index.terms[term]]  # in any order
    postings = sorted((documents[starts[term] : starts[term + 1]] for term in terms), key=len)
    return reduce(partial(np.intersect1d, assume_unique=True), postings or [documents[:0]])
