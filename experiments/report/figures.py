"""The report's plots. Each takes the place of a measure and gives an SVG or a PDF."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from experiments import charts
from experiments.design import typed
from experiments.evaluation import RECALL_LEVELS
from experiments.report.data import Report, Row, Sweep

MOST_CURVES = len(charts.COLOURS)  # besides the baseline
MOST_INTERVALS = 20
MOST_NAMED_TOPICS = 50
_BASELINE: dict[str, Any] = {"color": charts.GREY, "linestyle": "--"}


def _curves(
    report: Report,
    measure: int,
    suffix: str,
    labels: tuple[str, str],
    points: Callable[[Row], tuple[Sequence[float], Sequence[float]] | None],
) -> bytes:
    """The baseline and the best others. A system has the same colour in every such plot."""
    shown = sorted(report.ranked(measure)[:MOST_CURVES])
    styles = {0: _BASELINE} | {row: charts.line(at) for at, row in enumerate(shown)}
    with charts.plot(*labels, size=(5.4, 4.1)) as axes:
        for at, style in styles.items():
            if xy := points(report.rows[at]):
                axes.plot(*xy, label=report.rows[at].name, clip_on=False, **style)
        axes.set_ylim(bottom=0)
        if labels[0] != "Recall":
            axes.locator_params("x", integer=True)
        charts.legend(axes)
        return charts.save(axes, suffix)


def precision_recall(report: Report, measure: int, suffix: str) -> bytes:
    labels = ("Recall", "Interpolated precision")
    return _curves(report, measure, suffix, labels, lambda row: (RECALL_LEVELS, row.precision))


def by_round(report: Report, measure: int, suffix: str) -> bytes:
    def points(row: Row) -> tuple[Sequence[float], Sequence[float]]:
        return range(len(row.by_round)), [means[measure] for means in row.by_round]

    labels = ("Rounds of feedback", report.measures[measure])
    return _curves(report, measure, suffix, labels, points)


def gain(report: Report, measure: int, suffix: str) -> bytes:
    def points(row: Row) -> tuple[Sequence[float], Sequence[float]] | None:
        return None if row.uploaded else ([0, *row.judged], [0, *row.found])

    labels = ("Documents judged per topic", "Relevant documents found")
    return _curves(report, measure, suffix, labels, points)


def intervals(report: Report, measure: int, suffix: str) -> bytes:
    rows = [report.rows[at] for at in report.ranked(measure)[:MOST_INTERVALS]]
    label = f"Difference in {report.measures[measure]} from the baseline"
    with charts.plot(label, "", size=(5.4, max(4.1, 0.8 + 0.22 * len(rows)))) as axes:
        axes.axvline(0, linewidth=1, **_BASELINE)
        for at, row in enumerate(rows):
            test = row.tests[measure]
            colour = {1: charts.GOOD, 0: charts.GREY, -1: charts.BAD}[test.verdict]
            if test.interval:
                axes.plot(test.interval, [at, at], color=colour)
            fill = colour if test.verdict else "white"
            axes.plot(test.difference, at, "o", color=colour, markerfacecolor=fill, markersize=6)
        axes.set_yticks(range(len(rows)), [charts.label(row.name, 36) for row in rows])
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.locator_params("x", nbins=5)
        return charts.save(axes, suffix)


def differences(report: Report, measure: int, suffix: str, row: int) -> bytes:
    topics, values = zip(*report.differences(row, measure), strict=True)
    names = [charts.label(report.rows[at].name, 45) for at in (row, 0)]
    label = f"Difference in {report.measures[measure]}"
    with charts.plot(f"Topics: {names[0]} against {names[1]}", label, size=(9, 3)) as axes:
        if len(topics) <= MOST_NAMED_TOPICS:
            colours = [charts.GOOD if value > 0 else charts.BAD for value in values]
            axes.bar(range(len(values)), values, color=colours)
            ids = [charts.label(report.topics[topic], 12) for topic in topics]
            turn = 90 if sum(len(id) + 1 for id in ids) > 130 else 0
            axes.set_xticks(range(len(ids)), ids, rotation=turn, fontsize=7)
        else:  # two outlines draw much faster than thousands of bars
            axes.stairs([max(value, 0) for value in values], fill=True, color=charts.GOOD)
            axes.stairs([min(value, 0) for value in values], fill=True, color=charts.BAD)
            axes.set_xticks([])
        axes.axhline(0, color=charts.INK, linewidth=0.8)
        axes.margins(x=0.01)
        return charts.save(axes, suffix)


def sweep(report: Report, measure: int, suffix: str, swept: Sweep) -> bytes:
    """The parameter with most values runs along x; each setting of the others has a line."""
    columns = [
        list(dict.fromkeys(c)) for c in zip(*(s.values for s in swept.settings), strict=True)
    ]
    along = max(range(len(columns)), key=lambda at: len(columns[at]))
    numeric = all(type(value) in (int, float) for value in columns[along])
    lines: dict[str, list[tuple[Any, float]]] = defaultdict(list)
    for setting in swept.settings:
        words = [f"{n}={typed(v)}" for n, v in zip(swept.parameters, setting.values, strict=True)]
        name = " ".join(words[:along] + words[along + 1 :]) or "Each setting, on all topics"
        x = setting.values[along]
        lines[name].append((x if numeric else typed(x), setting.means[measure]))
    best = sorted(lines, key=lambda name: -max(y for _, y in lines[name]))[:MOST_CURVES]
    shown = [name for name in lines if name in best]
    with charts.plot(swept.parameters[along], report.measures[measure], size=(5.4, 4.1)) as axes:
        for name, points in lines.items():
            xy = zip(*(sorted(points) if numeric else points), strict=True)
            if name in shown:
                axes.plot(*xy, label=name, **charts.line(shown.index(name)))
            else:
                axes.plot(*xy, color="#d5d8dc", linewidth=0.8, zorder=1)
        held_out = report.rows[swept.row].means[measure]
        axes.axhline(held_out, label="Cross-validated", color=charts.INK, linestyle=":")
        charts.legend(axes)
        return charts.save(axes, suffix)
