from django.db import models
from django.urls import reverse
from django.utils import timezone

from search.models.accounts import User
from search.models.collections import Collection


class Job(models.Model):
    """Work for a worker. This row is the truth; a Celery message only points to it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=255)
    queue = models.CharField(max_length=20)
    owner = models.ForeignKey(User, models.CASCADE, "+", null=True, blank=True)
    collection = models.ForeignKey(Collection, models.SET_NULL, "jobs", null=True, blank=True)
    key = models.CharField(max_length=255, blank=True, db_index=True)  # same key, same work
    lease = models.CharField(max_length=255, blank=True)  # such jobs run singly, in order

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    stage = models.CharField(max_length=255, blank=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    sent = models.DateTimeField(default=timezone.now)
    heartbeat = models.DateTimeField(null=True, blank=True)
    arguments = models.JSONField(default=dict)
    result = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lease"],
                condition=models.Q(state="running") & ~models.Q(lease=""),
                name="one_job_per_lease",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def percent(self) -> int:
        return int(100 * self.progress)
