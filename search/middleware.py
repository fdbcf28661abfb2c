from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from search.errors import Refusal
from search.formats import limits
from search.indexing import NotReady


class OutcomeMiddleware(MiddlewareMixin):
    """Gives every view a page for a refusal, and one that waits for a job and then asks again."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return self.process_exception(request, Refusal("An address cannot hold a NUL."))
        length = str(request.META.get("CONTENT_LENGTH", ""))
        if length.isdecimal() and int(length) > limits.UPLOAD_BYTES:  # before a byte is read
            cause = f"An upload can have {limits.spelt(limits.UPLOAD_BYTES)} at most."
            return render(request, "refusal.html", {"cause": cause}, status=413)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, NotReady):
            sent = request.POST if request.method == "POST" else request.GET
            context = {"job": error.job, "fields": list(sent.lists())}
            return render(request, "waiting.html", context, status=202)
        if isinstance(error, Refusal):
            return render(request, "refusal.html", {"cause": str(error)}, status=400)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # The back button must show judgments as they are now, and nothing after signing out.
        if "Cache-Control" not in response:
            add_never_cache_headers(response)
        return response
