"""Print the tables of docs/effectiveness.md: every model and method on four classic collections.

python -m benchmarks.effectiveness FOLDER
"""

import argparse
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from experiments.evaluation import SimulatedSearcher, Trial, evaluate, gain_by_round, simulate
from experiments.evaluation.protocols import DEPTH
from search.engine import MODELS, Index, Searcher, System
from search.engine.system import methods_for
from search.errors import Refusal
from search.formats import Dataset, read_qrels

# Each collection's folder, with its documents, topics and qrels under their original names.
FILES = {
    "cranfield": ("cran.all.1400", "cran.qry", "cranqrel"),
    "cacm": ("cacm.all", "query.text", "qrels.text"),
    "med": ("MED.ALL", "MED.QRY", "MED.REL"),
    "npl": ("doc-text.trec", "query-text.trec", "qrels"),
}
JUDGED = 15
ALL_TERMS = "terms=1000000"  # the paper's full expansion
SALTON_BUCKLEY = {
    "`vsm`, first ranking": "vsm none",
    "Ide dec-hi": f"vsm ide-dec-hi {ALL_TERMS}",
    "Ide regular": f"vsm ide {ALL_TERMS}",
    "Rocchio, β 0.75, γ 0.25": f"vsm rocchio gamma=0.25 {ALL_TERMS}",
    "Probabilistic, 0.5": f"bim rsj {ALL_TERMS}",
    "Probabilistic, n / N": f"bim rsj smoothing=df {ALL_TERMS}",
}

Judged = Mapping[str, Mapping[str, int]]


class Collection:
    def __init__(self, folder: Path, judged_file: str | None) -> None:
        documents, topics, qrels = (folder / name for name in FILES[folder.name])
        dataset = Dataset([documents], topics, qrels)
        self.index = Index.build((each.id, each.content) for each in dataset.documents())
        listed, self.qrels = dataset.topics_and_qrels(self.index.ids)
        self.topics = {topic.id: topic.query for topic in listed if topic.id in self.qrels}
        self.judged = read_qrels(folder / judged_file) if judged_file else self.top_of("bm25")

    def searcher(self, system: str) -> Searcher:
        return Searcher(self.index, System.parse(system))

    def top_of(self, model: str) -> Judged:
        searcher = self.searcher(model)
        return {
            topic: {
                id: self.qrels[topic].get(id, 0) for id in searcher.search(query, top=JUDGED).ids
            }
            for topic, query in self.topics.items()
        }

    def first(self, system: str) -> float:
        searcher = self.searcher(system)
        run = {topic: searcher.search(query, top=DEPTH) for topic, query in self.topics.items()}
        return evaluate(run, self.qrels, "AP")["AP"]

    def residual(self, system: str, judged: Judged | None = None, measure: str = "AP") -> float:
        searcher, judged = self.searcher(system), judged or self.judged
        run = {
            topic: searcher.search(self.topics[topic], grades, exclude=grades, top=DEPTH)
            for topic, grades in judged.items()
        }
        return evaluate(run, self.qrels, measure, residual=judged)[measure]

    def as_in_1990(self, system: str) -> float:
        return self.residual(system, self.top_of("vsm"), "3pt")

    def few_judgments(self, system: str) -> float:
        person = SimulatedSearcher(judge=2)
        outcomes = simulate(self.searcher(system), self.topics, self.qrels, person)
        return Trial({system: outcomes}).evaluate("AP")[system]["AP"]

    def only_nonrelevant(self, system: str) -> float:
        judged = {
            topic: {id: grade for id, grade in list(grades.items())[:5] if grade < 1}
            for topic, grades in self.judged.items()
        }
        return self.residual(system, judged)

    def found(self, system: str) -> float:
        person = SimulatedSearcher(judge=10, rounds=4)
        outcomes = simulate(self.searcher(system), self.topics, self.qrels, person)
        return float(gain_by_round(outcomes, person.rounds).found[:, -1].mean())


def named(systems: Iterable[str]) -> dict[str, str]:
    return {f"`{system}`": system for system in systems}


def print_table(
    title: str,
    collections: Sequence[Collection],
    systems: Mapping[str, str],
    figure: Callable[[Collection, str], float],
) -> None:
    print(f"\n## {title}\n\n| System | {' | '.join(FILES)} | Mean |\n|---|{'--:|' * 5}")
    for label, system in systems.items():
        values = [figure(collection, system) for collection in collections]
        cells = (f"{value:.3f}" for value in [*values, fmean(values)])
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help=f"holds the folders {', '.join(FILES)}")
    parser.add_argument(
        "--judged",
        metavar="NAME",
        help=f"a qrels file in each folder to feed back, in place of BM25's top {JUDGED}",
    )
    options = parser.parse_args()
    collections = [Collection(options.folder / name, options.judged) for name in FILES]
    every = [f"{model} {method}" for model in MODELS for method in methods_for(model)]
    without = ["bm25 blend subject=0", "bm25 blend neighbours=0"]
    on_bm25 = [f"bm25 {method}" for method in methods_for("bm25")]
    pseudo = [f"{system} pseudo=5" for system in on_bm25 if system != "bm25 none"]
    for title, systems, figure in [
        ("First ranking: MAP", named([*MODELS, *pseudo]), Collection.first),
        ("One round: residual MAP", named(every + without), Collection.residual),
        ("Top 2 judged: residual MAP", named(on_bm25), Collection.few_judgments),
        ("Only non-relevant judged: residual MAP", named(on_bm25), Collection.only_nonrelevant),
        ("Five pages of 10: relevant documents found", named(on_bm25), Collection.found),
        ("Salton and Buckley's design: 3-point average", SALTON_BUCKLEY, Collection.as_in_1990),
    ]:
        print_table(title, collections, systems, figure)


if __name__ == "__main__":
    try:
        main()
    except Refusal as refusal:
        sys.exit(str(refusal))
