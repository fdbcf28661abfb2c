import json
import re
from importlib.resources import files

import pytest
from django.core.management import CommandError

from experiments.models import Experiment
from search import formats
from tests.processes import in_home, irlab

QRELS = files("search") / "demo" / "qrels" / "test.tsv"


def test_simulate_agrees_with_run_and_evaluate(cli, demo, tmp_path):
    first, judged, second = (tmp_path / name for name in ("first", "judged", "second"))
    first.write_text(cli("run", "demo"))
    truth = demo.qrel_set.grades
    top = {
        topic: {id: truth[topic].get(id, 0) for id, _ in ranked[:5]}
        for topic, ranked in formats.read_run(first).items()
    }
    judged.write_text("".join(formats.qrels_lines(top)))
    second.write_text(cli("run", "demo", "--feedback", "rm3", "--judgments", judged))
    by_hand = json.loads(
        cli("evaluate", first, second, "--collection", "demo", "--residual", judged, "--json")
    )
    result = json.loads(cli("simulate", "demo", "--system", "bm25 rm3", "--judge", 5, "--json"))
    assert result["systems"] == {
        "bm25 none": pytest.approx(by_hand[str(first)]),
        "bm25 rm3": pytest.approx(by_hand[str(second)]),
    }
    assert list(result["tests"]["bm25 rm3"]) == ["AP", "nDCG@10", "P@10", "RR@10"]


def test_simulate_prints_a_table_and_keeps_the_experiment(cli, demo):
    arguments = ["simulate", "demo", "--system", "vsm ide terms=5,20", "--miss", 0.3, "--judge", 4]
    text = cli(*arguments, "--seed", 1)
    assert re.search(r"^vsm ide, terms tuned +0\.\d{4}", text, re.MULTILINE)
    assert text == cli(*arguments, "--seed", 1) != cli(*arguments, "--seed", 2)
    assert [each.state for each in Experiment.objects.all()] == ["done"] * 3
    with pytest.raises(CommandError, match="nothing left to find"):
        cli("simulate", "demo", "--system", "bm25 blend", "--judge", 200, "--rounds", 2)


def test_evaluate_needs_no_database_and_reports_on_standard_error(tmp_path):
    (run := tmp_path / "run").write_text("001 Q0 d100 1 2 x\n001 Q0 d122 2 2 x\n44 Q0 d001 1 1 x\n")
    home = tmp_path / "home"
    done = irlab(in_home(home), "evaluate", run, "--qrels", QRELS, "--measure", "rr", "--json")
    assert json.loads(done.stdout) == {str(run): {"RR": pytest.approx(0.5 / 10)}}
    for notice in ("001 to 1", "no results, scored 0 (9)", "no judgments, left out (1): 44"):
        assert notice in done.stderr
    assert not list(home.glob("*.sqlite3"))


def test_evaluate_refuses_a_run_on_other_topics(cli, tmp_path):
    (run := tmp_path / "run").write_text("401 Q0 d100 1 2 x\n")
    with pytest.raises(CommandError, match=r"In the run: '401'\. In the qrels: '1'"):
        cli("evaluate", run, "--qrels", QRELS)


def test_evaluate_agrees_with_trec_eval(cli, shared):
    folder = shared / "formats" / "trec_eval"
    expected = dict(line.split()[::2] for line in (folder / "out.test").read_text().splitlines())
    names = ["map", "Rprec", "bpref", "recip_rank", "P_10"]
    files = [folder / "results.test", "--qrels", folder / "qrels.test"]
    printed = cli("evaluate", *files, "--measure", ",".join(names))
    assert printed.splitlines()[1].split()[-5:] == [expected[name] for name in names]
