"""From stored outcomes to a report. Only one system's rankings are in memory at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from experiments.design import Baseline, Entry
from experiments.evaluation import (
    PRECISION_RECALL,
    Evaluation,
    Gain,
    Outcome,
    Protocol,
    Trial,
    compare,
    cross_validate,
    gain_by_round,
)
from experiments.evaluation.protocols import fed_back
from experiments.evaluation.results import some
from experiments.models import Experiment
from experiments.report.data import TEST_FIELDS, Report, Row, Setting, Sweep, Test
from search.errors import Refusal

Removed = Mapping[str, np.ndarray]


@dataclass
class Scores:
    """One system's figures. The last axis of each array is the topic."""

    final: Evaluation
    by_round: np.ndarray  # rounds by measures
    precision: np.ndarray
    judged: np.ndarray
    found: np.ndarray
    answered: np.ndarray


def build(experiment: Experiment, progress: Callable[[float], None]) -> tuple[Report, Removed]:
    design, topics = experiment.design, [topic.id for topic in experiment.topics]
    runs = list(experiment.runs.defer("data"))
    simulated, total = len(design.systems), len(design.systems) + len(runs)

    def outcomes(systems: int, start: float, share: float) -> Iterator[dict[str, Outcome]]:
        for system in range(systems):
            progress(start + share * system / systems)
            rows = experiment.outcomes.filter(system=system).order_by("topic")
            yield {topics[row.topic]: row.as_outcome() for row in rows}

    residual = design.measured_under is Protocol.RESIDUAL
    removed = fed_back(outcomes(simulated, 0, 0.2)) if residual else {}
    scores = [_scores(experiment, each, removed) for each in outcomes(total, 0.2, 0.7)]

    place = {system: at for at, system in enumerate(design.systems)}
    # Each row's name, the system behind each of its topics, and its sweep.
    lines = [
        _line(experiment, entry, {place[each]: scores[place[each]] for each in entry.settings})
        for entry in design.compared
    ]
    lines += [(run.name, [at] * len(topics), None) for at, run in enumerate(runs, simulated)]
    if design.baseline is Baseline.RUN:
        lines.insert(0, lines.pop(len(design.compared)))

    report = Report(
        design.measured_under.value, list(design.measures), topics, [], [], [], np.zeros(0)
    )
    by_topic, unanswered = [], defaultdict(list)
    for name, (_, sources, sweep) in zip(_distinct(line[0] for line in lines), lines, strict=True):
        if sweep:
            sweep.row = len(report.rows)
            report.sweeps.append(sweep)
        picked = _picked(scores, sources)
        report.rows.append(_row(name, sources, sources[0] >= simulated, picked))
        by_topic.append(picked.by_round[-1])
        unanswered[tuple(topics[at] for at in np.flatnonzero(picked.answered == 0))].append(name)
    report.by_topic = np.array(by_topic)
    _test(report, design.searcher.seed, progress)

    report.notices = _left_out(experiment, scores[0].final)
    report.notices += [
        f"Topics with no results from {some(names)}, scored 0 ({len(ids)}): {some(ids, 20)}."
        for ids, names in unanswered.items()
        if ids
    ]
    report.notices += [f"{run}: {notice}" for run in runs for notice in run.notices]
    return report, removed


def _scores(experiment: Experiment, outcomes: dict[str, Outcome], removed: Removed) -> Scores:
    design = experiment.design
    trial = Trial({"": outcomes}, design.measured_under, removed=removed)
    earlier = [trial.evaluate(design.measures, after)[""] for after in range(design.rounds)]
    final = trial.evaluate([*design.measures, *PRECISION_RECALL])[""]
    measured = np.isin(list(outcomes), final.topics)

    def spread(columns: object) -> np.ndarray:
        """Over all topics, with NaN for those that were left out."""
        values = np.asarray(columns, float)
        wide = np.full((*values.shape[:-1], len(outcomes)), np.nan)
        wide[..., measured] = values
        return wide

    gain = gain_by_round(outcomes, design.rounds)
    return Scores(
        final,
        spread([[each.by_measure[m] for m in design.measures] for each in [*earlier, final]]),
        spread([final.by_measure[level] for level in PRECISION_RECALL]),
        gain.judged.T,
        gain.found.T,
        spread([topic not in final.unanswered for topic in final.topics]),
    )


