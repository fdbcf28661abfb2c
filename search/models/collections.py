import json
from typing import Any, Self
from urllib.parse import urlencode

from django.db import models
from django.urls import reverse

from search import formats
from search.models.accounts import Owned


class MetadataField(models.Field):
    """A JSON object kept as text, since PostgreSQL's jsonb would reorder the user's columns."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str, *args: Any) -> dict[str, str]:
        return {} if value == "{}" else json.loads(value)  # most documents have none

    def to_python(self, value: Any) -> dict[str, str]:
        return json.loads(value) if isinstance(value, str) else value

    def get_prep_value(self, value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def value_to_string(self, obj: models.Model) -> str:
        return self.get_prep_value(self.value_from_object(obj))


class Collection(Owned):
    analysis = models.JSONField()  # Analyzer.settings()
    revision = models.PositiveIntegerField(default=0)  # the published one; 0 until the first
    has_draft = models.BooleanField(default=False)  # rows of a later revision may exist
    is_deleted = models.BooleanField(default=False)  # hidden, while a job clears its rows away
    size = models.PositiveIntegerField(default=0)  # documents in the published revision
    report = models.JSONField(default=list, blank=True)  # what the latest import noticed
    index = models.ForeignKey("IndexVersion", models.SET_NULL, "+", null=True, blank=True)
    topic_set = models.ForeignKey("TopicSet", models.SET_NULL, "+", null=True, blank=True)
    qrel_set = models.ForeignKey("QrelSet", models.SET_NULL, "+", null=True, blank=True)

    def get_absolute_url(self) -> str:
        return reverse("collection", args=[self.pk])

    @classmethod
    def visible_to(cls, user: Any) -> models.QuerySet[Self]:
        return super().visible_to(user).filter(is_deleted=False)

    @classmethod
    def owned_by(cls, user: Any) -> models.QuerySet[Self]:
        return super().owned_by(user).filter(is_deleted=False)

    def document_url(self, id: str) -> str:
        """The id travels in the query string, where any character is safe."""
        return f"{reverse('document', args=[self.pk])}?{urlencode({'id': id})}"

    def documents(self) -> "models.QuerySet[Document]":
        return Document.at(self.pk, self.revision)

    def topics(self) -> list[formats.Topic]:
        return self.topic_set.as_topics() if self.topic_set else []

    def qrels(self) -> formats.Qrels:
        return self.qrel_set.grades if self.qrel_set else {}


class Document(models.Model):
    """Never changed in place: an edit removes one row and adds another at the same position."""

    collection = models.ForeignKey(Collection, models.CASCADE, "+", db_index=False)
    external_id = models.CharField("id", max_length=formats.limits.ID_CHARACTERS)
    position = models.PositiveIntegerField()
    added = models.PositiveIntegerField()  # in this revision
    removed = models.PositiveIntegerField(null=True, blank=True)
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    metadata = MetadataField(default=dict, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["collection", "external_id"]),
            models.Index(fields=["collection", "position"]),
        ]

    def __str__(self) -> str:
        return self.external_id

    @classmethod
    def at(cls, collection_id: int, revision: int) -> "models.QuerySet[Document]":
        present = models.Q(removed=None) | models.Q(removed__gt=revision)
        return cls.objects.filter(present, collection_id=collection_id, added__lte=revision)

    def as_document(self) -> formats.Document:
        return formats.Document(self.external_id, self.text, self.title, self.metadata)


class TopicSet(models.Model):
    """Immutable, so that an experiment or a study can name the topics that it used."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="topic_sets")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"topics of {self.created:%Y-%m-%d %H:%M}"

    def as_topics(self) -> list[formats.Topic]:
        rows = self.topics.values_list("external_id", *formats.Topic._fields[1:])
        return [formats.Topic(*row) for row in rows]


class Topic(models.Model):
    topic_set = models.ForeignKey(TopicSet, models.CASCADE, related_name="topics")
    external_id = models.CharField("id", max_length=formats.limits.ID_CHARACTERS)
    query = models.TextField()
    title = models.TextField(blank=True)
    description = models.TextField(blank=True)
    narrative = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["topic_set", "external_id"], name="one_topic_per_id")
        ]

    def __str__(self) -> str:
        return self.external_id

    @classmethod
    def of(cls, topic: formats.Topic, topic_set: TopicSet) -> Self:
        parts = topic._asdict()
        return cls(topic_set=topic_set, external_id=parts.pop("id"), **parts)

    def as_topic(self) -> formats.Topic:
        parts = self.query, self.title, self.description, self.narrative
        return formats.Topic(self.external_id, *parts)


class QrelSet(models.Model):
    """Immutable, and always read whole."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="qrel_sets")
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField()  # judgments
    created = models.DateTimeField(auto_now_add=True)
    grades = models.JSONField()  # {topic: {document: grade}}

    def __str__(self) -> str:
        return f"{self.name} ({self.size:,} judgments)"
