"""Every file that a report offers, by name, and the archive that holds them all."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any

import numpy as np
from django.utils.text import slugify

from experiments import charts, running
from experiments.evaluation import Trial
from experiments.models import Experiment
from experiments.report import figures, latex, prose, tables
from experiments.report.data import Report, removed_documents
from search import formats, jobs
from search.engine.strings import Strings
from search.indexing import open_index, when_ready

ARCHIVE, WORKBOOK = "everything.zip", "report.xlsx"
CONTENT_TYPES = charts.CONTENT_TYPES | {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
QUICK_CELLS = 100_000  # a larger workbook is left to a job


class Exports:
    """`measure` is the place of the one that tests and figures show."""

    def __init__(self, experiment: Experiment, report: Report, measure: int = 0) -> None:
        self.experiment, self.report, self.measure = experiment, report, measure

    @cached_property
    def files(self) -> dict[str, Callable[[], bytes]]:
        """How to make each file."""
        experiment, report = self.experiment, self.report
        texts: dict[str, Callable[[], str]] = {
            **{f"{name}.csv": partial(self._csv, name) for name in tables.sheets(report)},
            "means.tex": partial(latex.means, experiment, report),
            "method.txt": lambda: "\n\n".join(self._about()) + "\n",
            "setup.json": lambda: json.dumps(setup(experiment), indent=2, ensure_ascii=False),
            "qrels.txt": self._qrels,
            **{self.run_name(at): partial(self._run, at) for at in range(len(report.rows))},
        }
        if len(report.rows) > 1:
            texts["tests.tex"] = partial(latex.tests, experiment, report, self.measure)
        files: dict[str, Callable[[], bytes]] = {WORKBOOK: self._workbook}
        files |= {name: partial(_encoded, text) for name, text in texts.items()}
        for name, (_, draw) in self.figures.items():
            for suffix in charts.CONTENT_TYPES:
                files[f"{name}.{suffix}"] = partial(draw, report, self.measure, suffix)
        return files

    @cached_property
    def figures(self) -> dict[str, tuple[str, Callable[..., bytes]]]:
        """Each figure's title, and how to draw it."""
        report = self.report
        offered: dict[str, tuple[str, Callable[..., bytes]]] = {
            "precision-recall": ("Precision and recall", figures.precision_recall)
        }
        if len(report.rows) > 1:
            offered["intervals"] = ("Differences from the baseline", figures.intervals)
        if report.rounds:
            offered["rounds"] = ("Effectiveness by round", figures.by_round)
            offered["gain"] = ("Relevant documents found", figures.gain)
        for sweep in report.sweeps:
            title = f"Sweep: {report.rows[sweep.row].name}"
            offered[f"sweep-{sweep.row}"] = (title, partial(figures.sweep, swept=sweep))
        for at, row in enumerate(report.rows[1:], 1):
            title = f"By topic: {row.name}"
            offered[f"differences-{at}"] = (title, partial(figures.differences, row=at))
        return offered

    @property
    def workbook_is_quick(self) -> bool:
        return self.report.by_topic.size <= QUICK_CELLS

    def run_name(self, row: int) -> str:
        return f"{row}-{_slug(self.report.rows[row].name.replace('=', '-'))}.run"

    def download_name(self, name: str) -> str:
        return f"{_slug(self.experiment.name)}-{name}"

    def _about(self) -> list[str]:
        paragraphs = [self.experiment.note, prose.method(self.experiment, self.report)]
        return [each for each in [*paragraphs, *self.report.notices] if each]

    def _csv(self, name: str) -> str:
        return "".join(formats.csv_lines(*tables.sheets(self.report)[name].table(self.report)))

    def _workbook(self) -> bytes:
        sheets = {
            each.title: each.table(self.report) for each in tables.sheets(self.report).values()
        }
        sheets["Method"] = ([self.experiment.name], [[each] for each in self._about()])
        file = io.BytesIO()
        formats.write_xlsx(file, sheets)
        return file.getvalue()

    @cached_property
    def _ids(self) -> Strings:
        return open_index(self.experiment.version).ids

    @cached_property
    def _removed(self) -> dict[str, np.ndarray]:
        return removed_documents(self.experiment)

    def _run(self, at: int) -> str:
        """The rankings as they were measured. Against `_qrels`, any evaluator gives our means."""
        report, row = self.report, self.report.rows[at]
        measured = set(report.measured)
        stored = self.experiment.outcomes.filter(system__in=set(row.sources)).order_by("topic")
        outcomes = {
            report.topics[each.topic]: each.as_outcome()
            for each in stored
            if each.topic in measured and each.system == row.source(each.topic)
        }
        trial = Trial({"": outcomes}, report.protocol, removed=self._removed)
        tag, qrels = f"irlab{at}", self.experiment.qrel_set.grades
        return "".join(
            line
            for topic, ranked in trial.run("", self._ids, qrels=qrels).items()
            for line in formats.run_lines(
                topic, [id for id, _ in ranked], [s for _, s in ranked], tag
            )
        )

    def _qrels(self) -> str:
        qrels = {}
        for topic in (self.report.topics[at] for at in self.report.measured):
            gone = set(self._ids.take(self._removed[topic])) if self._removed else ()
            grades = self.experiment.qrel_set.grades[topic]
            qrels[topic] = {id: grade for id, grade in grades.items() if id not in gone}
        return "".join(formats.qrels_lines(qrels))


def setup(experiment: Experiment) -> dict[str, Any]:
    """What it takes to repeat the experiment."""
    version = experiment.version
    return {
        "name": experiment.name,
        "irlab": experiment.irlab_version,
        "collection": version.collection.name,
        "index_version": version.number,
        "documents": version.document_count,
        "analysis": version.analysis | {"stemmer_version": version.stemmer},
        "topics": str(experiment.topic_set),
        "qrels": str(experiment.qrel_set),
        "runs": list(experiment.runs.values_list("name", flat=True)),
        **experiment.settings,
    }


def _encoded(text: Callable[[], str]) -> bytes:
    return text().encode()


def _slug(name: str) -> str:
    return slugify(name.replace(".", "_"), allow_unicode=True)[:60] or "irlab"


@jobs.kind("experiment-export")
def export(run: jobs.Run, experiment_id: int, name: str, measure: int) -> dict[str, Any]:
    """The workbook, or the archive."""
    experiment = running.experiment_of(experiment_id)
    exports = Exports(experiment, Report.of(experiment), measure)
    if name == WORKBOOK:
        run.report("Writing the workbook")
        return run.export(exports.download_name(name), io.BytesIO(exports.files[name]()))
    # Only the best systems get a figure by topic, or a large archive would be mostly those.
    spare = {f"differences-{at}" for at in exports.report.ranked(measure)[figures.MOST_CURVES :]}
    names = [each for each in exports.files if PurePath(each).stem not in spare]
    folders = {".run": "runs/", ".svg": "figures/", ".pdf": "figures/"}
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for at, each in enumerate(names):
                run.report("Writing tables, runs and figures", at / len(names))
                content = when_ready(exports.files[each])
                archive.writestr(folders.get(PurePath(each).suffix, "") + each, content)
        return run.export(exports.download_name(name), file)
