"""Class links, as the collection's owner manages them."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from search import formats
from search.errors import Refusal
from search.indexing import current_version
from search.models import Actor, Collection, SearchSession
from search.models.accounts import new_secret
from search.sessions.system_form import system_from
from search.teaching.classes import judgments
from search.teaching.columns import titles_of
from search.teaching.models import ClassLink
from search.web import attachment, public_url

NEEDS_PER_PAGE = 10
DOCUMENTS_SHOWN = 50


def classes(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    if request.method == "POST":
        owned = get_object_or_404(Collection.owned_by(request.user), pk=pk)
        if not (name := formats.clean(request.POST.get("name", "")).strip()):
            raise Refusal(_("Give the class a name."))
        return redirect(owned.class_links.create(name=name[:100], system=_system(request)))
    links = collection.class_links.filter(collection__owner=request.user.pk)
    listed = links.annotate(size=Count("students")).order_by("-pk")
    context = {"collection": collection, "links": listed}
    return render(request, "teaching/classes/list.html", context)


def overview(request: HttpRequest, pk: int, link_pk: int) -> HttpResponse:
    link = _owned(request, pk, link_pk)
    needs = judgments.needs(link)
    page = Paginator(needs, NEEDS_PER_PAGE).get_page(request.GET.get("page"))
    tallies = [need.tallies()[:DOCUMENTS_SHOWN] for need in page]
    ids = [id for rows in tallies for id, *_ in rows]
    titles = titles_of(current_version(link.collection), ids)
    context = {
        "collection": link.collection,
        "link": link,
        "address": public_url(request, reverse("class-enter", args=[link.token])),
        "students": link.students.count(),
        "sessions": SearchSession.objects.filter(actor__student__link=link).count(),
        "judgments": sum(len(grades) for need in needs for grades in need.documents.values()),
        "agreement": judgments.agreement(*needs),
        "page": page,
        "needs": [
            (need, judgments.agreement(need), [(titles.get(row[0]), *row) for row in rows])
            for need, rows in zip(page, tallies, strict=True)
        ],
    }
    return render(request, "teaching/classes/overview.html", context)


@require_POST
def fix_system(request: HttpRequest, pk: int, link_pk: int) -> HttpResponse:
    """It holds from the next round on, also in searches that have begun."""
    link = _owned(request, pk, link_pk)
    link.system = _system(request)
    changed = {"rules": link.policy.as_dict()} | ({"system": link.system} if link.system else {})
    with transaction.atomic():
        link.save(update_fields=["system"])
        SearchSession.objects.filter(actor__student__link=link).update(**changed)
    messages.success(request, _("Saved"))
    return redirect(link)


@require_POST
def revoke(request: HttpRequest, pk: int, link_pk: int) -> HttpResponse:
    """Browsers that are already in are locked out too. The judgments stay."""
    link = _owned(request, pk, link_pk)
    with transaction.atomic():
        ClassLink.objects.filter(pk=link.pk, revoked=None).update(revoked=timezone.now())
        Actor.objects.filter(student__link=link).update(secret=new_secret())
    return redirect(link)


def download(request: HttpRequest, pk: int, link_pk: int) -> HttpResponse:
    rows = (
        (need.topic, need.query, document, student, "unsure" if grade is None else grade)
        for need in judgments.needs(_owned(request, pk, link_pk))
        for document, grades in need.documents.items()
        for student, grade in grades.items()
    )
    lines = formats.csv_lines(("topic", "query", "document", "student", "grade"), rows)
    return attachment(f"class-{link_pk}-judgments.csv", lines, "text/csv; charset=utf-8")


def _owned(request: HttpRequest, pk: int, link_pk: int) -> ClassLink:
    owned = Collection.owned_by(request.user).filter(pk=pk)
    return get_object_or_404(ClassLink, pk=link_pk, collection__in=owned)


def _system(request: HttpRequest) -> dict[str, Any] | None:
    return system_from(request.POST).as_dict() if "fixed" in request.POST else None
