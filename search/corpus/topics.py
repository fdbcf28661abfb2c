"""Storing topic sets and qrel sets. The caller makes one the collection's own."""

from collections.abc import Sequence
from typing import Any

from search import formats
from search.models import Collection, QrelSet, Topic, TopicSet

STEP = 500


def store_changed(
    collection: Collection, topics: list[formats.Topic], qrels: formats.Qrels, name: str = "qrels"
) -> dict[str, Any]:
    """New sets for whichever differ from the collection's, as values for its fields."""
    fields: dict[str, Any] = {}
    if topics != collection.topics():
        fields["topic_set"] = store_topics(collection, topics) if topics else None
    if qrels != collection.qrels():
        fields["qrel_set"] = store_qrels(collection, name, qrels) if qrels else None
    return fields


def store_topics(collection: Collection, topics: Sequence[formats.Topic]) -> TopicSet:
    topic_set = TopicSet.objects.create(collection=collection)
    for start in range(0, len(topics), STEP):
        Topic.objects.bulk_create(
            Topic.of(topic, topic_set) for topic in topics[start : start + STEP]
        )
    return topic_set


def store_qrels(collection: Collection, name: str, qrels: formats.Qrels) -> QrelSet:
    size = sum(map(len, qrels.values()))
    return QrelSet.objects.create(collection=collection, name=name[:255], size=size, grades=qrels)
