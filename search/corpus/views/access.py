from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from search.models import Collection


def visible(request: HttpRequest, pk: int) -> Collection:
    return get_object_or_404(Collection.visible_to(request.user), pk=pk)


def owned(request: HttpRequest, pk: int) -> Collection:
    return get_object_or_404(Collection.owned_by(request.user), pk=pk)
