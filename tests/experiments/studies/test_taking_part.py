import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.conf import settings
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone

from experiments.studies import arrivals, lifecycle, places, privacy
from experiments.studies.models import Answer, Identity, Mode, Participant, Study
from search.models import Judgment, SearchSession

AGO = timezone.now() - timedelta(hours=1)
CHECK = {"type": "attention", "text": "Say b", "options": ["a", "b"], "accept": ["b"]}
AGE = {"when": "screening", "key": "age", "type": "number", "text": "Age?", "minimum": 18}


def rows():
    return sum(model.objects.count() for model in apps.get_models())


def test_the_example_from_consent_to_its_code(draft, visit):
    study = lifecycle.launch(draft())
    ann, headings = visit(study, "ann"), []
    while not ann.page.css_first("strong#code"):
        headings.append(ann.page.css_first("h1").text().strip())
        if ann.page.css_first("#search"):
            ann.search("water").judge(dict.fromkeys(ann.shown[:3], 1))
        ann.submit(answer_age=30, answer_ease=4, answer_check=3, answer_comments="fine")
    assert headings[1:8] == [
        *("Before you begin", "Instructions", "Practice", "Practice"),
        *("Task 1 of 4", "Task 1 of 4", "About this task"),
    ]
    assert "C0MPLETE" in ann.text
    assert (ann.row.status, ann.row.excluded) == ("completed", "")
    assert [(task.condition, task.topic) for task in ann.row.tasks.order_by("position")] == [
        *(("control", "1"), ("control", "2"), ("control", "3")),
        *(("feedback", "7"), ("feedback", "4")),
    ]
    assert Answer.objects.count() == 1 + 4 + 2 + 1


def test_nothing_is_stored_before_consent_or_after_declining(launch, visit):
    redirect = "https://platform.example/done?cc={code}&who={participant}"
    study = launch(endings={"declined": {"code": "NO", "redirect": redirect}})
    before = rows()
    ann = visit(study, "ann").submit(decline="")
    assert rows() == before
    assert ann.page.css_first("a.primary").attributes["href"].endswith("?cc=NO&who=ann")
    assert Study.objects.get().declined == 1


@pytest.mark.parametrize("id", ["{{%PROLIFIC_PID%}}", "${workerId}", "PROLIFIC_PID", "x" * 201])
def test_a_placeholder_is_caught(launch, visit, id):
    page = visit(launch(), query=f"PROLIFIC_PID={id}")
    assert "placeholder" in page.text
    assert not page.page.css_first("form")


@pytest.mark.parametrize("person", ["ann", ""])
def test_consent_sent_twice_enrols_one_unflagged_person(launch, visit, person):
    ann = visit(launch(), person)
    for _ in range(2):  # the second goes before the first one's cookie has come
        assert "Instructions" in Client().post(*ann.form(), follow=True).content.decode()
    assert not Participant.objects.get().other_browser


def test_screening_comes_before_a_place_and_checks_end_the_study(launch, visit):
    checks = [CHECK | {"when": when, "key": when} for when in ("entry", "exit")]
    study = launch(questions=[AGE, *checks])
    codes = {name: ending.code for name, ending in study.design.endings.items()}
    child = visit(study, "child").submit()
    assert "18" not in child.page.css_first("[type=number]").html
    assert child.submit(answer_age="").response.status_code == 400
    assert codes["screened-out"] in child.submit(answer_age=12).text
    assert child.row.sequence is None
    for last, ending in ((1, "failed-attention"), (2, "completed")):
        person = visit(study, ending).submit().submit(answer_age=40).submit(answer_entry=1)
        while "Last questions" not in person.text:
            person.submit()
        assert codes[ending] in person.submit(answer_exit=last).text
        assert person.row.sequence == 1  # the first one's place reopened


