"""A class link, as students meet it."""

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from search.accounts.actors import acts_as, hold
from search.accounts.throttle import ARRIVALS
from search.errors import Refusal
from search.models import Actor
from search.sessions.views import start_page
from search.teaching.models import ClassLink, Student


def open_link(**lookup: object) -> ClassLink:
    link = get_object_or_404(ClassLink.objects.select_related("collection"), **lookup)
    if link.revoked:
        raise Refusal(_("This class link has been revoked. Ask your lecturer for a new one."))
    return link


def actor_in(request: HttpRequest, link: ClassLink) -> Actor | None:
    pk = request.session.get(f"class:{link.pk}", 0)
    actor = Actor.objects.filter(pk=pk, student__link=link).first()
    return actor if actor and acts_as(request, actor) else None


@login_not_required
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """A visitor becomes a student by searching, so a preview of the link counts as nobody."""
    link = open_link(token=token)
    actor = actor_in(request, link)
    if not actor and request.method == "POST":
        actor = _enrolled(request, link)
    return start_page(request, link.collection, actor or Actor(), link.policy, link.fixed_system)


def _enrolled(request: HttpRequest, link: ClassLink) -> Actor:
    if ARRIVALS.is_spent(request):
        raise Refusal(_("Too many people have joined from here. Try again in ten minutes."))
    ARRIVALS.count(request)
    with transaction.atomic():
        actor = Student.objects.create(link=link, actor=Actor.objects.create()).actor
    hold(request, actor)
    request.session[f"class:{link.pk}"] = actor.pk
    return actor
