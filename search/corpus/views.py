from django.core.paginator import Paginator
from django.db.models.functions import Substr
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from search.corpus.forms import UploadForm
from search.models import Collection, Job, Topic
from search.web import researcher

PAGE_SIZE = 50


def collections(request: HttpRequest) -> HttpResponse:
    visible = Collection.visible_to(request.user).filter(revision__gt=0).select_related("owner")
    loading = Job.objects.filter(owner=researcher(request), kind="import", state__in=Job.ACTIVE)
    context = {"collections": visible.order_by("name"), "loading": loading}
    return render(request, "collections/list.html", context)


def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if job := form.start(researcher(request)):
        return redirect(job)
    return render(request, "collections/upload.html", {"form": form})


def collection(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    builds = collection.jobs.filter(queue="index").order_by("pk")
    latest = builds.last()
    context = {
        "collection": collection,
        "active": builds.filter(state__in=Job.ACTIVE).first(),
        "failed": latest if latest and latest.state == Job.State.FAILED else None,
    }
    return render(request, "collections/overview.html", context)


def documents(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    rows = collection.documents().order_by("position").only("external_id", "title")
    paginator = Paginator(rows.annotate(start=Substr("text", 1, 400)), PAGE_SIZE)
    paginator.count = collection.size
    context = {"collection": collection, "page": paginator.get_page(request.GET.get("page"))}
    return render(request, "collections/documents.html", context)


def document(request: HttpRequest, pk: int) -> HttpResponse:
    """The id travels in the query string, where any character is safe."""
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    found = get_object_or_404(collection.documents(), external_id=request.GET.get("id", ""))
    context = {"collection": collection, "document": found}
    return render(request, "collections/document.html", context)


def topics(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    rows = Topic.objects.filter(topic_set=collection.topic_set_id or 0)
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    qrels = collection.qrel_set.grades if collection.qrel_set else {}
    counted = [(t, sum(g >= 1 for g in qrels.get(t.external_id, {}).values())) for t in page]
    context = {"collection": collection, "page": page, "topics": counted}
    return render(request, "collections/topics.html", context)