def test_resuming_here_and_in_another_browser(launch, visit):
    study = launch(exclude_other_browser=True)
    old = visit(study, "ann").begin().search("jaguar")
    assert old.get(old.link).shown
    guess = visit(study, query="PROLIFIC_PID=ann&SESSION_ID=wrong")
    assert "another browser" in guess.post(guess.link, {"move": ""}).text
    assert guess.response.status_code == 400
    new = visit(study, "ann")
    assert old.judge({old.shown[0]: 1}).status_code == 204  # opening the link closes nothing yet
    assert new.submit(move="").shown == old.shown
    assert old.judge({old.shown[1]: 1}).status_code == 404
    search_page = old.url
    assert "You moved" in old.submit("#finish").text
    assert "You moved" in old.get(search_page).text
    assert "C0MPLETE" in new.finish().text
    assert new.row.excluded == "other browser"


def test_personal_links_and_a_shared_computer(launch, visit):
    study = launch(personal_links=True)
    assert "personal link" in visit(study, "ann").text
    first, second = (arrivals.personal_link(study, who).partition("?")[2] for who in ("P1", "P2"))
    assert visit(study, query=first.replace("P1", "P3")).response.status_code == 400
    one = visit(study, query=first).begin()
    two = visit(study, query=second, client=one.client).submit()
    assert two.client.get(one.url).status_code == 404
    assert sorted(Identity.objects.values_list("person", flat=True)) == ["P1", "P2"]


def test_places_are_refilled_and_nobody_is_turned_away(launch, visit):
    study = launch(participants=4)
    people = [visit(study, f"p{n}").submit() for n in range(4)]
    assert [each.row.sequence for each in people] == [1, 2, 3, 4]
    Participant.objects.filter(sequence=3).update(held_until=AGO)
    assert visit(study, "for-the-dropout").submit().row.sequence == 3
    privacy.set_excluded(people[1].finish().row, "careless")
    assert "C0MPLETE" in people[1].get(people[1].link).text
    assert visit(study, "for-the-excluded").submit().row.sequence == 2
    assert visit(study, "one-more").submit().row.sequence == 1
    assert "C0MPLETE" in people[2].finish().text
    assert [each.row.late for each in people] == [False, False, True, False]


def test_the_clock_is_the_servers_and_a_stale_tab_writes_nothing(launch, visit):
    ann = visit(launch(), "ann").begin().search("jaguar")
    stale, first = visit(ann.study, client=ann.client), ann.url
    SearchSession.objects.update(deadline=timezone.now() + timedelta(seconds=100))
    assert 90 < float(ann.get(first).page.css_first("#clock").attributes["data-seconds"]) <= 100
    SearchSession.objects.update(created=AGO - timedelta(minutes=5), deadline=AGO)
    assert "time for this task is up" in ann.get(first).text
    ann.submit().submit()
    assert stale.judge({stale.shown[0]: 1}).status_code == 409
    assert stale.submit("#finish").url == ann.url
    assert [task.seconds for task in ann.row.tasks.order_by("position")] == [300, None]
    assert not Judgment.objects.exists()


def test_a_judgment_made_in_time_counts_though_the_connection_returns_late(launch, visit):
    ann = visit(launch(), "ann").begin().search("jaguar")
    (early, late), now = ann.shown[:2], timezone.now()
    SearchSession.objects.update(created=AGO, deadline=now - timedelta(minutes=1))
    marks = [{"kind": "judge", "subject": id, "mark": 1} for id in (early, late)]
    assert ann.report(marks[0] | {"age": 90}, marks[1]).status_code == 204
    ann.get(ann.url).submit()
    assert ann.row.tasks.get().relevant == [early]


def test_pages_and_addresses_are_the_same_in_both_conditions(launch, visit):
    study, seen = launch(), []
    for person in ("ann", "bob"):
        who = visit(study, person).begin().search("jaguar")
        first = who.shown
        who.judge({first[0]: 1, first[1]: 0})
        who.search("jaguar")
        assert not re.search("control|feedback|rocchio|bm25", who.html + who.url, re.I)
        results = who.page.css(".result")
        shapes = {tuple(x.attributes.get("class") for x in row.css("[class]")) for row in results}
        who.page.css_first(".results").decompose()
        who.page.css_first(".pager").decompose()  # a refined query may match more documents
        rest = re.sub(r'value="\w{64}"|[\d.]+', "", who.page.html)
        seen.append(
            (
                who.row.tasks.get().condition,
                first,
                [r.attributes["data-document"] for r in results],
                shapes,
                rest,
            )
        )
    control, feedback = seen
    assert (control[0], feedback[0]) == ("control", "feedback")
    assert control[2][:8] == control[1][2:] != feedback[2][:8]
    assert control[3:] == feedback[3:]


