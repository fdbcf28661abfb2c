"""A search session's record. Rounds, judgments and events are only ever added to."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from search import engine
from search.models.accounts import Actor
from search.models.collections import Topic
from search.models.indices import IndexVersion
from search.sessions.policy import Policy


class SearchSession(models.Model):
    actor = models.ForeignKey(Actor, models.CASCADE, related_name="sessions")
    key = models.CharField(max_length=64)  # made by the client, so a retry starts no second one
    version = models.ForeignKey(IndexVersion, models.CASCADE, related_name="sessions")
    topic = models.ForeignKey(Topic, models.RESTRICT, "+", null=True, blank=True)
    system = models.JSONField()  # the first round's; later ones differ if the policy allows
    rules = models.JSONField(default=dict, blank=True)  # a Policy
    created = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField(null=True, blank=True)
    closed = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["actor", "key"], name="one_session_per_key")]

    def __str__(self) -> str:
        return f"search session {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.pk])

    @cached_property
    def policy(self) -> Policy:
        return Policy(**self.rules)

    def is_open(self) -> bool:
        return not self.closed and not (self.deadline and timezone.now() > self.deadline)


class Round(models.Model):
    """One ranking: everything that went into it, and what came out and was shown."""

    session = models.ForeignKey(SearchSession, models.CASCADE, "rounds", db_index=False)
    number = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)
    irlab_version = models.CharField(max_length=20)

    query = models.TextField(blank=True)
    system = models.JSONField()
    judgments = models.JSONField()  # [document, grade or null if unsure, round]; none is listed
    edits = models.JSONField()  # [added terms, removed terms]

    terms = models.JSONField()  # the weighted query: [term, word, weight]
    remarks = models.JSONField()  # notices, ignored words and suggested terms
    shown = models.JSONField()  # [document, score] by rank, as far as the searcher has paged
    has_more = models.BooleanField()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["session", "number"], name="one_round_per_number")
        ]

    def __str__(self) -> str:
        return f"round {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("round", args=[self.session_id, self.number])

    def rank(self, searcher: engine.Searcher, top: int) -> engine.Ranking:
        """This round's inputs, ranked. With its own system, that gives what was shown."""
        return searcher.search(
            self.query,
            [engine.Judgment(*judgment) for judgment in self.judgments if judgment[1] is not None],
            edits=engine.Edits(*self.edits) if any(self.edits) else None,
            exclude=[document for document, _, _ in self.judgments],
            top=top,
        )


class Judgment(models.Model):
    """One marking of a document. The latest one for each document is in force."""

    class State(models.TextChoices):
        GRADED = "graded"
        UNSURE = "unsure"  # enters neither feedback nor qrels
        CLEARED = "cleared"

    session = models.ForeignKey(SearchSession, models.CASCADE, "judgments", db_index=False)
    key = models.CharField(max_length=64)  # made by the client, so a retry is stored once
    round = models.PositiveIntegerField()
    document = models.TextField()  # its external id, which outlives an edit
    state = models.CharField(max_length=10, choices=State)
    grade = models.SmallIntegerField(null=True, blank=True)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["session", "key"], name="one_judgment_per_key")
        ]

    def __str__(self) -> str:
        return f"{self.document}: {self.state}"


class Event(models.Model):
    class Kind(models.TextChoices):
        PAGE = "page"  # a page of results came on screen
        OPEN = "open"  # a document was opened
        CLOSE = "close"
        LEAVE = "leave"  # the tab was hidden
        RETURN = "return"

    session = models.ForeignKey(SearchSession, models.CASCADE, "events", db_index=False)
    key = models.CharField(max_length=64)
    round = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    subject = models.TextField(blank=True)  # the document's id, or the page's number
    created = models.DateTimeField()  # when it happened, on the server's clock

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "key"], name="one_event_per_key")]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"
