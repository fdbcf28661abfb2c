from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, F
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from search.corpus import deleting, history, uploads
from search.corpus.editing import change_analysis
from search.corpus.exporting import start_export
from search.corpus.forms import AnalysisForm
from search.corpus.views.access import owned, visible
from search.engine import Analyzer
from search.models import Collection, Job
from search.web import posted, researcher

VERSIONS_SHOWN = 20
CHANGES = ("import", "edit", "edit-topics")


def collections(request: HttpRequest) -> HttpResponse:
    user = researcher(request)
    loaded = Collection.visible_to(user).filter(revision__gt=0).select_related("owner")
    counted = loaded.annotate(
        topic_count=Count("topic_set__topics", distinct=True), judgment_count=F("qrel_set__size")
    )
    context = {
        "collections": counted.order_by(Lower("name")),
        "loading": Job.objects.filter(owner=user, kind="import", state__in=Job.ACTIVE),
        "waiting": uploads.waiting(user),
    }
    return render(request, "collections/list.html", context)


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    collection = visible(request, pk)
    context = {"collection": collection, "activity": history.activity(collection)}
    return render(request, "collections/overview.html", context)


def activity(request: HttpRequest, pk: int) -> HttpResponse:
    """Polled by a page that showed a rebuild."""
    collection = visible(request, pk)
    context = {"collection": collection, "activity": history.activity(collection), "polled": True}
    return render(request, "collections/activity.html", context)


def analysis(request: HttpRequest, pk: int) -> HttpResponse:
    collection = owned(request, pk)
    form = AnalysisForm(*posted(request), analyzer=Analyzer(**collection.analysis))
    if form.is_valid():
        change_analysis(collection, form.cleaned_data["analyzer"])
        return redirect(collection)
    return render(request, "collections/analysis.html", {"collection": collection, "form": form})


def versions(request: HttpRequest, pk: int) -> HttpResponse:
    collection = visible(request, pk)
    newest_first = collection.versions.order_by("-number")
    page = Paginator(newest_first, VERSIONS_SHOWN).get_page(request.GET.get("page"))
    changes = collection.jobs.filter(kind__in=CHANGES).defer("arguments").select_related("owner")
    context = {
        "collection": collection,
        "activity": history.activity(collection),
        "page": page,
        "entries": [history.entry(version, researcher(request)) for version in page],
        "changes": changes.order_by("-pk")[:VERSIONS_SHOWN],
    }
    return render(request, "collections/versions.html", context)


@require_POST
def export(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect(start_export(researcher(request), visible(request, pk)))


def delete(request: HttpRequest, pk: int) -> HttpResponse:
    collection, user = owned(request, pk), researcher(request)
    if request.method == "POST":
        deleting.delete_collection(collection, user)
        messages.success(request, f"“{collection}” is deleted.")
        return redirect("collections")
    context = {
        "collection": collection,
        "blockers": [deleting.described(row, user) for row in deleting.blockers(collection)],
        "losses": deleting.losses(collection, user),
    }
    return render(request, "collections/delete.html", context)