def test_a_participant_reaches_nothing_of_anothers_or_of_a_researchers(launch, visit):
    study = launch()
    ann, bob = (visit(study, name).begin().search("jaguar") for name in ("ann", "bob"))
    session = ann.url.partition("/rounds")[0]
    for url in (session, ann.url, f"{ann.url}/document?id={ann.shown[0]}", f"{session}/qrels"):
        assert bob.client.get(url).status_code == 404
    assert bob.client.post(f"{session}/record", [], "application/json").status_code == 404
    bob.client.post(*ann.form("#finish"))
    assert ann.row.step == bob.row.step == 2
    assert bob.client.get(f"{study.link}?test=1").status_code == 404
    for url in ("/", "/studies", "/sessions", study.get_absolute_url(), ann.row.get_absolute_url()):
        assert bob.client.get(url).url.startswith("/sign-in")


def test_test_mode_runs_any_sequence_of_a_draft_and_takes_no_place(draft, visit, web):
    study = draft(questions=[])
    assert "not taking" in visit(study).text
    link = web.post(f"/studies/{study.pk}/test", {"sequence": 6}).url
    tester = visit(study, query=link.partition("?")[2], client=web).submit().finish()
    assert (tester.row.mode, tester.row.sequence) == ("test", 6)
    assert set(places.by_sequence(study, Mode.REAL)) == {(0, 0, 0)}
    assert "No results yet" in tester.get(f"/studies/{study.pk}/results").text


def test_pausing_stops_newcomers_and_closing_stops_everyone(launch, visit):
    study = launch()
    done, busy = visit(study, "done").finish(), visit(study, "busy").begin().search("jaguar")
    reading = visit(study, "reading")
    lifecycle.pause(study)
    assert "not taking" in reading.submit().text
    assert busy.judge({busy.shown[0]: 1}).status_code == 204
    lifecycle.close(study)
    assert busy.judge({busy.shown[1]: 1}).status_code == 409
    assert "has closed" in busy.submit("#finish").text
    assert "C0MPLETE" in done.get(done.link).text


def test_withdrawing_leaves_only_a_count(launch, visit):
    study = launch(questions=[AGE])
    before = rows()
    ann = visit(study, "ann").submit().submit(answer_age=30).submit().submit().search("jaguar")
    ann.judge({ann.shown[0]: 1})
    code = ann.finish().page.css_first(".footer code").text()
    assert code in ann.get(f"{study.link}/withdraw").html
    elsewhere = visit(study).get(f"{study.link}/withdraw")
    assert code not in elsewhere.html
    assert "Nobody" in elsewhere.submit(code="WRONG").text
    assert "erased" in elsewhere.submit(code=f" {code.lower()} ").text
    assert rows() == before + 1  # the browser's session, which holds two keys that lead nowhere
    assert Study.objects.get().withdrawn == 1
    assert visit(study, "bob").submit().row.number == 2


@pytest.mark.parametrize("language", [code for code, _ in settings.LANGUAGES[1:]])
def test_pages_come_in_the_studys_language(launch, visit, language):
    ann = visit(launch(language=language, minutes_per_task=1.5), "ann")
    for english in ("I agree", "Refine brings", "The clock starts", "Finish"):
        assert f'<html lang="{language}">' in ann.html
        assert english not in ann.text
        clock = ann.page.css_first("#clock")
        ann.submit()
    assert 80 < float(clock.attributes["data-seconds"]) <= 90


@pytest.mark.parametrize("action", ["pause", "close"])
def test_a_draft_cannot_be_paused_or_closed(draft, cli, action):
    with pytest.raises(CommandError, match="not been launched"):
        cli("study", action, draft().name)