def _line(
    experiment: Experiment, entry: Entry, scores: Mapping[int, Scores]
) -> tuple[str, list[int], Sweep | None]:
    topics, design = [topic.id for topic in experiment.topics], experiment.design
    if not entry.sweep:
        return entry.name, [*scores] * len(topics), None
    if len(next(iter(scores.values())).final.topics) < 2:
        raise Refusal(
            "A sweep is cross-validated over topics, and only one is left to measure. "
            "Judge fewer documents, or use frozen ranks or more topics."
        )
    finals = {str(system): each.final for system, each in scores.items()}
    choice = cross_validate(finals, design.measures[0], seed=design.searcher.seed)
    chosen = {topic: fold.chosen for fold in choice.folds for topic in fold.topics}
    settings = [
        Setting(
            [system.settings[name] for name in entry.swept],
            [final[measure] for measure in design.measures],
            sum(fold.chosen == key for fold in choice.folds),
        )
        for system, (key, final) in zip(entry.settings, finals.items(), strict=True)
    ]
    best = list(finals).index(choice.best)
    # A topic that was left out had no say in the best setting, so for it that one is held out.
    sources = [int(chosen.get(topic, choice.best)) for topic in topics]
    sweep = Sweep(0, entry.swept, settings, best, entry.spelt(entry.settings[best]))
    return entry.name, sources, sweep


def _picked(scores: list[Scores], sources: list[int]) -> Scores:
    """Each topic's figures from its own system."""
    systems, choice = np.unique(sources, return_inverse=True)

    def pick(name: str) -> np.ndarray:
        return np.choose(choice, [getattr(scores[system], name) for system in systems])

    arrays = ("by_round", "precision", "judged", "found", "answered")
    return Scores(scores[sources[0]].final, *map(pick, arrays))


def _row(name: str, sources: list[int], uploaded: bool, scores: Scores) -> Row:
    return Row(
        name,
        sources if len(set(sources)) > 1 else sources[:1],
        uploaded,
        by_round=np.nanmean(scores.by_round, axis=-1).tolist(),
        precision=np.nanmean(scores.precision, axis=-1).tolist(),
        judged=scores.judged.mean(axis=-1).tolist(),
        found=scores.found.mean(axis=-1).tolist(),
        found_per_judgment=float(Gain(scores.judged.T, scores.found.T).per_judgment.mean()),
        tests=[],
    )


def _test(report: Report, seed: int, progress: Callable[[float], None]) -> None:
    if len(report.rows) < 2:
        return
    topics = tuple(report.topics[at] for at in report.measured)
    evaluations = {
        row.name: Evaluation(topics, dict(zip(report.measures, values, strict=True)))
        for row, values in zip(report.rows, report.by_topic[..., report.measured], strict=True)
    }
    for at, measure in enumerate(report.measures):
        progress(0.9 + 0.1 * at / len(report.measures))
        comparisons = compare(evaluations, report.rows[0].name, measure, seed=seed)
        for row in report.rows[1:]:
            row.tests.append(Test(*(getattr(comparisons[row.name], name) for name in TEST_FIELDS)))


def _left_out(experiment: Experiment, evaluation: Evaluation) -> list[str]:
    asked = dict.fromkeys(topic.id for topic in experiment.topic_set.as_topics())
    qrels = experiment.qrel_set.grades
    notices = Evaluation(
        (),
        {},
        unjudged=tuple(topic for topic in asked if not qrels.get(topic)),
        exhausted=evaluation.exhausted,
    ).notices()
    if unasked := sorted(qrels.keys() - asked):
        notices.append(f"Topics with no query, left out ({len(unasked)}): {some(unasked, 20)}.")
    return notices


def _distinct(names: Iterable[str]) -> list[str]:
    taken: list[str] = []
    for name in names:
        candidates = (f"{name} ({at})" if at > 1 else name for at in count(1))
        taken.append(next(each for each in candidates if each not in taken))
    return taken
