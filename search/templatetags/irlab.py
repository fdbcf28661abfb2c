"""Filters and tags that every template has."""

from django import template
from django.utils import formats

from search.engine import LANGUAGES
from search.sessions import snippets, system_form

register = template.Library()
register.simple_tag(system_form.system_fields)
register.filter(snippets.heading)


@register.filter
def decimals(value: float | None, places: int = 3) -> str:
    """A number with the reader's decimal mark and a true minus sign."""
    if value is None or value != value:
        return "–"
    text = f"{round(value, places) + 0.0:.{places}f}".replace("-", "−")
    return text.replace(".", formats.get_format("DECIMAL_SEPARATOR"))


@register.filter
def analysis_language(code: str) -> str:
    return LANGUAGES[code].title()


@register.filter
def pairs(mapping: dict[str, object]) -> list[tuple[str, object]]:
    """For users' keys: in a template, `mapping.items` would find a key called "items"."""
    return list(mapping.items())
