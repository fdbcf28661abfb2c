import re
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from experiments.studies import assessing, lifecycle, privacy
from experiments.studies.models import Assessment, Participant, Study
from search.models import QrelSet
from tests.processes import ROOT

FILE = """name = "runs"
collection = "demo"
kind = "assessment"
consent = "May we?"
pool_runs = ["a.run"]
pool_depth = 2
"""


def pool_of(study):
    return set(study.pool.values_list("topic", "document"))


def test_pooling_run_files_by_command_and_by_upload(cli, demo, tmp_path, web):
    (tmp_path / "s.toml").write_text(FILE)
    (tmp_path / "a.run").write_text("1 Q0 d001 1 3 a\n1 Q0 d002 2 2 a\n1 Q0 d003 3 1 a\n")
    cli("study", "create", tmp_path / "s.toml")
    url = f"/studies/{Study.objects.get().pk}/design/settings/pool"
    form = {
        "pool_runs": "a.run",
        "pool_depth": 2,
        "assessors_per_document": 2,
        "documents_per_assessor": 9,
    }
    web.post(url, form | {"runs": SimpleUploadedFile("b.run", b"2 Q0 lost 1 1 b\n")})
    with pytest.raises(CommandError, match="“lost”, which demo lacks"):
        cli("study", "launch", "runs")
    web.post(
        url, form | {"runs": SimpleUploadedFile("b.run", b"2 Q0 d009 1 1 b\n1 Q0 d001 1 1 b\n")}
    )
    cli("study", "launch", "runs")
    assert pool_of(Study.objects.get()) == {("1", "d001"), ("1", "d002"), ("2", "d009")}


def test_pooling_what_a_studys_participants_saw(launch, assessment, visit, cli):
    searched = launch()
    cli("study", "pilot", searched.name, "--bots", 1)
    shown = visit(searched, "ann").begin().search("crane").shown
    study = assessment(pool_systems=[], pool_study=searched.name, topics=[])
    assert pool_of(study) == {("2", id) for id in shown}


def test_documents_of_dropouts_and_of_the_excluded_go_to_others(assessment, visit):
    study = assessment()
    ann, bob, spare = (visit(study, name).submit().submit() for name in ("ann", "bob", "spare"))
    assert "bm25" not in ann.html
    assert "nothing more" in spare.text
    assert spare.finish().row.status == "completed"
    ann.submit(grade=1).submit(grade=0)
    take_a_break(ann)
    assert "0 of 4 judged" in visit(study, "cy").submit().submit().text
    assert "nothing more" in ann.submit(grade=1).text
    privacy.set_excluded(bob.finish().row, "careless")
    visit(study, "di").finish()
    counted = Assessment.objects.filter(assessing.COUNTED).values_list("item", flat=True)
    assert list(Counter(counted).values()) == [2] * 6


def test_each_assessor_has_an_order_of_their_own(assessment, visit):
    study = assessment(pool_depth=10)
    hands = [visit(study, name).submit().submit().row.assessments for name in ("ann", "bob")]
    one, other = (list(hand.order_by("pk").values_list("item", flat=True)) for hand in hands)
    assert one != other
    assert sorted(one) == sorted(other)


def test_agreement_settling_and_saving(assessment, visit, web, cli, tmp_path):
    study = assessment(scale=["No", "Partly", "Yes"])
    items = list(study.pool.order_by("pk"))
    for name, grades in (("ann", [0, 0, 1, 1, 2, 2]), ("bob", [0, 0, 1, 1, 2, 0])):
        who = visit(study, name).submit().submit()
        who.submit(grade=7).submit(grade=2)
        who.get(study.step_url + who.page.css_first("a[href*=again]").attributes["href"])
        for each in who.row.assessments.order_by("pk"):
            who.submit(grade=grades[items.index(each.item)])
        who.finish()
    results = f"/studies/{study.pk}/results"
    page = web.get(results).context
    [pair] = page["pairs"]
    assert (pair.overlap, pair.kappa, pair.weighted_kappa) == pytest.approx((6, 0.75, 0.625))
    assert page["figures"]["nominal"] == pytest.approx(1 - 11 * 2 / 94)
    assert [verdict.item for verdict, _, _ in page["disputes"]] == [items[5].pk]
    assert len(web.get(f"{results}/qrels").text.splitlines()) == 5

    web.post(f"{results}/settle/{items[5].pk}", {"grade": 1})
    web.post(f"{results}/save", {"name": "ours"})
    saved = QrelSet.objects.get(name="ours").grades
    assert [saved[item.topic][item.document] for item in items] == [0, 0, 1, 1, 2, 1]
    cli("study", "export", study.name, tmp_path)
    assert (tmp_path / "qrels.txt").read_text() == web.get(f"{results}/qrels").text
    assert (tmp_path / "assessments.csv").read_text().count(",1\n") == 12
    row = (tmp_path / "agreement.csv").read_text().splitlines()[1].split(",")
    assert list(map(float, row)) == pytest.approx([1, 2, 6, 5 / 6, 0.75, 0.625])


def test_a_pilot_uses_up_no_real_assessment(assessment, cli, visit, owner):
    study = lifecycle.clone(assessment(), owner, "clone")
    cli("study", "pilot", "clone", "--bots", 3, "--dropout", 0.3)
    study = lifecycle.launch(study)
    assert [len(each.grades) for each in assessing.verdicts(study, "pilot")] == [2] * 6
    assert "0 of 6 judged" in visit(study, "ann").submit().submit().text


def take_a_break(who):
    Participant.objects.filter(pk=who.row.pk).update(held_until=timezone.now())


def test_a_break_costs_no_document_that_nobody_else_needs(assessment, visit):
    study = assessment()
    take_a_break(ann := visit(study, "ann").submit().submit())
    visit(study, "bob").submit().submit()
    assert "1 of 6 judged" in ann.submit(grade=1).text
    assert ann.row.late


def test_documents_lost_in_a_break_are_replaced(assessment, visit, web):
    study = assessment(assessors_per_document=1, documents_per_assessor=3, participants=5)
    take_a_break(ann := visit(study, "ann").submit().submit().submit(grade=1))
    visit(study, "bob").finish()
    assert "1 of 3 judged" in ann.get(f"{study.step_url}?again=99999").text
    ann.submit(grade=0).submit(grade=0)
    assert "nothing more" in ann.text
    assert "The document before" in ann.text
    assert [len(each.grades) for each in assessing.verdicts(study)] == [1] * 6
    dashboard = web.get(study.get_absolute_url()).text
    assert "6 of 6 assessments" in dashboard
    assert "takes 2 assessors, and the design plans for 5" in dashboard


def test_the_manuals_assessment_plans_for_as_many_as_its_pool_takes(cli, demo, tmp_path):
    manual = (ROOT / "docs" / "studies.md").read_text()
    (tmp_path / "s.toml").write_text(re.findall(r"```toml\n(.*?)```", manual, re.S)[-1])
    cli("study", "create", tmp_path / "s.toml")
    study = lifecycle.launch(Study.objects.get())
    assert assessing.progress(study, "real").assessors == study.design.participants


@pytest.mark.parametrize(
    ("given", "grade"), [([2], 2), ([0, 1], None), ([2, 0, 0], 0), ([0, 1, 2], None), ([], None)]
)
def test_a_document_takes_the_grade_of_more_than_half(given, grade):
    assert assessing.Verdict(1, "t", "d", None, dict(enumerate(given))).grade == grade
