import csv
import io
import subprocess
import zipfile
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import connection
from python_calamine import CalamineWorkbook
from statsmodels.formula.api import ols
from statsmodels.stats.multitest import multipletests

from experiments.studies import codebook, lifecycle, outcomes, privacy
from experiments.studies.models import Identity, Participant, Study
from search.corpus.topics import store_qrels
from search.errors import Refusal
from search.models import Collection, Judgment, Round, SearchSession


@pytest.fixture
def export(cli, tmp_path):
    def tables(study, *options):
        cli("study", "export", study.name, tmp_path / "out", *options)
        files = (tmp_path / "out").glob("*.csv")
        return {f.stem: list(csv.DictReader(io.StringIO(f.read_text()))) for f in files}

    return tables


def test_a_pilot_of_the_example_fills_each_sequence_and_its_statistics_hold(
    draft, cli, export, web, tmp_path
):
    study = draft()
    cli("study", "pilot", study.name, "--bots", 24, "--dropout", 0.2)
    assert not export(study, "--no-xlsx")["participants"]
    tables = export(study, "--pilot", "--no-xlsx")
    people = tables["participants"]
    finishers = Counter(each["sequence"] for each in people if each["status"] == "completed")
    assert finishers == dict.fromkeys("12345678", 3)
    assert {each["status"] for each in people} == {"completed", "dropped-out"}
    for name in codebook.tables_of(study):
        assert all(list(row) == list(codebook.COLUMNS[name]) for row in tables[name])
        assert None not in tables[name][0].values()
    assert f"Recomputed {len(tables['rounds'])} rankings" in cli("study", "verify", study.name)

    tasks = pd.read_csv(tmp_path / "out" / "tasks.csv").query("analysed == 1")
    fit = ols("found ~ C(condition) + C(participant) + C(topic) + C(position)", tasks).fit()
    primary, *others = (row for row in tables["results"] if row["test"])
    assert len(tasks) == 96
    assert float(primary["p_holm"]) == pytest.approx(fit.pvalues["C(condition)[T.feedback]"])
    corrected = multipletests([float(row["p"]) for row in others], method="holm")[1]
    assert [float(row["p_holm"]) for row in others] == pytest.approx(corrected)
    assert others[-1]["test"] == "Wilcoxon signed-rank"
    assert (
        f"{float(primary['difference']):.2f}"
        in web.get(f"/studies/{study.pk}/results?mode=pilot").text
    )
    assert (
        web.get(f"/studies/{study.pk}/results/condition.pdf?mode=pilot&measure=ease").content[:4]
        == b"%PDF"
    )


def test_a_seed_repeats_a_pilot_which_needs_no_qrels(demo, launch, cli):
    Collection.objects.update(qrel_set=None)
    demo.refresh_from_db()
    study, made = launch(design="between", exclude_under_judgments=500), []
    for seed in (1, 1, 2):
        cli("study", "pilot", study.name, "--bots", 2, "--dropout", 0.5, "--seed", seed)
        made.append(list(Judgment.objects.order_by("pk").values_list("document", "grade")))
    assert made[0] == made[1] != made[2]
    assert outcomes.analysed(study, "pilot").count() == 2
    with pytest.raises(CommandError, match="dropout"):
        cli("study", "pilot", study.name, "--bots", 2, "--dropout", 1)


def test_measures_come_from_final_marks_and_the_chosen_qrels(launch, visit, web, demo, export):
    items = [
        {"key": key, "text": "?", "score": "mood", "reverse": key == "sad"}
        for key in ("glad", "sad")
    ]
    study = launch(questions=[item | {"required": False} for item in items], unsure=True)
    ann = visit(study, "ann").begin().search("jaguar")
    a, b, c, d, e, f = ann.shown[:6]
    ann.judge({a: 1, b: 1, c: 1, d: 1, e: 0, f: "unsure"})
    ann.search("jaguar").judge({d: 0})
    ann.search("cat").submit().submit(answer_glad=5, answer_sad=2).finish()
    chosen = store_qrels(demo, "later", {"2": {a: 2, b: 0, d: 1, e: 1, "unseen": 1}})
    page = web.post(f"/studies/{study.pk}/results/qrel-set", {"qrel_set": chosen.pk}, follow=True)
    assert "lack the topics 3" in page.text
    observed = outcomes.observations(Study.objects.get(), "real")
    first = {name: each[0].value for name, each in observed.items() if name != "seconds"}
    assert first == {
        **{"found": 1, "precision": 1 / 3, "recall": 1 / 4, "unjudged": 1 / 3, "marked": 3},
        **{"judged": 5, "queries": 2, "rounds": 3, "glad": 5, "sad": 2, "mood": 4.5},
    }
    changed = [(x["grade"], x["final"]) for x in export(study)["judgments"] if x["document"] == d]
    assert changed == [("1", "0"), ("0", "1")]


