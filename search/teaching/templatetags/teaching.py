"""Filters and tags for the teaching pages."""

from typing import Any

from django import template
from django.db.models import OuterRef, Subquery

from search.models import Round
from search.teaching import formulas
from search.teaching.classes.students import actor_in
from search.teaching.models import ClassLink

register = template.Library()
register.filter("figure", formulas.number)
SESSIONS_LISTED = 50


@register.filter
def signed(value: float) -> str:
    text = formulas.number(value)
    return text if text == "0" or text.startswith("−") else f"+{text}"


@register.simple_tag(takes_context=True)
def classroom(context: Any) -> dict[str, Any]:
    """A class's frame surrounds pages of the `search` app, whose views know nothing of classes."""
    if session := context.get("session"):
        return {"link": ClassLink.objects.get(students__actor=session.actor_id)}
    link = ClassLink.objects.get(token=context["request"].resolver_match.kwargs["token"])
    if not (actor := actor_in(context["request"], link)):
        return {"link": link}
    latest = Round.objects.filter(session=OuterRef("pk")).order_by("-number").values("query")[:1]
    own = actor.sessions.annotate(query=Subquery(latest)).order_by("-pk")
    return {"link": link, "sessions": own[:SESSIONS_LISTED]}
