import re
import tomllib

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db.models import ProtectedError

from experiments.studies import design_file, lifecycle, urls
from experiments.studies.models import Participant, Study
from search.errors import Refusal
from search.models import Actor
from tests.processes import ROOT

QUESTION = {"key": "k", "text": "?"}


def test_a_study_exports_to_a_file_that_makes_the_same_study(draft, web):
    study = draft(descriptions={"2": "Big cats.\nNot “cars”."}, scale=["No", "A bit", "Yes"])
    text = web.get(f"/studies/{study.pk}/design/file").content.decode()
    file = SimpleUploadedFile("s.toml", text.replace(study.name, "again").encode("utf-8-sig"))
    web.post("/studies/new", {"file": file})
    assert Study.objects.get(name="again").definition == study.definition
    assert "beta" in tomllib.loads(text)["conditions"][1]["parameters"]


def test_the_public_keys_of_a_study_file(shared):
    design = design_file.read(shared / "example-study.toml").design
    assert (len(design.sequences), design.imbalance(), list(design.problems())) == (8, "", [])
    assert design.conditions[1].system.settings["gamma"] == 0.15


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"minutes": 3}, "no key “minutes”"),
        ({"topic": ["1"]}, "Did you mean “topics”"),
        ({"topics": "1"}, "topics must be a list"),
        ({"unsure": "no"}, "true or false"),
        ({"design": "mixed"}, "Choose from within, between"),
        ({"minutes_per_task": float("nan")}, "minutes_per_task"),
        ({"scale": ["Only"]}, "two grades"),
        ({"conditions": [{"name": "a", "parameters": {"k9": 1}}]}, "condition 1: .*k9"),
        ({"conditions": [{"name": "a", "controls": ["system"]}]}, "condition 1: controls"),
        ({"conditions": {"name": "a"}}, r"\[\[conditions]]"),
        ({"questions": [QUESTION | {"type": "attention", "options": ["a", "b"]}]}, "right answer"),
        ({"endings": {"completed": {"redirect": "javascript:alert(1)"}}}, "valid URL"),
        ({"descriptions": {"9": "Unused"}}, "not one of the study's topics"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(example, change, cause):
    with pytest.raises(Refusal, match=cause):
        design_file.parse(example | change)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"4", "7"', '"4"', "3 topics cannot be shared equally among 2"),
        ('"7"', '"77"', "no topic “77”"),
        ('"7"', '"1"', "topic “1” is used twice"),
        ('"found"', '"joy"', "primary measure must be one of"),
        ('"ease"', '"found"', "“found” is used twice"),
        ('"demo"', '"other"', "no collection “other”"),
        ('"demo"', "demo", "not valid TOML.*line 3"),
        ('"demo"', "“demo”", "line 3.*curly quote"),
        (' "demo"', '\xa0"demo"', "line 3.*no-break space"),
    ],
)
def test_a_design_that_cannot_run_is_not_created(cli, demo, tmp_path, old, new, cause):
    text = (ROOT / "docs" / "example-study.toml").read_text()
    (tmp_path / "s.toml").write_text(text.replace(old, new))
    with pytest.raises(CommandError, match=cause):
        cli("study", "create", tmp_path / "s.toml")
    assert not Study.objects.exists()


def test_designing_in_forms(web, demo, visit):
    page = web.post("/studies/new", {"name": "mine", "collection": demo.pk, "kind": "search"}).url
    home = page.removesuffix("/design")
    assert "Write the consent" in web.post(f"{home}/state", {"action": "launch"}).text
    tasks = {"design": "between", "topics": "2, owls", "minutes_per_task": 0, "unsure": "on"}
    question = {
        "when": "exit",
        "type": "choice",
        "text": "Pet?",
        "options": "cat\r\ndog",
        "points": 5,
    }
    for path, data in [
        ("settings/texts", {"language": "en", "consent": "May we?"}),
        ("settings/tasks", tasks),
        ("descriptions", {"topic-0": "Only the cat.", "topic-1": "Anything on owls."}),
        (
            "conditions/0",
            {"name": "third", "model": "vsm", "feedback": "rocchio", "set-beta": "0,5"},
        ),
        ("conditions/3/move", {"name": "third", "up": ""}),
        ("conditions/1/move", {"name": "control"}),
        ("conditions/1/move", {"name": "control"}),
        ("questions/0", question | {"key": "pet"}),
        ("endings/completed", {"code": "BYE"}),
    ]:
        assert web.post(f"{page}/{path}", data).url == page
    assert web.post(f"{page}/questions/1", question | {"key": "a b"}).status_code == 400
    web.post(f"{home}/state", {"action": "launch"})
    assert "works only on this machine" in web.get(home, headers={"host": "localhost"}).text

    study = Study.objects.get()
    assert [each.name for each in study.design.conditions] == ["third", "feedback"]
    assert study.design.conditions[0].system.settings["beta"] == 0.5
    ann = visit(study, "ann").begin().search("ignored, since this condition cannot retype")
    assert re.search("Only the cat.*Unsure", ann.text)
    assert not ann.page.css_first("#clock")
    assert "Anything on owls" in ann.submit().text
    assert "BYE" in ann.finish().text


