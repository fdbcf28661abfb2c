from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import translation

from search.accounts.actors import acts_as
from search.models import Collection, SearchSession

View = Callable[..., HttpResponse]


def session_view(view: View) -> View:
    """Turns a URL's `pk` into the search session, for its actor alone, in its language.

    Once a session with an `exit_url` is over, its pages lead there.
    """

    @login_not_required
    @wraps(view)
    def guarded(request: HttpRequest, pk: int, **kwargs: Any) -> HttpResponse:
        sessions = SearchSession.objects.select_related("actor", "version__collection")
        unused = (
            "version__analysis",
            "version__collection__analysis",
            "version__collection__report",
        )
        session = get_object_or_404(sessions.defer(*unused), pk=pk)
        user_id, collection = session.actor.user_id, session.version.collection
        if user_id and not request.user.is_authenticated and request.method == "GET":
            return redirect_to_login(request.get_full_path())
        if not acts_as(request, session.actor):
            raise Http404
        if user_id not in (None, collection.owner_id):
            get_object_or_404(Collection.visible_to(request.user), pk=collection.pk)
        if session.policy.language:
            translation.activate(session.policy.language)
        is_page = request.content_type != "application/json"
        if is_page and session.policy.exit_url and not session.is_open():
            if request.headers.get("HX-Request"):
                return HttpResponse(headers={"HX-Redirect": session.policy.exit_url})
            return redirect(session.policy.exit_url)
        return view(request, session, **kwargs)

    return guarded
