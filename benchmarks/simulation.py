"""Five rounds of a simulated searcher on NPL, against the same loop on Xapian and ir-measures."""

from functools import partial
from pathlib import Path

import ir_measures

from benchmarks.peers import TERMS, Xapian
from benchmarks.timing import race, show, verdict
from experiments.evaluation import SimulatedSearcher, Trial, simulate
from search.engine import Index, Searcher
from search.formats import Dataset

ROUNDS, JUDGED, DEPTH = 5, 15, 1000
MEASURES = ["AP", "nDCG@10", "P@10", "RR@10"]


def compare(folder: Path, scratch: Path) -> None:
    dataset = Dataset([folder / "doc-text.trec"], folder / "query-text.trec", folder / "qrels")
    ids, texts = zip(
        *((document.id, document.content) for document in dataset.documents()), strict=True
    )
    topics, qrels = dataset.topics_and_qrels(ids)
    queries = {topic.id: topic.query.lower() for topic in topics}
    index, peer = Index.build(zip(ids, texts, strict=True)), Xapian(list(texts), scratch / "npl")

    def ours(searcher: Searcher) -> None:
        outcomes = simulate(searcher, queries, qrels, SimulatedSearcher(JUDGED, ROUNDS))
        Trial({"system": outcomes}).evaluate(MEASURES)

    def theirs() -> None:
        run, residual = {}, {}
        for topic, query in queries.items():
            judged: set[int] = set()
            ranking = peer.search(query, JUDGED)
            for round in range(1, ROUNDS + 1):
                judged.update([number for number in ranking if number not in judged][:JUDGED])
                relevant = [number for number in judged if qrels[topic].get(ids[number], 0) > 0]
                # Only the last ranking is evaluated, so only it needs the full depth.
                ranking = peer.refine(
                    query, relevant, len(judged) + (DEPTH if round == ROUNDS else JUDGED)
                )
            seen = {ids[number] for number in judged}
            run[topic] = {ids[n]: -rank for rank, n in enumerate(ranking) if n not in judged}
            residual[topic] = {id: grade for id, grade in qrels[topic].items() if id not in seen}
        ir_measures.calc_aggregate(map(ir_measures.parse_measure, MEASURES), residual, run)

    methods = ["rsj", "rm3", "blend"]
    runners = {m: partial(ours, Searcher(index, "bm25", m, terms=TERMS)) for m in methods}
    times = race(runners | {"Xapian": theirs}, 3)
    show("Five simulated rounds on NPL with evaluation, s", times)
    for method in methods:
        verdict(f"Xapian / {method}", times["Xapian"] / times[method], least=4)
