import pytest

from search.formats import read_run, run_lines


def test_runs_are_sorted_as_trec_eval_sorts(save):
    run = "# note\n1 Q0 a 1 1.0 t\n2 Q0 x 1 -1e2 t\n\n1\tQ0\tc\t9\t1\tt more\n1 Q0 b 3 2 t\n"
    assert read_run(save("run", run)) == {
        "1": [("b", 2.0), ("c", 1.0), ("a", 1.0)],
        "2": [("x", -100.0)],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "1 Q0 a 1 2 t\n1 Q0 a 2 1 t\n",
            "line 2: document “a” is ranked for topic “1” here and on line 1",
        ),
        ("1 Q0 a 1 nan t\n", "line 1: the score “nan” is not a number"),
        ("1 Q0 a 1 0,5 t\n", "line 1: the score “0,5” is not a number"),
        ("1 0 a 1\n", "line 1: “1 0 a 1” is not “topic Q0 document rank score tag”"),
        ("", "holds no results"),
        (b"\x89PNG\r\n", "not a text file"),
    ],
)
def test_broken_runs_are_refused(save, refusal, content, message):
    assert message in refusal(read_run, save("run", content))


def test_only_white_space_and_ties_are_changed_in_writing():
    assert list(run_lines("#1", ["a b", "http://x/a%20b#3"], [1.5, 1.5], "my run")) == [
        "\\u00231 Q0 a\\u0020b 1 1.5 my\\u0020run\n",
        "\\u00231 Q0 http://x/a%20b#3 2 1.49999988 my\\u0020run\n",
    ]
    assert list(run_lines("1", [], [], "t")) == []


@pytest.mark.parametrize("id", ["my doc", "report 2019", "a 1 2", "a\xa0b"])
def test_a_space_in_an_id_never_turns_the_rank_into_the_score(save, refusal, id):
    lines = [["1", "Q0", id, "1", "2.5", "t"], ["1", "Q0", "b", "2", "1.5", "t"]]
    tabbed, spaced = ("\n".join(map(mark.join, lines)) for mark in "\t ")
    assert read_run(save("run", tabbed)) == {"1": [(id, 2.5), ("b", 1.5)]}
    assert "line 1" in refusal(read_run, save("run", spaced))
