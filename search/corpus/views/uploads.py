from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from search import formats
from search.corpus import uploads
from search.corpus.forms import AddFilesForm, CorrectionsForm, UploadForm
from search.corpus.views.access import owned
from search.errors import Refusal
from search.models import Job
from search.web import posted, researcher

FILES_SHOWN = 12


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(*posted(request), researcher(request))
    if form.is_valid():
        return previewed(form.save())
    return render(request, "collections/upload.html", {"form": form})


def add_files(request: HttpRequest, pk: int) -> HttpResponse:
    collection = owned(request, pk)
    form = AddFilesForm(*posted(request), collection)
    if form.is_valid():
        return previewed(form.save())
    return render(request, "collections/add_files.html", {"collection": collection, "form": form})


def previewed(upload: uploads.Upload) -> HttpResponse:
    upload.start_preview()
    return redirect(upload)


def preview(request: HttpRequest, key: str) -> HttpResponse:
    attempts = uploads.jobs_of(researcher(request)).filter(key=key).order_by("pk")
    if not (job := attempts.last()):
        raise Http404
    if job.kind == "import" and job.state != Job.State.FAILED:
        return redirect(job)
    upload = uploads.Upload.of(job)
    if not upload.files.is_waiting:
        raise Refusal("This upload was discarded, or is over a week old. Upload the files again.")
    if "discard" in request.POST:
        upload.discard()
        messages.success(request, f"The upload for “{upload.name}” is discarded.")
        return redirect("collections")
    form = CorrectionsForm(*posted(request), upload)
    if form.is_valid():
        corrected = form.save()
        return (
            redirect(corrected.start_import()) if "import" in request.POST else previewed(corrected)
        )

    found = (attempts.filter(kind="preview").last() or job).result
    files = found.get("files", [])
    listed = [f for n, f in enumerate(files) if n < FILES_SHOWN or f["holds"] != "documents"]
    context = {
        "upload": upload,
        "job": job,
        "form": form,
        "found": found,
        "error": job.error or found.get("error"),
        "files": [f | {"format": formats.FORMATS.get(f["format"], f["format"])} for f in listed],
        "unlisted": found.get("file_count", 0) - len(listed),
        "columns": list(dict.fromkeys(name for file in listed for name in file["columns"])),
    }
    return render(request, "collections/preview.html", context)
