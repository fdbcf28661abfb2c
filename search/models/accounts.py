import secrets
from typing import Any, Self

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A researcher."""


def new_secret() -> str:
    return secrets.token_urlsafe(24)


class Actor(models.Model):
    """Whoever searches: a researcher, or the holder of a link, whose browser knows `secret`."""

    user = models.OneToOneField(User, models.CASCADE, null=True, blank=True)
    secret = models.CharField(max_length=40, default=new_secret)

    def __str__(self) -> str:
        return str(self.user or f"guest {self.pk}")


class Owned(models.Model):
    """Something that its owner can change, and that those it is shared with can see and use."""

    name = models.CharField(max_length=100, unique=True)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    shared_with = models.ManyToManyField(User, related_name="+", blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    @classmethod
    def visible_to(cls, user: Any) -> models.QuerySet[Self]:
        shared = cls._default_manager.filter(shared_with=user).values("pk")
        return cls._default_manager.filter(models.Q(owner=user) | models.Q(pk__in=shared))

    @classmethod
    def owned_by(cls, user: Any) -> models.QuerySet[Self]:
        return cls._default_manager.filter(owner=user)
