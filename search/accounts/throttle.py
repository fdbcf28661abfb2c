"""Counting attempts in memory. Addresses are hashed, and never stored or logged."""

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac


class Throttle:
    """At most `limit` counts per address and subject in each `seconds`."""

    def __init__(self, name: str, limit: int, seconds: int) -> None:
        self.name, self.limit, self.seconds = name, limit, seconds

    def is_spent(self, request: HttpRequest, subject: str = "") -> bool:
        return bool(cache.get(self._key(request, subject), 0) >= self.limit)

    def count(self, request: HttpRequest, subject: str = "") -> None:
        key = self._key(request, subject)
        try:
            cache.incr(key)
        except ValueError:
            cache.set(key, 1, self.seconds)

    def _key(self, request: HttpRequest, subject: str) -> str:
        return salted_hmac(self.name, f"{request.META.get('REMOTE_ADDR')} {subject}").hexdigest()


# For public links that create something. A lecture hall behind one address stays well below it.
ARRIVALS = Throttle("arrivals", 1000, 600)
