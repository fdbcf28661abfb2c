from django.db import models
from django.urls import reverse

from search.engine import System
from search.models import Actor, Collection
from search.models.accounts import new_secret
from search.sessions.policy import CONTROLS, Policy


class ClassLink(models.Model):
    """Whoever has its address can search the collection and use the blackboard."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="class_links")
    name = models.CharField(max_length=100)
    token = models.CharField(max_length=40, default=new_secret, unique=True)
    system = models.JSONField(null=True, blank=True)  # if fixed; otherwise students choose
    created = models.DateTimeField(auto_now_add=True)
    revoked = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("class", args=[self.collection_id, self.pk])

    @property
    def fixed_system(self) -> System | None:
        return System(**self.system) if self.system else None

    @property
    def policy(self) -> Policy:
        controls = [control for control in CONTROLS if control != "system" or not self.system]
        return Policy(controls, frame="teaching/classes/frame.html")


class Student(models.Model):
    """One browser that has searched through a class link."""

    link = models.ForeignKey(ClassLink, models.CASCADE, related_name="students")
    actor = models.OneToOneField(Actor, models.CASCADE, related_name="student")

    def __str__(self) -> str:
        return f"student {self.pk}"
