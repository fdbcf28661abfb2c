import json
import subprocess

import pytest
from django.core.management import CommandError

from search.engine import MODELS, Index
from search.formats import read_run
from tests import processes
from tests.processes import command, on_test_database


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


def test_a_shell_may_pipe_files_in_and_have_any_locale(no_site, cli, tmp_path):
    def irlab(*arguments, piped=""):
        ascii_only = on_test_database() | {"LC_ALL": "C", "PYTHONUTF8": "0"}
        return subprocess.run(
            command(*arguments), input=piped.encode(), env=ascii_only, capture_output=True
        )

    assert not irlab("load", "é", "/dev/stdin", piped="id,text\né,café\nb,tea\n").returncode
    found = irlab("search", "e\u0301", "-café", "--relevant", "é", "--json").stdout
    assert json.loads(found)["results"][0]["id"] == "é"
    (qrels := tmp_path / "qrels").write_text("1 0 a 1\n")
    scored = irlab("evaluate", "/dev/stdin", "--qrels", qrels, "--json", piped="1 Q0 a 1 2 t")
    assert json.loads(scored.stdout)["/dev/stdin"]["AP"] == 1
    assert len(irlab("search", "é").stderr.splitlines()) == 2


def test_an_export_makes_its_folder_and_a_backup_needs_a_files_name(cli, demo, tmp_path):
    cli("export", "demo", tmp_path / "new" / "demo.zip")
    assert (tmp_path / "new" / "demo.zip").is_file()
    with pytest.raises(CommandError, match="Name a file"):
        cli("backup", tmp_path, "--replace")


def test_a_search_finishes_the_rebuild_that_an_interrupted_load_left(
    cli, load, tmp_path, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    load({"old": "river"})
    (path := tmp_path / "docs.csv").write_text("id,text\nnew,river\n")
    with monkeypatch.context() as patch:
        patch.setattr(Index, "build", interrupt)
        with pytest.raises(KeyboardInterrupt):
            cli("load", "mine", path, "--replace")
    assert json.loads(cli("search", "mine", "river", "--json"))["results"][0]["id"] == "new"


def test_a_home_that_cannot_be_made_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    [line] = processes.irlab(
        processes.in_home(tmp_path / "file" / "home"), "search"
    ).stderr.splitlines()
    assert "Not a directory" in line
