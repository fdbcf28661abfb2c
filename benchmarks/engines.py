"""The Python API beside the peers, on the same documents, queries and depth."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from benchmarks.corpora import queries_from
from benchmarks.peers import PEERS, RELEVANT, TERMS, TOP, Irlab
from benchmarks.timing import race, show, timed, verdict
from search.engine import MODELS, Index, Searcher

# Tokenisers, idf and ties differ a little between engines; a wrong set-up differs a lot.
LEAST_AGREEMENT = 0.7
FEEDBACK = [
    ("bm25", "rm3"),
    ("bm25", "rsj"),
    ("bm25", "rocchio"),
    ("vsm", "rocchio"),
    ("bim", "rsj"),
]


def compare(texts: list[str], peers: list[str], scratch: Path) -> dict[str, float]:
    """Prints every figure, and gives each engine's indexing time."""
    queries, engines, indexing = queries_from(texts), {}, {}
    for name, engine in {"irlab": Irlab, **{name: PEERS[name] for name in peers}}.items():
        # Compiles, or starts Java.
        engine(texts[:2000], scratch / f"warm-{name}").search(queries[0])
        engines[name], indexing[name] = timed(partial(engine, texts, scratch / name))
    ours = engines.pop("irlab")
    found = [ours.search(query) for query in queries]
    agreement = {
        name: _agreement(found, map(peer.search, queries)) for name, peer in engines.items()
    }
    show("Share of irlab's top 10 in the peer's", agreement)
    if wrong := [name for name, share in agreement.items() if share < LEAST_AGREEMENT]:
        raise SystemExit(f"{', '.join(wrong)} ranks differently, so timing it would mean nothing.")

    show("Text to searchable index, s", indexing)
    targets = {"bm25s": 2, "Xapian": 2, "Anserini": 2} | (
        {"tantivy": 1} if len(texts) >= 10**6 else {}
    )
    for name, least in targets.items():
        if name in engines:
            verdict(f"{name} / irlab", indexing[name] / indexing["irlab"], least=least)
    _queries(ours.index, engines, queries)
    _feedback(ours.index, engines, queries, [ids[:RELEVANT] for ids in found])
    _gvsm(ours.index, queries, indexing["irlab"])
    return indexing


def _agreement(ours: list[list[Any]], theirs: Any) -> float:
    pairs = zip(ours, theirs, strict=True)
    return fmean(len({*map(int, a)} & {*map(int, b)}) / len(a) for a, b in pairs if a)


def _each(call: Callable[..., object], *columns: list[Any]) -> Callable[[], object]:
    return lambda: list(map(call, *columns))


def _ids(searcher: Searcher) -> Callable[..., list[str]]:
    return lambda query, judgments=None: searcher.search(query, judgments, top=TOP).ids


def _queries(index: Index, peers: dict[str, Any], queries: list[str]) -> None:
    models = [model for model in MODELS if model != "gvsm"]
    runners = {model: _each(_ids(Searcher(index, model)), queries) for model in models}
    single = [name for name in peers if name != "PISA"]
    runners |= {name: _each(peers[name].search, queries) for name in single}
    if "PISA" in peers:
        runners["PISA"] = partial(peers["PISA"].search_all, queries)
    times = race(runners, 9)
    show("Top-10 query, ms", times, 1000 / len(queries))
    for model in models:
        if single:
            verdict(f"fastest peer / {model}", min(map(times.get, single)) / times[model], least=2)
        if "PISA" in times:
            verdict(f"PISA in a batch / {model}", times["PISA"] / times[model], least=1)


def _feedback(
    index: Index, peers: dict[str, Any], queries: list[str], relevant: list[list[str]]
) -> None:
    judgments = [dict.fromkeys(ids, 1) for ids in relevant]
    ours = {
        f"{model} {method}": _each(
            _ids(Searcher(index, model, method, terms=TERMS)), queries, judgments
        )
        for model, method in [*FEEDBACK, ("bm25", "blend")]
    }
    theirs = {
        name: _each(peer.refine, queries, relevant)
        for name, peer in peers.items()
        if hasattr(peer, "refine")
    }
    times = race(ours | theirs, 3)
    show("Feedback round, ms", times, 1000 / len(queries))
    for name in ours if theirs else ():
        verdict(f"fastest peer / {name}", min(map(times.get, theirs)) / times[name], least=4)


def _gvsm(index: Index, queries: list[str], indexing: float) -> None:
    Searcher(Index.build(enumerate(queries)), "gvsm")  # compiles
    searcher, building = timed(partial(Searcher, index, "gvsm"))
    show("Building the exact GVSM, s", {"gvsm": building})
    verdict("building / indexing", building / indexing, most=1)
    starts, terms, _ = index.by_document
    weights = searcher.model.arrays["impacts"].astype(np.float64)
    matrix = csr_array((weights, terms, starts.astype(np.int32)), (len(index), len(index.terms)))
    dense, queries = np.random.default_rng(0).random(len(index.terms)), queries[:40]
    judgments = [dict.fromkeys(searcher.search(query).ids[:RELEVANT], 1) for query in queries]
    runners = {
        "gvsm": _each(_ids(searcher), queries),
        "scipy product": _each(lambda _: matrix @ dense, queries),
        "blend round": _each(_ids(Searcher(index, "bm25", "blend")), queries, judgments),
    }
    times = race(runners, 3)
    show("GVSM query, ms", times, 1000 / len(queries))
    verdict("gvsm / scipy product", times["gvsm"] / times["scipy product"], most=1.5)
    verdict("blend round / gvsm", times["blend round"] / times["gvsm"], most=1)
