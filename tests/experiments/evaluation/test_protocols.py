import numpy as np
import pytest

from experiments.evaluation import Outcome, Round, Trial, gain_by_judgment, gain_by_round
from search.errors import Refusal


def outcome(relevant, *rounds):
    """Each round is a ranking, then the documents judged on it, then their grades."""
    arrays = [Round(*(np.array(part, np.int32) for part in each)) for each in rounds]
    return Outcome.of(arrays, np.array(relevant), [1] * len(relevant))


# Feedback that only lifts the relevant document it was told about.
PARROT = outcome([2, 4], ([1, 2, 3, 4], [1, 2], [0, 1]), ([2, 1, 3, 4], [3, 4], [0, 1]))
LEARNER = outcome([2, 4], ([3, 1, 2, 4], [3, 1], [0, 0]), ([4, 2, 3, 1], [4, 2], [1, 0]))


def ap(trial, after=None):
    return {name: result["AP"] for name, result in trial.evaluate("AP", after).items()}


@pytest.mark.parametrize(
    ("protocol", "before", "after"),
    [("residual", 0.5, 0.5), ("frozen", 0.5, 0.5), ("whole", 0.5, 0.75)],
)
def test_only_the_whole_collection_rewards_finding_a_judged_document_again(protocol, before, after):
    trial = Trial({"parrot": {"t": PARROT}}, protocol)
    assert (ap(trial, 0), ap(trial)) == ({"parrot": before}, {"parrot": after})


def test_frozen_ranks_keep_what_was_seen_in_place():
    trial = Trial({"learner": {"t": LEARNER}}, "frozen")
    assert trial.ranking("learner", "t").tolist() == [3, 1, 4, 2]


def test_the_residual_is_common_to_all_systems_and_rounds():
    trial = Trial({"parrot": {"t": PARROT}, "learner": {"t": LEARNER}})
    assert trial.removed["t"].tolist() == [1, 2, 3]
    assert ap(trial) == ap(trial, 0) == {"parrot": 1, "learner": 1}


def test_topics_with_nothing_left_are_counted():
    spent = outcome([1], ([1, 2], [1], [1]), ([1, 2],))
    [result] = Trial({"x": {"t": PARROT, "spent": spent}}).evaluate("AP").values()
    assert (result.topics, result.exhausted) == (("t",), ("spent",))
    with pytest.raises(Refusal, match="nothing left"):
        Trial({"x": {"spent": spent}})


def test_depth_is_counted_after_the_judged_documents_leave():
    assert Trial({"x": {"t": PARROT}}, depth=1).ranking("x", "t").tolist() == [3]


def test_refusals():
    with pytest.raises(Refusal, match="residual, frozen, whole"):
        Trial({"x": {"t": PARROT}}, "fair")
    with pytest.raises(Refusal, match="other topics: t, u"):
        Trial({"x": {"t": PARROT}, "y": {"u": PARROT}})
    with pytest.raises(Refusal, match="nothing to evaluate"):
        Trial({})


def test_gain_counts_documents_that_are_relevant_and_judged_so():
    fooled = outcome([9], ([1, 2], [1], [1]))
    outcomes = {"a": PARROT, "b": LEARNER, "c": fooled}
    gain = gain_by_round(outcomes, rounds=1)
    assert gain.found.tolist() == [[1, 2], [0, 1], [0, 0]]
    assert gain.judged.tolist() == [[2, 4], [2, 4], [1, 1]]
    assert gain.per_judgment.tolist() == [0.5, 0.25, 0]
    assert gain_by_judgment(outcomes) == pytest.approx([0, 1 / 3, 2 / 3, 1])