def test_the_grid_says_when_it_is_not_filled_evenly(draft, web):
    page = web.get(draft(participants=20).get_absolute_url()).text
    assert "20 participants do not fill 8 sequences evenly. 16 or 24 would." in page


def test_a_launched_study_is_frozen_and_its_clone_is_not(launch, web, load, demo, visit):
    study = launch()
    before = visit(study, "ann").begin().search("jaguar").shown
    load({"new": "jaguar jaguar"}, "demo", mode="replace")
    assert visit(study, "bob").begin().search("jaguar").shown == before
    texts = {"language": "en", "consent": "Changed"}
    assert "Clone it" in web.post(f"/studies/{study.pk}/design/settings/texts", texts).text
    for needed in (demo, study.version, study.topic_set, study.qrel_set):
        with pytest.raises(ProtectedError):
            needed.delete()
    clone = web.post(f"/studies/{study.pk}/clone", {"name": "clone"}).url
    web.post(f"{clone}/settings/texts", texts)
    assert [each.design.consent == "Changed" for each in Study.objects.order_by("pk")] == [0, 1]


def test_deleting_takes_a_closed_study_with_its_participants(launch, web, visit, run_jobs):
    study = launch()
    visit(study, "ann").begin().search("jaguar")
    for action, status in (("delete", 400), ("close", 302), ("launch", 400), ("delete", 302)):
        assert web.post(f"/studies/{study.pk}/state", {"action": action}).status_code == status
    run_jobs()
    assert (Study.objects.count(), Actor.objects.count()) == (0, 0)


def test_who_may_open_each_page(draft, outsider, client_of, web, cli):
    study, other = draft(), client_of(outsider)
    cli("study", "pilot", study.name, "--bots", 1)
    bot = Participant.objects.get()
    values = {"who": bot.pk, "task": bot.tasks.first().pk, "number": 1, "item": 1, "suffix": "svg"}
    names = {"settings": "tasks", "endings": "declined", "results": "topic"}
    paths = {}
    for route in (str(each.pattern) for each in urls.of_one_study):
        name = next((value for key, value in names.items() if key in route), "")
        paths[route] = re.sub(
            r"<\w+:(\w+)>", lambda m, name=name: str(values.get(m[1], name)), route
        )

    def answering(client, method):
        send, query = getattr(client, method), "?mode=pilot&measure=found"
        codes = {k: send(f"/studies/{study.pk}/{v}{query}").status_code for k, v in paths.items()}
        return {route for route, code in codes.items() if code not in (404, 405)}

    assert answering(other, "get") == answering(other, "post") == set()
    study.shared_with.add(outsider)
    seen = answering(other, "get")
    assert {"design", "results", "data", "participants/tasks/<int:task>"} < seen
    assert "payments" in answering(web, "get") - seen
    assert answering(other, "post") - seen == {"clone", "data/export", "data/verify"}
    assert not any(word in route for route in seen for word in ("settings", "conditions", "ending"))
    with pytest.raises(CommandError, match="Only owner"):
        cli("study", "launch", study.name, "--as", "outsider")


def test_the_admin_only_reads(launch, visit, web):
    ann = visit(launch(), "ann").finish().row
    for model, pk in (
        ("study", ann.study_id),
        ("participant", ann.pk),
        ("task", ann.tasks.first().pk),
    ):
        assert web.get(f"/admin/studies/{model}/").status_code == 200
        assert ann.withdrawal_code not in web.get(f"/admin/studies/{model}/{pk}/change/").text
        assert web.post(f"/admin/studies/{model}/{pk}/delete/").status_code == 403


@pytest.mark.parametrize(
    ("url", "is_local"),
    [("http://localhost:8000/x", True), ("http://[::1]/", True), ("https://lab.example/", False)],
)
def test_which_links_are_local(url, is_local):
    assert lifecycle.is_local(url) == is_local
