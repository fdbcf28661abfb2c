import json
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

from django.db import models
from django.urls import reverse

from experiments.design import Design
from experiments.evaluation import Outcome
from search import formats
from search.models import IndexVersion, Job, Owned, QrelSet, TopicSet


class Experiment(Owned):
    """Its inputs never change, so neither do its results."""

    note = models.TextField(blank=True)
    version = models.ForeignKey(IndexVersion, models.PROTECT, related_name="+")
    topic_set = models.ForeignKey(TopicSet, models.PROTECT, related_name="+")
    qrel_set = models.ForeignKey(QrelSet, models.PROTECT, related_name="+")
    settings = models.JSONField()  # Design.as_dict()
    irlab_version = models.CharField(max_length=40)

    jobs = models.ManyToManyField(Job, related_name="+", blank=True)  # of the latest start
    outcomes_due = models.PositiveIntegerField(default=0)  # systems and runs, times topics
    outcomes_stored = models.PositiveIntegerField(default=0)
    finished = models.DateTimeField(null=True, blank=True)
    headline = models.TextField(blank=True)

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])

    @cached_property
    def design(self) -> Design:
        return Design.from_dict(self.settings)

    @cached_property
    def topics(self) -> list[formats.Topic]:
        """Those with judgments. A stored outcome names its topic by its place here."""
        return [each for each in self.topic_set.as_topics() if self.qrel_set.grades.get(each.id)]

    @cached_property
    def state(self) -> str:
        """Read from the jobs, so that it cannot disagree with them."""
        if self.finished:
            return Job.State.DONE
        states = set(self.jobs.values_list("state", flat=True).distinct())
        if states & set(Job.ACTIVE):
            return Job.State.RUNNING
        self.refresh_from_db(fields=["finished"])  # it may have finished since it was read
        if self.finished:
            return Job.State.DONE
        return Job.State.FAILED if Job.State.FAILED in states else Job.State.CANCELLED

    @property
    def percent(self) -> int:
        """The last twentieth stands for the report."""
        return 95 * self.outcomes_stored // max(self.outcomes_due, 1)


class UploadedRun(models.Model):
    """Another tool's run. In an experiment's order, runs follow the simulated systems."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="runs")
    name = models.CharField(max_length=255)
    notices = models.JSONField(default=list, blank=True)
    data = models.BinaryField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, name: str, rankings: Mapping[str, Sequence[str]]) -> Self:
        return cls(name=name[:255], data=zlib.compress(json.dumps(rankings).encode(), level=1))

    def rankings(self) -> dict[str, list[str]]:
        return dict(json.loads(zlib.decompress(self.data)))


class StoredOutcome(models.Model):
    """One system's rankings and judgments on one topic."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, "outcomes", db_index=False)
    system = models.PositiveIntegerField()  # its place among the systems and runs
    topic = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["experiment", "system", "topic"], name="one_outcome")
        ]

    def __str__(self) -> str:
        return f"system {self.system}, topic {self.topic}"

    def as_outcome(self) -> Outcome:
        return Outcome.from_bytes(bytes(self.data))


class StoredReport(models.Model):
    """Computed once, by the experiment's last job. See `report.data.Report`."""

    experiment = models.OneToOneField(Experiment, models.CASCADE, related_name="+")
    summary = models.JSONField()
    by_topic = models.BinaryField()
    removed = models.JSONField()  # for each topic, the documents outside the residual collection

    def __str__(self) -> str:
        return f"report on {self.experiment}"
