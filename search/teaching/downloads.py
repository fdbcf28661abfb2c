"""G and its factor K as files, made by a job."""

import tempfile
import zipfile
from typing import TYPE_CHECKING, Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from search import formats, jobs
from search.engine.models import g
from search.errors import Refusal
from search.indexing import current_version
from search.models import Collection, IndexVersion
from search.teaching import correlations as page
from search.web import researcher

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@require_POST
def download(request: HttpRequest, pk: int) -> HttpResponse:
    collection = get_object_or_404(Collection.visible_to(request.user), pk=pk)
    version, name = current_version(collection), "G" if "G" in request.POST else "K"
    page.correlated(version)  # waits for the data here, where the wait can be shown
    job = export.enqueue(
        f"The matrix {name} of {collection.name}",
        {"version_id": version.pk, "name": name},
        owner=researcher(request),
        collection=collection,
        key=f"matrix:{version.pk}:{name}:{request.user.pk}",
    )
    return redirect(job)


@jobs.kind("correlations")
def export(run: jobs.Run, version_id: int, name: str) -> dict[str, Any]:
    from scipy.sparse import save_npz

    if not (version := IndexVersion.objects.filter(pk=version_id, state="ready").first()):
        raise Refusal("The collection has changed since. Ask for the matrix again.")
    run.report("Making the term vectors")
    _, correlations = page.correlated(version)
    index, k = correlations.index, g.factor(correlations)
    matrix = _whole_g(run, k) if name == "G" else k
    run.report("Writing the file", 0.9)
    terms = zip(index.terms, index.words, index.document_frequencies.tolist(), strict=True)
    tables: dict[str, Any] = {
        "vocabulary": (("row", "term", "word", "n"), ((i, *row) for i, row in enumerate(terms)))
    }
    if name == "K":
        firsts = index.ids.take(g.minterms(correlations))
        tables["minterms"] = (("column", "first_document"), enumerate(firsts))
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open(f"{name}.npz", "w", force_zip64=True) as member:
                save_npz(member, matrix, compressed=False)
            for table, (header, rows) in tables.items():
                archive.writestr(f"{table}.csv", "".join(formats.csv_lines(header, rows)))
        return run.export(f"{version.collection.name}-{name}.zip", file)


def _whole_g(run: jobs.Run, k: "csr_array") -> "csr_array":
    from scipy.sparse import vstack

    stripes, rows, entries = [], 0, 0
    for stripe in g.stripes(k):
        stripes.append(stripe)
        rows, entries = rows + stripe.shape[0], entries + stripe.nnz
        if entries > page.MAX_ENTRIES:
            raise Refusal(
                f"G has more than {page.MAX_ENTRIES:,} entries other than 0. "
                "Download its factor K instead: G = K K′."
            )
        run.report("Multiplying K K′", 0.9 * rows / k.shape[0])
    whole = vstack(stripes, "csr") if stripes else k @ k.T
    whole.sort_indices()
    return whole
