"""A collection's inverted file."""

from typing import Any

import numpy as np
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from search.engine import System, vocabulary
from search.engine.analysis.steps import steps
from search.engine.models.weighting import TF, TfIdf
from search.indexing import current_version, open_index
from search.models import Collection
from search.teaching import columns, drawing

PAGE_SIZE = 50
POSTINGS_SHOWN = 3
ANALYSED = 2000  # characters


def _opened(request: HttpRequest, pk: int) -> tuple[TfIdf, dict[str, Any]]:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    index = open_index(current_version(collection))
    tf = System("vsm", tf=request.GET.get("tf") or "max").settings["tf"]
    context = {"collection": collection, "size": len(index), "tf": tf, "tfs": list(TF)}
    return TfIdf(index, tf, "log"), context


def terms(request: HttpRequest, pk: int) -> HttpResponse:
    tf_idf, context = _opened(request, pk)
    index, wanted = tf_idf.index, request.GET.get("find", "").strip()[:200]
    counted = vocabulary.frequencies(index)
    listed = vocabulary.matching(index, wanted) if wanted else np.arange(len(index.terms))
    if request.GET.get("order") != "term":
        order = counted["by_n"]
        listed = order[np.isin(order, listed, kind="table")] if wanted else order
    page = Paginator(range(len(listed)), PAGE_SIZE).get_page(request.GET.get("page"))
    entries = [vocabulary.entry(tf_idf, listed[at], slice(POSTINGS_SHOWN)) for at in page]
    context |= {"page": page, "entries": entries, "analysed": ANALYSED}
    if len(index.terms):
        context["zipf"] = drawing.zipf(counted["occurrences"], counted["by_occurrences"])
    return render(request, "teaching/terms.html", context)


def postings(request: HttpRequest, pk: int) -> HttpResponse:
    tf_idf, context = _opened(request, pk)
    [term] = tf_idf.index.terms.find([request.GET.get("term", "")])
    if term < 0:
        raise Http404
    places = range(tf_idf.index.document_frequencies[term])
    page = Paginator(places, PAGE_SIZE).get_page(request.GET.get("page"))
    entry = vocabulary.entry(tf_idf, term, slice(page.start_index() - 1, page.end_index()))
    ids = [posting.document for posting in entry.postings]
    titles = columns.titles_of(current_version(context["collection"]), ids)
    rows = [(posting, titles[posting.document]) for posting in entry.postings]
    context |= {"page": page, "entry": entry, "postings": rows}
    return render(request, "teaching/postings.html", context)


def analysis(request: HttpRequest, pk: int) -> HttpResponse:
    index = _opened(request, pk)[0].index
    done = steps(index.analyzer, request.GET.get("text", "")[:ANALYSED])
    held = [index.terms.find([token.term])[0] for token in done.tokens]
    counts = [index.document_frequencies[term] if term >= 0 else 0 for term in held]
    context = {
        "steps": done,
        "tokens": list(zip(done.tokens, counts, strict=True)),
        "compounds": [compound for compound in done.compounds if compound in index.terms],
        "analyzer": index.analyzer.settings(),
    }
    return render(request, "teaching/analysis.html", context)
