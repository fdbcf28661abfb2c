"""Who may open a researcher's page, and what those pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from experiments.studies.models import Mode, Study

View = Callable[..., HttpResponse]


def viewer_view(view: View) -> View:
    """Turns a URL's `pk` into a study that the researcher owns, or that is shared with them."""
    return _guarded(view, Study.visible_to)


def owner_view(view: View) -> View:
    return _guarded(view, Study.owned_by)


def _guarded(view: View, studies: Callable[[Any], Any]) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, pk: int, **kwargs: Any) -> HttpResponse:
        found = studies(request.user).select_related("collection").defer("collection__report")
        return view(request, get_object_or_404(found, pk=pk), **kwargs)

    return guarded


def mode_of(request: HttpRequest) -> str:
    """Pages show real participants unless they are asked for the pilot's."""
    asked = request.POST.get("mode") or request.GET.get("mode")
    return Mode.PILOT if asked == Mode.PILOT else Mode.REAL


def page(
    request: HttpRequest, template: str, study: Study, status: int = 200, **context: Any
) -> HttpResponse:
    is_owner, mode = study.owner_id == request.user.pk, mode_of(request)
    shared = {
        "study": study,
        "design": study.design,
        "is_owner": is_owner,
        "can_edit": is_owner and study.is_draft,
        "mode": mode,
        "keep": "?mode=pilot" if mode == Mode.PILOT else "",
    }
    return render(request, f"studies/{template}.html", shared | context, status=status)
