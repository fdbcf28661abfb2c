import csv
import io
import zipfile

import pytest
from scipy.sparse import load_npz

from search.models import Job
from search.teaching import correlations

PAGES = ("terms", "terms/postings?term=bank", "terms/analysis?text=a", "correlations?words=bank")
PAGES += ("compare?query=bank", "classes")


def test_only_those_who_see_a_collection_see_its_pages(river, web, outsider, client_of, client):
    urls, other = [f"/collections/{river.pk}/{page}" for page in PAGES], client_of(outsider)
    for visitor, status in ((web, 200), (other, 404), (client, 302)):
        assert {visitor.get(url).status_code for url in urls} == {status}
    assert other.post(f"/collections/{river.pk}/correlations/download").status_code == 404
    river.shared_with.add(outsider)
    assert {other.get(url).status_code for url in urls} == {200}


def test_the_inverted_file_has_n_idf_and_weights(river, web, read):
    url = f"/collections/{river.pk}/terms"
    assert read(web.get(url), "tbody tr")[:2] == [
        "river 4 0.243 d1 0.243 d2 0.0810 d5 0.243 …",
        "bank 3 0.368 d1 0.184 d2 0.368 d3 0.368",
    ]
    assert read(web.get(url, {"find": "B", "order": "term"}), "td a") == ["bank", "boat"]
    assert read(web.get(url, {"find": "Loans"}), "td a") == ["loan"]
    assert "No such term" in web.get(url, {"find": "z"}).text
    assert read(web.get(f"{url}/postings?term=boat&tf=raw"), "tbody tr") == [
        "d5 river boat 1 0.544",
        "d7 boat boat river 2 1.088",
    ]
    assert web.get(f"{url}/postings?term=none").status_code == 404


def test_terms_and_postings_are_paged(load, web, read):
    collection = load({f"d{n}": f"all w{n:03}" + " x" * (n < 99) for n in range(120)})
    url = f"/collections/{collection.pk}/terms"
    assert read(web.get(url, {"order": "term", "page": 3}), "td a")[0] == "w100"
    assert read(web.get(f"{url}/postings?term=x&page=2"), "td a") == [
        f"d{n}" for n in range(50, 99)
    ]


def test_a_collection_of_stop_words_has_empty_pages(load, web):
    collection = load({"d1": "the", "d2": "of"})
    for page in ("terms", "correlations?words=the", "compare?query=the"):
        assert web.get(f"/collections/{collection.pk}/{page}").status_code == 200


def test_a_text_goes_through_each_step(river, web, read):
    page = web.get(f"/collections/{river.pk}/terms/analysis", {"text": "The ＢＡＮＫS <cafés>"})
    assert read(page, "dd") == ["The BANKS <cafés>", "the banks <cafés>"]
    assert read(page, "tbody tr") == ["the stop word", "banks bank bank 3", "cafés café cafe 0"]


def test_closest_terms_and_the_heat_map(river, web, read):
    url = f"/collections/{river.pk}/correlations"
    assert read(web.get(url, {"words": "bank"}), ".compact tbody tr") == [
        "river 4 0.553",
        "loan 2 0.392",
    ]
    page = web.get(url, {"words": "loan rate nothing"})
    assert read(page, ".matrix tbody tr") == ["loan 1 0.316", "rate 0.316 1"]
    assert "nothing" in read(page, "main .notice")[0]


def test_g_and_k_download_with_their_vocabulary(river, web, run_jobs):
    matrices = {}
    for name in "GK":
        job = web.post(f"/collections/{river.pk}/correlations/download", {name: ""}).url
        run_jobs()
        archive = zipfile.ZipFile(io.BytesIO(web.get(f"{job}/file").getvalue()))
        matrices[name] = load_npz(io.BytesIO(archive.read(f"{name}.npz"))).toarray()
        rows = csv.DictReader(io.StringIO(archive.read("vocabulary.csv").decode()))
        assert [row["term"] for row in rows] == ["bank", "boat", "loan", "rate", "river"]
    assert archive.read("minterms.csv").split()[1:3] == [b"0,d1", b"1,d3"]
    assert matrices["G"][0] == pytest.approx([1, 0, 0.392232, 0, 0.552784], abs=1e-6)
    assert matrices["K"] @ matrices["K"].T == pytest.approx(matrices["G"], abs=1e-6)


def test_past_the_stated_size_only_k_is_made(river, web, run_jobs, monkeypatch):
    monkeypatch.setattr(correlations, "MAX_ENTRIES", 5)
    for name in "GK":
        web.post(f"/collections/{river.pk}/correlations/download", {name: ""})
    run_jobs()
    g, k = Job.objects.filter(kind="correlations").order_by("pk")
    assert (g.state, k.state) == ("failed", "done")
    assert "Download its factor K" in g.error


def test_systems_share_one_query_and_one_set_of_judgments(river, web, read):
    url = f"/collections/{river.pk}/compare"
    sent = {"query": "bank", "a-model": "vsm", "b-model": "bim", "use": ["a", "b"]}
    sent |= {"relevant": ["d1", "d6"], "accept": "d5", "nonrelevant": ["d2", "d3"]}
    page = web.get(url, sent | {"reject": "d3"})
    assert read(page, "button.chip") == ["✗ d2", "✓ d1", "✓ d6", "✓ d5"]

    page = web.get(url, sent | {"relevant": "d1"})
    assert read(page, ".linked section:first-child li small")[:2] == ["0.949 · d2", "0.820 · d1"]
    assert read(page, ".matrix tbody tr")[:2] == ["A 5 3", "B 3 3"]
    assert len(read(page, ".lines path")) == 3
    assert len(read(web.get(url, {"query": "bank"}), ".linked section")) == 4
    refused = web.get(url, sent | {"a-set-alpha": "much"})
    assert (refused.status_code, read(refused, "main .notice.error")[0][:13]) == (
        400,
        "alpha must be",
    )
