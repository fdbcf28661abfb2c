"""The report as tidy tables of unrounded numbers, for spreadsheets and statistics packages."""

from collections.abc import Callable
from typing import NamedTuple

from experiments.evaluation import RECALL_LEVELS
from experiments.report.data import Report
from search.formats.export import Table


def means(report: Report) -> Table:
    about = [report.protocol_label, len(report.measured)]
    rows = ([row.name, *row.means, *about] for row in report.rows)
    return ["system", *report.measures, "protocol", "topics"], rows


def tests(report: Report) -> Table:
    plain = ["effect_size", "p_t", "p_t_holm", "p_randomisation", "p_randomisation_holm"]
    plain += ["wins", "ties", "losses"]
    header = ["measure", "system", "baseline", "difference", "ci95_low", "ci95_high", *plain]
    rows = (
        [measure, row.name, report.rows[0].name, test.difference, *(test.interval or (None, None))]
        + [getattr(test, name) for name in plain]
        for at, measure in enumerate(report.measures)
        for row in report.rows[1:]
        for test in [row.tests[at]]
    )
    return header, rows


def topics(report: Report) -> Table:
    rows = (
        [row.name, report.topics[topic], *values]
        for row, table in zip(report.rows, report.by_topic, strict=True)
        for topic, values in zip(report.measured, table.T[report.measured].tolist(), strict=True)
    )
    return ["system", "topic", *report.measures], rows


def rounds(report: Report) -> Table:
    rows = (
        [row.name, at, *values, row.judged[at], row.found[at]]
        for row in report.rows
        if not row.uploaded
        for at, values in enumerate(row.by_round)
    )
    return ["system", "round", *report.measures, "judged", "relevant_found"], rows


def precision_recall(report: Report) -> Table:
    rows = (
        [row.name, *point]
        for row in report.rows
        for point in zip(RECALL_LEVELS, row.precision, strict=True)
    )
    return ["system", "recall", "precision"], rows


def sweeps(report: Report) -> Table:
    names = list(dict.fromkeys(name for sweep in report.sweeps for name in sweep.parameters))
    rows = (
        [report.rows[sweep.row].name, *map(values.get, names), *setting.means, setting.folds]
        for sweep in report.sweeps
        for setting in sweep.settings
        for values in [dict(zip(sweep.parameters, setting.values, strict=True))]
    )
    return ["system", *names, *report.measures, "folds_that_chose_it"], rows


class Sheet(NamedTuple):
    title: str
    table: Callable[[Report], Table]


def sheets(report: Report) -> dict[str, Sheet]:
    """Those that have rows, by the names of their files."""
    offered = (
        ("means", Sheet("Systems by measures", means), True),
        ("tests", Sheet("Tests against the baseline", tests), len(report.rows) > 1),
        ("topics", Sheet("Values by topic", topics), True),
        ("rounds", Sheet("Gain by round", rounds), report.rounds),
        ("precision-recall", Sheet("Precision and recall", precision_recall), True),
        ("sweeps", Sheet("Settings of the sweeps", sweeps), report.sweeps),
    )
    return {name: sheet for name, sheet, has_rows in offered if has_rows}


def aligned(rows: list[list[str]]) -> str:
    """For a terminal: names to the left, figures to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    )
