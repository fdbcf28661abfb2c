import numpy as np
import pytest

from experiments.evaluation import cross_validate
from search.errors import Refusal


def test_a_setting_that_is_better_everywhere_is_always_chosen(scored):
    result = cross_validate({"low": scored([0.1] * 7), "high": scored([0.3] * 7)})
    assert {fold.chosen for fold in result.folds} == {result.best} == {"high"}
    assert sorted(topic for fold in result.folds for topic in fold.topics) == list("0123456")
    assert result.held_out["AP"] == pytest.approx(0.3)


def test_a_topic_has_no_say_in_its_own_setting(scored):
    result = cross_validate({"first": scored([1, 0]), "second": scored([0, 1])})
    assert result.held_out["AP"] == 0


def test_the_luckiest_of_many_settings_gets_no_credit(scored):
    noise = np.random.default_rng(0).random((200, 50))
    settings = {str(number): scored(row) for number, row in enumerate(noise)}
    result = cross_validate(settings, seed=3)
    assert result.held_out["AP"] < settings[result.best]["AP"] - 0.05
    assert result.folds == cross_validate(settings, seed=3).folds
    assert result.folds != cross_validate(settings, seed=4).folds


def test_one_topic_is_refused(scored):
    with pytest.raises(Refusal, match="two topics"):
        cross_validate({"only": scored([1])})
