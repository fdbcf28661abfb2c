import json
from argparse import ArgumentParser
from typing import Any

from experiments.evaluation import DEFAULT_MEASURES, evaluate, parse_measures
from experiments.report.data import PLACES
from experiments.report.tables import aligned
from experiments.run_files import documents_in, read_rankings, respelt
from search import formats
from search.errors import Refusal
from search.management.base import IrlabCommand


class Command(IrlabCommand):
    help = "Score TREC runs against qrels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", nargs="+", metavar="RUN")
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--qrels", metavar="FILE")
        source.add_argument("--collection", metavar="NAME", help="use this collection's qrels")
        add_measure_argument(parser)
        parser.add_argument(
            "--residual",
            metavar="JUDGED",
            help="qrels whose documents leave the runs and the qrels",
        )
        parser.add_argument("--json", action="store_true")

    def execute(self, *args: Any, **options: Any) -> Any:
        self.uses_database = options["collection"] is not None
        return super().execute(*args, **options)

    def handle(self, *, runs: list[str], residual: str | None, **options: Any) -> None:
        measures = parse_measures(" ".join(options["measure"] or DEFAULT_MEASURES))
        qrels = self.qrels(options["qrels"], options["collection"])
        known, judged = set(documents_in(qrels)), None
        if residual is not None:
            listed = {topic: list(ids) for topic, ids in formats.read_qrels(residual).items()}
            judged, notices = respelt(listed, qrels, known)
            self.notify(residual, notices)
            known.update(documents_in(judged))
        means = {}
        for path in runs:
            rankings, notices = respelt(read_rankings(path), qrels, known)
            try:
                evaluation = evaluate(rankings, qrels, measures, residual=judged)
            except Refusal as refusal:
                raise Refusal(f"{path}: {refusal}") from None
            if known.isdisjoint(documents_in(rankings)):
                notices.append("None of its documents is in the qrels. Do their ids agree?")
            self.notify(path, notices + evaluation.notices())
            means[path] = evaluation.means
        if options["json"]:
            self.stdout.write(json.dumps(means, ensure_ascii=False))
        else:
            rows = [[path, *(f"{v:.{PLACES}f}" for v in of.values())] for path, of in means.items()]
            self.stdout.write(aligned([["run", *map(str, measures)], *rows]))

    def qrels(self, path: str, collection: str | None) -> formats.Qrels:
        if collection is None:
            qrels = formats.read_qrels(path, report := formats.Report())
            self.notify(path, report.notices)
            return qrels
        if qrel_set := self.collection(collection).qrel_set:
            return dict(qrel_set.grades)
        raise Refusal(f"{collection} has no qrels. Add them with `irlab load --append --qrels`.")

    def notify(self, path: str, notices: list[str]) -> None:
        for notice in notices:
            self.say(f"{path}: {notice}")


def add_measure_argument(parser: ArgumentParser) -> None:
    text = f"as ir-measures names it; may be repeated (default: {' '.join(DEFAULT_MEASURES)})"
    parser.add_argument("--measure", action="append", metavar="M", help=text)
