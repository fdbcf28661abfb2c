from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from search import formats
from search.corpus import browsing, history
from search.corpus.editing import edit_documents
from search.corpus.forms import DocumentForm
from search.corpus.views.access import owned, visible
from search.models import Collection, Document
from search.web import researcher


def documents(request: HttpRequest, pk: int) -> HttpResponse:
    collection, asked = visible(request, pk), request.GET
    by, wanted = asked.get("by", "words"), formats.clean(asked.get("q", ""))
    start = asked.get("start", "")[:9]
    context = {
        "collection": collection,
        "activity": history.activity(collection),
        "listing": browsing.listing(collection, by, wanted, int(start) if start.isdecimal() else 0),
        "filters": browsing.FILTERS,
        "by": by,
        "wanted": wanted,
    }
    return render(request, "collections/documents.html", context)


def document(request: HttpRequest, pk: int) -> HttpResponse:
    collection = visible(request, pk)
    context = {
        "collection": collection,
        "activity": history.activity(collection),
        "document": _named(request, collection),
    }
    return render(request, "collections/document.html", context)


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Without an id in the address, this adds a document."""
    collection = owned(request, pk)
    old = _named(request, collection).as_document() if "id" in request.GET else None
    form = DocumentForm(request.POST or None, collection, old)
    if form.is_valid():
        return redirect(edit_documents(researcher(request), collection, put=[form.document]))
    return render(
        request, "collections/edit_document.html", {"collection": collection, "form": form}
    )


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    collection = owned(request, pk)
    id = _named(request, collection).external_id
    job = edit_documents(researcher(request), collection, remove=[id])
    if job.result:
        messages.success(request, f"Document “{id}” is deleted.")
    return redirect(job)


def _named(request: HttpRequest, collection: Collection) -> Document:
    return get_object_or_404(collection.documents(), external_id=request.GET.get("id", ""))
