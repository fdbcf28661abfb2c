import json

import pytest
from django.core.management import CommandError

from search.engine import MODELS
from search.formats import read_run


@pytest.mark.parametrize("model", MODELS)
def test_search_keeps_judged_documents_and_explains_its_scores(cli, demo, model):
    arguments = ["search", "demo", "jaguar", "--model", model, "--json", "--explain"]
    top = json.loads(cli(*arguments))["results"][0]["id"]
    found = json.loads(cli(*arguments, "--relevant", top, "--set", "terms=3"))
    assert top in [result["id"] for result in found["results"]]
    assert len(found["query"]) in (3, 4)
    for result in found["results"]:
        assert result["explanation"]["value"] == pytest.approx(result["score"], rel=1e-5)


def test_run_writes_each_topic_and_leaves_judged_documents_out(cli, demo, tmp_path):
    def run(*options):
        (tmp_path / "run").write_text(cli("run", "demo", *options))
        return {topic: [id for id, _ in hits] for topic, hits in read_run(tmp_path / "run").items()}

    first = run("--model", "bim")
    assert len(first) == 10
    on_screen = json.loads(cli("search", "demo", "jaguar", "--model", "bim", "--json"))["results"]
    assert first["2"][: len(on_screen)] == [result["id"] for result in on_screen], "ties included"
    (tmp_path / "judged").write_text(f"2 0 {first['2'][0]} 1\n")
    assert first["2"][0] not in run("--judgments", tmp_path / "judged")["2"]
    assert first["2"][0] in run("--judgments", tmp_path / "judged", "--keep-judged")["2"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search nowhere bank", "no collection “nowhere”"),
        ("search demo bank --as outsider", "no collection “demo”"),
        ("search demo bank --as nobody", "no researcher"),
        ("search demo bank --relevant x", "no document “x”"),
        ("search demo bank --model bim --feedback rm3", "no feedback method “rm3”"),
        ("search demo bank --top 0", "top must be"),
        ("run demo --set b", "NAME=VALUE"),
    ],
)
def test_refusals_name_their_cause(cli, demo, outsider, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        cli(*arguments.split())
