"""Choosing among the settings of a sweep without flattering the choice."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from experiments.evaluation.results import Evaluation, paired_values
from search.errors import Refusal


@dataclass(frozen=True)
class Fold:
    topics: tuple[str, ...]
    chosen: str  # the best setting on the other folds' topics


@dataclass(frozen=True)
class CrossValidation:
    held_out: Evaluation  # each topic under its fold's choice: the figure to report
    folds: tuple[Fold, ...]
    best: str  # on all topics: the setting to use next, whose own mean is too hopeful


def cross_validate(
    settings: Mapping[str, Evaluation], measure: str = "AP", *, folds: int = 5, seed: int = 0
) -> CrossValidation:
    """Deal the topics into folds, and score each fold with the setting that the others prefer.

    Among settings that tie, the first is chosen. Fewer topics than folds make a fold each.
    """
    if not settings:
        raise Refusal("Cross-validation needs at least one setting.")
    names, first = list(settings), next(iter(settings.values()))
    topics = np.array(first.topics, object)
    if (folds := min(folds, len(topics))) < 2:
        raise Refusal("Cross-validation needs at least two folds and two topics.")
    values = paired_values(settings, measure)
    fold_of = np.empty(len(topics), int)
    fold_of[np.argsort(topics)] = np.random.default_rng(seed).permutation(len(topics)) % folds
    chosen = np.array([values[:, fold_of != fold].mean(axis=1).argmax() for fold in range(folds)])
    choice = chosen[fold_of]
    held_out = replace(
        first,
        by_measure={
            name: paired_values(settings, name)[choice, np.arange(len(topics))] for name in first
        },
        unanswered=tuple(
            topic
            for topic, at in zip(topics, choice, strict=True)
            if topic in settings[names[at]].unanswered
        ),
    )
    return CrossValidation(
        held_out,
        tuple(Fold(tuple(topics[fold_of == fold]), names[at]) for fold, at in enumerate(chosen)),
        names[values.mean(axis=1).argmax()],
    )
