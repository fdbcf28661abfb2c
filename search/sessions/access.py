from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import translation

from search.accounts.actors import acts_as, once_held
from search.models import Collection, SearchSession

View = Callable[..., HttpResponse]
# Every judgment makes this query, and the ORM's time goes by the number of columns.
SESSIONS = SearchSession.objects.select_related("actor", "version__collection").only(
    *("topic", "system", "rules", "created", "deadline", "closed", "actor__user", "actor__secret"),
    *("version__uuid", "version__revision", "version__collection__name"),
    "version__collection__owner",
)


def session_view(view: View) -> View:
    """Turns a URL's `pk` into the search session, for its actor alone, in its language.

    Once a session with an `exit_url` is over, or has moved elsewhere, its pages lead there.
    """

    @login_not_required
    @wraps(view)
    def guarded(request: HttpRequest, pk: int, **kwargs: Any) -> HttpResponse:
        session = get_object_or_404(SESSIONS, pk=pk)
        user_id, collection = session.actor.user_id, session.version.collection
        if user_id and not request.user.is_authenticated and request.method == "GET":
            return redirect_to_login(request.get_full_path())
        is_own, exit_url = acts_as(request, session.actor), session.policy.exit_url
        is_page = request.content_type != "application/json"
        is_over = not session.is_open() if is_own else once_held(request, session.actor)
        if is_page and exit_url and is_over:
            if request.headers.get("HX-Request"):
                return HttpResponse(headers={"HX-Redirect": exit_url})
            return redirect(exit_url)
        if not is_own:
            raise Http404
        if user_id not in (None, collection.owner_id):
            get_object_or_404(Collection.visible_to(request.user), pk=collection.pk)
        if session.policy.language:
            translation.activate(session.policy.language)
        return view(request, session, **kwargs)

    return guarded
