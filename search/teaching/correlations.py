"""A collection's term correlations, under the GVSM's defaults."""

from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from search.engine import System
from search.engine.matrix import Vector
from search.engine.models import GeneralizedVectorModel, g
from search.engine.models.correlations import Correlations
from search.indexing import current_version, searcher_for
from search.models import Collection, IndexVersion
from search.teaching import drawing

CLOSEST = 15
MAPPED = 30
MAPPED_BESIDE_ONE = 7
MAX_ENTRIES = 50_000_000  # of G, other than 0, in a download


def correlated(version: IndexVersion) -> tuple[GeneralizedVectorModel, Correlations]:
    model = searcher_for(version, System("gvsm")).model
    assert isinstance(model, GeneralizedVectorModel)
    assert model.correlations
    return model, model.correlations


def correlations(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    context: dict[str, Any] = {"collection": collection, "limit": MAX_ENTRIES, "mapped": MAPPED}
    if words := request.GET.get("words", "").strip():
        context |= _around(current_version(collection), words, "rare" in request.GET)
    return render(request, "teaching/correlations.html", context)


def _around(version: IndexVersion, words: str, with_rare: bool) -> dict[str, Any]:
    model, correlations = correlated(version)
    index, typed = model.index, model.weigh_query(model.index.count(words))
    if not len(typed.terms):
        return {"ignored": index.unknown_words(words)}
    # One term with weight 1 gives its row of G.
    is_one = len(typed.terms) == 1
    query = Vector(typed.terms, np.ones(1)) if is_one else typed.unit()
    terms, values, _ = g.closest(correlations, query, CLOSEST, at_least=1 if with_rare else 2)
    mapped = np.concatenate((typed.terms[:MAPPED], terms[: MAPPED_BESIDE_ONE if is_one else 0]))
    names = index.words.take(mapped)
    columns = index.words.take(terms), index.document_frequencies[terms].tolist(), values.tolist()
    return {
        "ignored": index.unknown_words(words),
        "is_one": is_one,
        "is_cut": len(typed.terms) > MAPPED,
        "closest": list(zip(*columns, drawing.bars(values.tolist()), strict=True)),
        "heat_map": drawing.matrix(names, names, model.among(mapped, mapped), shaded=True),
    }
