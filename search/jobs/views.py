from pathlib import PurePath

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from search import jobs
from search.models import Job


def job(request: HttpRequest, pk: int) -> HttpResponse:
    """Live progress; then the cause of a failure, a download, or on to the result's `url`."""
    job = get_object_or_404(Job, pk=pk, owner=request.user)
    if request.headers.get("HX-Request"):
        if job.is_active:
            return render(request, "partials/job.html", {"job": job})
        return HttpResponseClientRefresh()
    if url := job.result.get("url"):
        return redirect(url)
    return render(request, "job.html", {"job": job})


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, owner=request.user)
    jobs.cancel(Job.objects.filter(pk=pk))
    return redirect(job)


def download(request: HttpRequest, pk: int) -> FileResponse:
    path = get_object_or_404(Job, pk=pk, owner=request.user).result.get("file")
    if not path or not default_storage.exists(path):
        raise Http404("Exports are kept for a week.")
    return FileResponse(
        default_storage.open(path), as_attachment=True, filename=PurePath(path).name
    )