def test_events_hold_reading_time_focus_paging_and_term_edits(launch, visit, export):
    study = launch(conditions=[{"name": "only", "controls": ["retype", "edit"]}])
    ann = visit(study, "ann").begin().search("jaguar water")
    for model in (SearchSession, Round):
        model.objects.update(created=ann.row.consented - timedelta(minutes=1))
    ages = {"open": 30, "leave": 25, "return": 15, "close": 12, "page": 5}
    ann.report(*({"kind": kind, "age": age, "subject": "2"} for kind, age in ages.items()))
    ann.submit("#next", query="jaguar water", remove="water", word="cats").search("jaguar").finish()
    events = [each for each in export(study)["events"] if each["position"] == "1"]
    assert [each["kind"] for each in events] == [
        *("start", "query", *ages, "refine", "accept", "strike"),
        *("query", "unaccept", "unstrike", "finish"),
    ]
    assert [each["subject"] for each in events[8:10]] == ["cat", "water"]
    assert [int(each["dwell_ms"]) for each in events[2:4]] == pytest.approx([8000, 10000], abs=200)
    assert int(events[6]["elapsed_ms"]) - int(events[2]["elapsed_ms"]) == pytest.approx(
        25000, abs=200
    )
    assert events[0]["time"].endswith("+00:00")


def test_exports_keep_text_as_text_and_hold_no_platform_id(launch, visit, web, run_jobs):
    note = {"when": "entry", "key": "note", "type": "text", "text": "?"}
    study = launch(questions=[note], topics=["007", "2"], descriptions={"007": "Spies"})
    visit(study, "secret-id").submit().submit(answer_note="=1+1").finish()

    def download(format):
        job = web.post(f"/studies/{study.pk}/data/export", {"format": format}).url
        run_jobs()
        return job, io.BytesIO(web.get(f"{job}/file").getvalue())

    book = CalamineWorkbook.from_filelike(download("xlsx")[1])
    assert "=1+1" in book.get_sheet_by_name("answers", load_merged_cells=False).to_python()[1]
    assert "007" in book.get_sheet_by_name("tasks", load_merged_cells=False).to_python()[1]
    job, file = download("csv")
    archive = zipfile.ZipFile(file)
    assert {f"{name}.csv" for name in book.sheet_names} < set(archive.namelist())
    assert b",'=1+1," in archive.read("answers.csv")
    assert not any(b"secret-id" in archive.read(name) for name in archive.namelist())

    web.post(f"/studies/{study.pk}/platform", {"person": "secret-id"})
    assert not Participant.objects.exists()
    assert web.get(f"{job}/file").status_code == 404


def test_payment_returned_submissions_and_purging(launch, visit, web):
    study = launch()
    for person in ("ann", "bob", "cy"):
        visit(study, person).finish()
    url = f"/studies/{study.pk}/platform"
    table = (
        "Submission id,Participant id,Status,Age\n"
        "sub-ann,ann,APPROVED,30\nsub-bob,bob,RETURNED,31\n"
        "old,cy,RETURNED,32\nsub-cy,cy,AWAITING REVIEW,32\nsub-x,stranger,RETURNED,33\n"
    )
    web.post(url, {"submissions": SimpleUploadedFile("export.csv", table.encode())})
    assert list(
        Identity.objects.filter(participant__excluded="returned").values_list("person")
    ) == [("bob",)]
    other = SimpleUploadedFile("other.csv", b"a,b\n1,2\n")
    assert "Participant id" in web.post(url, {"submissions": other}).text
    other = SimpleUploadedFile("other.csv", b"Participant id,Status\nstranger,RETURNED\n")
    assert "no participant id of this study" in web.post(url, {"submissions": other}).text
    paid = web.get(f"/studies/{study.pk}/payments").text.splitlines()
    assert paid[2].startswith("bob,st,sub-bob,completed,C0MPLETE,")
    assert web.post(url, {"purge": ""}).status_code == 400
    web.post(f"/studies/{study.pk}/state", {"action": "close"})
    web.post(url, {"purge": ""})
    assert (Identity.objects.count(), Participant.objects.count()) == (0, 3)


