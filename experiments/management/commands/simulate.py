import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from experiments import services
from experiments.design import Baseline, Design
from experiments.evaluation import DEFAULT_MEASURES, Protocol, SimulatedSearcher
from experiments.management.commands.evaluate import add_measure_argument
from experiments.models import Experiment, UploadedRun
from experiments.report import prose
from experiments.report.data import PLACES, Report
from experiments.report.tables import aligned
from experiments.run_files import read_rankings
from search import jobs
from search.errors import Refusal
from search.management.base import IrlabCommand
from search.models import Job

SEARCHER = {
    "rounds": "rounds of feedback",
    "judge": "documents judged per round",
    "miss": "the chance of judging a relevant document not relevant",
    "false_relevant": "the chance of the opposite",
    "patience": "stop after so many non-relevant documents in a row",
    "target": "stop once so many are judged relevant",
    "seed": "decides mistakes, folds and the randomisation test",
}


class Command(IrlabCommand):
    help = "Compare systems with simulated searchers. The experiment is kept, with its full report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("collection", metavar="NAME")
        parser.add_argument(
            "--system",
            action="append",
            default=[],
            metavar="'MODEL FEEDBACK [NAME=VALUE]...'",
            help="may be repeated; terms=10,20,50 or terms=10:50:10 makes a sweep",
        )
        parser.add_argument(
            "--run", action="append", default=[], metavar="FILE", help="another tool's TREC run"
        )
        for name, text in SEARCHER.items():
            default = getattr(SimulatedSearcher, name)
            flag, text = "--" + name.replace("_", "-"), f"{text} (default: {default:g})"
            parser.add_argument(flag, type=type(default), default=default, metavar="N", help=text)
        for flag, kind in (("--protocol", Protocol), ("--baseline", Baseline)):
            choices = [each.value for each in kind]
            parser.add_argument(
                flag, choices=choices, default=choices[0], help="default: the first"
            )
        add_measure_argument(parser)
        parser.add_argument("--name", default="", help="of the experiment")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, collection: str, name: str, **options: Any) -> None:
        design = Design.of(
            options["system"],
            SimulatedSearcher(**{each: options[each] for each in SEARCHER}),
            options["protocol"],
            " ".join(options["measure"] or DEFAULT_MEASURES),
            options["baseline"],
        )
        runs = [UploadedRun.of(Path(path).name, read_rankings(path)) for path in options["run"]]
        experiment = self.finished(collection, name, design, runs)
        report = Report.of(experiment)
        for notice in report.notices:
            self.say(notice)
        self.say(f"Kept as “{experiment}”, at {experiment.get_absolute_url()} in the web app.")
        self.stdout.write((_json if options["json"] else _text)(experiment, report))

    def finished(
        self, collection: str, name: str, design: Design, runs: list[UploadedRun]
    ) -> Experiment:
        started: list[Experiment] = []

        def start() -> None:
            chosen = self.indexed(collection)
            started.append(services.create(self.user, name, chosen, design, runs))

        try:
            self.when_ready(start)
        except (KeyboardInterrupt, Refusal):
            for each in started:
                services.cancel(each)
            raise
        [experiment] = started
        # A worker may have taken the last part, and queued the report elsewhere.
        while job := experiment.jobs.filter(state__in=Job.ACTIVE).first():
            jobs.wait_for(job, self.show)
        if experiment.state != Job.State.DONE:
            failed = experiment.jobs.filter(state=Job.State.FAILED).first()
            raise Refusal(failed.error if failed else f"“{experiment}” was cancelled.")
        return experiment


def _text(experiment: Experiment, report: Report) -> str:
    rows = [["system", *(f"{name} " for name in report.measures), "found/judgment"]]
    for row in report.rows:
        arrows = [" ↑↓"[test.verdict] for test in row.tests] or [" "] * len(row.means)
        cells = [f"{mean:.{PLACES}f}{arrow}" for mean, arrow in zip(row.means, arrows, strict=True)]
        found = "" if row.uploaded else f"{row.found_per_judgment:.{PLACES}f}"
        rows.append([row.name, *cells, found])
    lines = [prose.conditions(experiment, report), "", aligned(rows), ""]
    lines += [f"Best on all topics: {sweep.best_system}" for sweep in report.sweeps]
    if len(report.rows) > 1:
        lines.append(f"↑↓ {prose.ARROWS}")
    return "\n".join([*lines, prose.headline(report, 0)])


def _json(experiment: Experiment, report: Report) -> str:
    def named(values: list[Any]) -> dict[str, Any]:
        return dict(zip(report.measures, values, strict=True))

    simulated = [row for row in report.rows if not row.uploaded]
    result = {
        "protocol": report.protocol,
        "topics": len(report.measured),
        "exhausted": len(report.topics) - len(report.measured),
        "baseline": report.rows[0].name,
        "systems": {row.name: named(row.means) for row in report.rows},
        "tests": {row.name: named(list(map(asdict, row.tests))) for row in report.rows[1:]},
        "by_round": {row.name: list(map(named, row.by_round)) for row in simulated},
        "found_per_judgment": {row.name: row.found_per_judgment for row in simulated},
        "best_settings": {report.rows[each.row].name: each.best_system for each in report.sweeps},
    }
    return json.dumps(result, ensure_ascii=False)
