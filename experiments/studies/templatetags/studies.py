from typing import Any

from django import template
from django.utils import timezone

from experiments.studies.models import Task
from search.models import SearchSession
from search.templatetags.irlab import decimals

register = template.Library()


@register.simple_tag
def task_of(session: SearchSession) -> dict[str, Any]:
    """What the frame around the search page shows, in one query."""
    position, topics, mode = Task.objects.values_list(
        "position", "participant__study__definition__topics", "participant__mode"
    ).get(session=session)
    left = session.deadline and (session.deadline - timezone.now()).total_seconds()
    return {"position": position, "total": len(topics), "mode": mode, "left": left}


@register.filter
def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else decimals(p)