@pytest.mark.parametrize(
    ("field", "spoil", "is_found"),
    [
        ("shown", lambda shown: [[id, score * (1 + 1e-6)] for id, score in shown], False),
        ("shown", lambda shown: [[id, score * 1.01] for id, score in shown], True),
        ("shown", lambda shown: [[shown[-1][0], shown[0][1]], *shown[1:]], True),
        ("judgments", lambda judgments: [*judgments, ["d001", 0, 1]], True),
        ("system", lambda system: system | {"k1": 3}, True),
    ],
)
def test_verify_finds_any_difference_beyond_rounding(launch, visit, cli, field, spoil, is_found):
    study = launch()
    ann = visit(study, "ann").begin().search("water")
    assert ann.get(f"{ann.url}/page/2").shown
    Round.objects.update(**{field: spoil(getattr(Round.objects.get(), field))})
    if is_found:
        with pytest.raises(CommandError, match="1 of 1 rankings differ"):
            cli("study", "verify", study.name)
    else:
        assert "none differs" in cli("study", "verify", study.name)


def test_replay_gives_what_the_other_condition_shows_for_the_same_judgments(launch, visit, web):
    study = launch()
    control, feedback = (visit(study, name).begin().search("jaguar") for name in ("ann", "bob"))
    for each in (control, feedback):
        each.judge({each.shown[0]: 1})
        each.search("jaguar")
    url = f"/studies/{study.pk}/participants/tasks/{control.row.tasks.get().pk}"
    page = web.get(url, {"model": "bm25", "feedback": "rocchio"})
    shown, other = ([row[0] for row in side] for side in page.context["rounds"][1][1])
    assert shown == control.shown != other == feedback.shown[: len(other)]
    assert "Counterfactual" in page.text


def test_an_erasure_while_an_export_is_saved_leaves_no_file(
    launch, visit, web, run_jobs, monkeypatch
):
    study, save, saved = launch(), default_storage.save, []
    ann = visit(study, "ann").finish().row

    def save_and_withdraw(*arguments):
        saved.append(save(*arguments))
        privacy.erase(ann)
        return saved[0]

    monkeypatch.setattr(default_storage, "save", save_and_withdraw)
    web.post(f"/studies/{study.pk}/data/export")
    run_jobs()
    assert not default_storage.exists(saved[0])


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own affair")
def test_what_is_erased_or_purged_leaves_the_databases_files(transactional_db, launch, visit):
    def on_disk(text):
        # In another process, since closing the file here would drop this one's locks on it.
        file = Path(connection.settings_dict["NAME"])
        found = subprocess.run(["grep", "-qs", text, file, f"{file}-wal"], check=False)
        return found.returncode == 0

    study = launch(questions=[{"when": "entry", "key": "note", "type": "text", "text": "?"}])
    ann = visit(study, "id-of-ann").submit().submit(answer_note="note-of-ann").finish().row
    visit(study, "id-of-bob").submit().submit(answer_note="hello").finish()
    assert on_disk("note-of-ann")
    privacy.erase(ann)
    assert not on_disk("of-ann")
    assert on_disk("id-of-bob")
    lifecycle.close(study)
    privacy.purge_ids(Study.objects.get())
    assert not on_disk("id-of-bob")


def test_ids_are_not_purged_under_someone_who_has_yet_to_be_paid(launch, visit):
    study = launch()
    ann = visit(study, "ann").begin()
    lifecycle.pause(study)
    study.refresh_from_db()
    with pytest.raises(Refusal, match="still taking part"):
        privacy.purge_ids(study)
    ann.finish()
    assert privacy.purge_ids(study) == 1


def test_an_export_replaces_an_earlier_one_and_no_file_of_the_users(launch, cli, tmp_path):
    study, mine = launch(), tmp_path / "study.toml"
    mine.write_text("# my notes")
    with pytest.raises(CommandError, match=r"study\.toml"):
        cli("study", "export", study.name, tmp_path)
    assert mine.read_text() == "# my notes"
    cli("study", "export", study.name, tmp_path / "out", "--pilot")
    cli("study", "export", study.name, tmp_path / "out", "--no-xlsx")
    assert not (tmp_path / "out" / "study.xlsx").exists()
