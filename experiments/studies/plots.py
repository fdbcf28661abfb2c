"""A measure by condition, and by topic."""

from collections.abc import Sequence

import numpy as np

from experiments import charts
from experiments.evaluation.contrasts import Observation, participant_means
from experiments.evaluation.significance import confidence_interval
from experiments.studies.design import Design

MOST_LINES = 100  # participants; more would only make a smear


def by_condition(design: Design, label: str, observed: Sequence[Observation], suffix: str) -> bytes:
    """Each participant's mean, and the mean of those with its 95% interval."""
    names, means = [each.name for each in design.conditions], participant_means(observed)
    people = sorted({each.participant for each in observed})[:MOST_LINES]
    with charts.plot("Condition", charts.label(label, 45)) as axes:
        # One line, which a NaN breaks after each participant, draws far faster than many.
        places = np.add.outer(np.linspace(-0.1, 0.1, len(people)), [*range(len(names)), np.nan])
        own = [means.get(name, {}).get(who, np.nan) for who in people for name in [*names, ""]]
        axes.plot(places.ravel(), own, ".-", color=charts.GREY, alpha=0.3, lw=0.6)
        for at, name in enumerate(names):
            mean, margin = _estimate(list(means.get(name, {}).values()))
            axes.errorbar(at, mean, margin, capsize=5, markersize=7, zorder=3, **charts.line(at))
        axes.set_xticks(range(len(names)), [charts.label(n, 70 // len(names)) for n in names])
        axes.set_xlim(-0.5, len(names) - 0.5)
        return charts.save(axes, suffix)


def by_topic(design: Design, label: str, observed: Sequence[Observation], suffix: str) -> bytes:
    count, places = len(design.conditions), np.arange(len(design.topics))
    with charts.plot("Topic", charts.label(label, 45)) as axes:
        for at, condition in enumerate(design.conditions):
            own = [each for each in observed if each.condition == condition.name]
            cells = [_estimate([x.value for x in own if x.topic == id]) for id in design.topics]
            means, margins = zip(*cells, strict=True)
            beside = places + (at - (count - 1) / 2) * 0.5 / count
            style = charts.line(at)
            axes.errorbar(beside, means, margins, label=condition.name, ls="", capsize=3, **style)
        axes.set_xticks(places, [charts.label(id, 12) for id in design.topics])
        charts.legend(axes)
        return charts.save(axes, suffix)


def _estimate(values: list[float]) -> tuple[float, float]:
    low, high = confidence_interval(np.array(values)) or (0, 0)
    return float(np.mean(values)) if values else np.nan, (high - low) / 2


PLOTS = {"condition": by_condition, "topic": by_topic}
