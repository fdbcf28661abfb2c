"""Measures, protocols, significance tests and simulated searchers. No Django."""

from experiments.evaluation.gain import Gain, gain_by_judgment, gain_by_round
from experiments.evaluation.measures import (
    DEFAULT_MEASURES,
    PRECISION_RECALL,
    RECALL_LEVELS,
    Measure,
    parse_measure,
    parse_measures,
)
from experiments.evaluation.outcomes import Outcome, Outcomes, Round, outcomes_of_run
from experiments.evaluation.protocols import Protocol, Trial
from experiments.evaluation.results import Evaluation
from experiments.evaluation.runs import evaluate
from experiments.evaluation.searchers import Assessor, SimulatedSearcher
from experiments.evaluation.significance import Comparison, compare
from experiments.evaluation.simulation import simulate
from experiments.evaluation.sweeps import CrossValidation, cross_validate

__all__ = [
    "DEFAULT_MEASURES",
    "PRECISION_RECALL",
    "RECALL_LEVELS",
    "Assessor",
    "Comparison",
    "CrossValidation",
    "Evaluation",
    "Gain",
    "Measure",
    "Outcome",
    "Outcomes",
    "Protocol",
    "Round",
    "SimulatedSearcher",
    "Trial",
    "compare",
    "cross_validate",
    "evaluate",
    "gain_by_judgment",
    "gain_by_round",
    "outcomes_of_run",
    "parse_measure",
    "parse_measures",
    "simulate",
]
