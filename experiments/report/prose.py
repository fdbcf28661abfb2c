"""The report in words: its finding, its method, and the captions of its tables."""

from experiments.evaluation import Protocol, SimulatedSearcher
from experiments.evaluation.protocols import DEPTH
from experiments.models import Experiment
from experiments.report.data import PLACES, SIGNIFICANCE, Report

ARROWS = (
    "marks a significant difference from the baseline "
    f"(paired t-test, Holm-corrected, p < {SIGNIFICANCE})."
)
_PROTOCOLS: dict[str, str] = {
    Protocol.RESIDUAL: "Figures are for the common residual collection: every document whose "
    "judgment was fed back to any system was removed from all rankings and from the qrels.",
    Protocol.FROZEN: "Figures are for frozen ranks: documents whose judgments were fed back stay "
    "at the top, in the order in which they were read.",
    Protocol.WHOLE: "Figures are for the whole collection, which flatters feedback: systems are "
    "credited for ranking documents that they were told are relevant.",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def headline(report: Report, measure: int) -> str:
    name, baseline = report.measures[measure], report.rows[0]
    theirs = f"{baseline.means[measure]:.{PLACES}f}"
    if len(report.rows) == 1:
        return f"{baseline.name} has a mean {name} of {theirs}."
    best = report.rows[report.ranked(measure)[0]]
    ours, test = f"{best.means[measure]:.{PLACES}f}", best.tests[measure]
    if report.is_best(baseline, measure):
        return (
            f"No system beats the baseline, {baseline.name}, whose mean {name} is {theirs}. "
            f"The nearest is {best.name}, with {ours}."
        )
    p = f"p = {p_value(test.p_t_holm)}".replace("= <", "< ").replace(" ", "\N{NO-BREAK SPACE}")
    return (
        f"{best.name} has the highest mean {name}: {ours}, against {theirs} for the baseline, "
        f"{baseline.name}. It wins on {counted(test.wins, 'topic')} and loses on {test.losses:,}; "
        f"the difference is {'' if test.verdict else 'not '}significant ({p})."
    )


def conditions(experiment: Experiment, report: Report) -> str:
    """What a caption must say for its figures to be understood."""
    parts = [experiment.version.collection.name, counted(len(report.measured), "topic")]
    if report.rounds:
        judged = counted(experiment.settings["searcher"]["judge"], "judgment")
        parts.append(f"{counted(report.rounds, 'round')} of {judged}")
    return ", ".join([*parts, report.protocol_label.lower()])


def marks(report: Report) -> str:
    if len(report.rows) == 1:
        return ""
    tuned = " Tuned systems are cross-validated over topics." if report.sweeps else ""
    return f"The best mean is bold. An arrow {ARROWS}{tuned}"


def method(experiment: Experiment, report: Report) -> str:
    """A paragraph that could stand in a paper."""
    version, searcher = experiment.version, SimulatedSearcher(**experiment.settings["searcher"])
    sentences = [
        f"The experiment was run with irlab {experiment.irlab_version} on {version.collection} "
        f"({counted(version.document_count, 'document')}, "
        f"{counted(len(report.topics), 'judged topic')}), with seed {searcher.seed}."
    ]
    if report.rounds:
        sentences += [*_searcher(searcher), _PROTOCOLS[report.protocol]]
    if exhausted := len(report.topics) - len(report.measured):
        sentences.append(
            f"That left {counted(exhausted, 'topic')} with nothing relevant to find, "
            f"and the means are over the other {len(report.measured):,}."
        )
    sentences.append(f"Rankings were measured to rank {DEPTH:,}.")
    if report.sweeps:
        sentences.append(
            f"Tuned parameters were chosen on {report.measures[0]} by "
            f"{report.sweeps[0].folds}-fold cross-validation over topics, and the held-out figures "
            "are reported."
        )
    if (others := len(report.rows) - 1) > 0:
        corrected = f", Holm-corrected for {others} comparisons per measure" if others > 1 else ""
        sentences.append(
            f"Differences from the baseline, {report.rows[0].name}, were tested with two-sided "
            f"paired t and randomisation tests{corrected}."
        )
    return " ".join(sentences)


def _searcher(searcher: SimulatedSearcher) -> list[str]:
    rounds = "a round" if searcher.rounds == 1 else f"each of {searcher.rounds} rounds"
    sentences = [
        f"Before {rounds} of feedback, a simulated searcher read the top "
        f"{counted(searcher.judge, 'unjudged document')} and judged as the qrels do."
    ]
    if searcher.miss or searcher.false_relevant:
        sentences.append(
            f"The searcher missed a relevant document with probability {searcher.miss:g}, and "
            f"took a non-relevant one for relevant with probability {searcher.false_relevant:g}."
        )
    if rule := stopping_rule(searcher):
        sentences.append(f"A search stopped {rule}.")
    return sentences


def stopping_rule(searcher: SimulatedSearcher) -> str:
    stops = {
        f"{counted(searcher.patience, 'non-relevant document')} in a row": searcher.patience,
        f"finding {counted(searcher.target, 'relevant document')}": searcher.target,
    }
    return " or ".join(f"after {rule}" for rule, used in stops.items() if used)
