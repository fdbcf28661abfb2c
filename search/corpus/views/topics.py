from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from search import formats
from search.corpus.browsing import PAGE_SIZE
from search.corpus.editing import edit_topics
from search.corpus.forms import TopicForm
from search.corpus.views.access import owned, visible
from search.models import Collection, Topic
from search.web import researcher


def topics(request: HttpRequest, pk: int) -> HttpResponse:
    collection = visible(request, pk)
    wanted = formats.clean(request.GET.get("q", ""))
    rows = _current(collection).filter(Q(external_id=wanted) | Q(query__icontains=wanted))
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    qrels = collection.qrels()
    grades = [qrels.get(topic.external_id, {}).values() for topic in page]
    counted = [
        (t, len(g), sum(grade >= 1 for grade in g)) for t, g in zip(page, grades, strict=True)
    ]
    context = {"collection": collection, "page": page, "topics": counted, "wanted": wanted}
    return render(request, "collections/topics.html", context)


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """Without an id in the address, this adds a topic."""
    collection = owned(request, pk)
    old = _named(request, collection) if "id" in request.GET else None
    form = TopicForm(request.POST or None, collection, old)
    if form.is_valid():
        return redirect(edit_topics(researcher(request), collection, put=[form.topic]))
    return render(request, "collections/edit_topic.html", {"collection": collection, "form": form})


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    collection = owned(request, pk)
    id = _named(request, collection).id
    return redirect(edit_topics(researcher(request), collection, remove=[id]))


def _current(collection: Collection) -> QuerySet[Topic]:
    return Topic.objects.filter(topic_set=collection.topic_set_id or 0)


def _named(request: HttpRequest, collection: Collection) -> formats.Topic:
    return get_object_or_404(_current(collection), external_id=request.GET.get("id", "")).as_topic()
