from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest

from search.accounts.throttle import Throttle

# Only failures count, and mostly by name, so that one person cannot lock out a classroom.
BY_NAME = Throttle("sign-in by name", 10, 600)
BY_ADDRESS = Throttle("sign-in by address", 300, 600)


def is_locked_out(request: HttpRequest, username: str) -> bool:
    return BY_NAME.is_spent(request, username) or BY_ADDRESS.is_spent(request)


class ThrottledBackend(ModelBackend):
    """Guards the admin's sign-in as well as ours."""

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> Any:
        if request and is_locked_out(request, username or ""):
            return None
        user = super().authenticate(request, username, password, **kwargs)
        if request and not user:
            BY_NAME.count(request, username or "")
            BY_ADDRESS.count(request)
        return user
