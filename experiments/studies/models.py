"""A study and its participants. What they searched and judged is in their search sessions."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import get_random_string

from experiments.studies.design import Design, Step
from search.models import Actor, Collection, IndexVersion, Owned, QrelSet, SearchSession, TopicSet
from search.models.accounts import new_secret


def new_code(length: int = 12) -> str:
    """For people to copy, so without characters that look alike."""
    return get_random_string(length, "ACDEFHJKLMNPRTUVWXY3479")


class Study(Owned):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"  # nobody new begins, and those under way go on
        CLOSED = "closed"

    collection = models.ForeignKey(Collection, models.PROTECT, related_name="studies")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    token = models.CharField(max_length=20, unique=True, default=new_code)  # in the public link
    secret = models.CharField(max_length=40, default=new_secret)  # signs personal links
    definition = models.JSONField()  # a Design
    launched = models.DateTimeField(null=True, blank=True)

    # A draft takes these anew for each test or pilot. The launch fixes them.
    version = models.ForeignKey(IndexVersion, models.PROTECT, "+", null=True, blank=True)
    topic_set = models.ForeignKey(TopicSet, models.PROTECT, "+", null=True, blank=True)
    qrel_set = models.ForeignKey(QrelSet, models.PROTECT, "+", null=True, blank=True)

    # All that is kept of these people.
    declined = models.PositiveIntegerField(default=0)
    withdrawn = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name_plural = "studies"

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @cached_property
    def design(self) -> Design:
        return Design.from_dict(self.definition)

    @property
    def link(self) -> str:
        return reverse("join", args=[self.token])

    @property
    def step_url(self) -> str:
        return reverse("join-step", args=[self.token])

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    def locked(self) -> "Study":
        """The row as it is now. Others who ask for it wait until this transaction ends."""
        return Study.objects.select_for_update(no_key=True).get(pk=self.pk)


class Mode(models.TextChoices):
    """Each mode has places and results of its own."""

    REAL = "real"
    TEST = "test"
    PILOT = "pilot"


class Participant(models.Model):
    """Someone who has consented. Deleting their actor erases everything about them."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        COMPLETED = "completed"
        SCREENED_OUT = "screened-out"
        FAILED_ATTENTION = "failed-attention"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    actor = models.OneToOneField(Actor, models.CASCADE, related_name="+")
    mode = models.CharField(max_length=5, choices=Mode)
    number = models.PositiveIntegerField()  # stands for them in results and exports
    key = models.CharField(max_length=64, db_index=True)  # of the consent form, against doubles
    withdrawal_code = models.CharField(max_length=20, default=new_code, db_index=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.ACTIVE)
    sequence = models.PositiveIntegerField(null=True, blank=True)  # from 1
    step = models.PositiveIntegerField(default=0)  # in Design.steps
    consented = models.DateTimeField(default=timezone.now)
    held_until = models.DateTimeField()  # when their place is given up, unless they act
    ended = models.DateTimeField(null=True, blank=True)

    failed_checks = models.PositiveIntegerField(default=0)
    late = models.BooleanField(default=False)
    other_browser = models.BooleanField(default=False)
    excluded = models.CharField(max_length=200, blank=True)  # why, if they are

    def __str__(self) -> str:
        return f"participant {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("study-participant", args=[self.study_id, self.pk])

    @property
    def is_active(self) -> bool:
        return self.status == self.Status.ACTIVE

    @property
    def standing(self) -> str:
        """The status, with those who stayed away too long as dropouts. They may still return."""
        is_away = self.is_active and self.held_until <= timezone.now()
        return "dropped-out" if is_away else self.status

    @property
    def current_step(self) -> Step:
        return self.study.design.steps[self.step]

    @property
    def stamp(self) -> str:
        """Every form carries this, so that a stale tab cannot write into a later step."""
        return f"{self.pk}-{self.step}"


class Identity(models.Model):
    """Who a participant is to the platform. Only resuming, payment and erasure read this."""

    study = models.ForeignKey(Study, models.CASCADE, "identities", db_index=False)
    participant = models.OneToOneField(Participant, models.CASCADE)
    person = models.CharField(max_length=200)
    platform_study = models.CharField(max_length=200, blank=True)
    submission = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "person"], name="one_try_each")]

    def __str__(self) -> str:
        return f"identity {self.pk}"


class Task(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, "tasks", db_index=False)
    session = models.OneToOneField(SearchSession, models.CASCADE, related_name="task")
    position = models.PositiveIntegerField()  # from 1; the practice has 0
    condition = models.CharField(max_length=100)
    topic = models.TextField()
    # Summed up when it ends, so that results need not read the whole record.
    seconds = models.FloatField(null=True, blank=True)
    queries = models.PositiveIntegerField(null=True, blank=True)
    rounds = models.PositiveIntegerField(null=True, blank=True)
    judged = models.PositiveIntegerField(null=True, blank=True)
    relevant = models.JSONField(default=list, blank=True)  # the documents finally marked so

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "position"], name="one_task_per_place")
        ]

    def __str__(self) -> str:
        return f"task {self.position}" if self.position else "practice"


class Answer(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="answers")
    key = models.CharField(max_length=100)
    position = models.PositiveIntegerField()  # of the task that it came with; otherwise 0
    text = models.TextField(blank=True)
    number = models.FloatField(null=True, blank=True)
    passed = models.BooleanField(null=True, blank=True)  # of a check or a screening
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.key


class PooledRun(models.Model):
    """The top of a run file that an assessment draws on."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    name = models.TextField()
    rankings = models.JSONField()  # {topic: [document]}

    def __str__(self) -> str:
        return self.name


class PoolItem(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="pool")
    topic = models.TextField()
    document = models.TextField()
    settled = models.SmallIntegerField(null=True, blank=True)  # the researcher's grade

    def __str__(self) -> str:
        return f"{self.topic}: {self.document}"


class Assessment(models.Model):
    """A document that was given to an assessor. They meet theirs in the order of the keys."""

    item = models.ForeignKey(PoolItem, models.CASCADE, "assessments", db_index=False)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assessments")
    grade = models.SmallIntegerField(null=True, blank=True)
    history = models.JSONField(default=list, blank=True)  # [grade, time] of each marking

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "participant"], name="one_assessment_each")
        ]

    def __str__(self) -> str:
        return f"assessment {self.pk}"
