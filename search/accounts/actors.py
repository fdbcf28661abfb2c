"""Which actors a browser may act as."""

from django.http import HttpRequest
from django.utils.crypto import constant_time_compare

from search.models import Actor, User


def actor_of(user: User) -> Actor:
    return Actor.objects.get_or_create(user=user)[0]


def hold(request: HttpRequest, actor: Actor) -> None:
    """Let this browser act as a guest, until the actor is given a new secret."""
    request.session[f"actor:{actor.pk}"] = actor.secret


def once_held(request: HttpRequest, actor: Actor) -> bool:
    return f"actor:{actor.pk}" in request.session


def acts_as(request: HttpRequest, actor: Actor) -> bool:
    if actor.user_id:
        return actor.user_id == request.user.pk
    return constant_time_compare(request.session.get(f"actor:{actor.pk}", ""), actor.secret)
