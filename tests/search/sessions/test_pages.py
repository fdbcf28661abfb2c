import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from search.engine import Analyzer
from search.models import Judgment, Round, SearchSession
from search.sessions import snippets
from search.sessions.policy import Policy


def start(web, collection, query, **fields):
    response = web.post(
        f"/collections/{collection.pk}/search", {"query": query, **fields}, follow=True
    )
    return response, SearchSession.objects.order_by("pk").last()


def judge(web, session, marks, key="k"):
    actions = [
        {"key": f"{key}{id}", "round": 1, "kind": "judge", "subject": id, "mark": mark}
        for id, mark in marks.items()
    ]
    return web.post(f"/sessions/{session.pk}/record", actions, content_type="application/json")


def refine(web, session, query, **fields):
    return web.post(session.get_absolute_url(), {"query": query, **fields}, follow=True)


def listed(response):
    return [row.id for row in response.context["results"]]


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ("", "Type some words"),
        ("of the", "too common"),
        ("zzyzx", "no document has them: zzyzx"),
        ("river's {bank} \"% \0", "Read it all"),
    ],
)
def test_odd_queries_get_results_or_a_reason(web, demo, query, says):
    assert says in start(web, demo, query)[0].text


def test_what_is_refused_starts_no_session(web, demo):
    response, session = start(web, demo, "bank", model="bm25", feedback="rm3", **{"set-b": "7"})
    assert "b must be a number from 0 to 1" in response.text
    assert session is None


def test_a_judgment_that_was_held_up_keeps_its_time(web, demo):
    _, session = start(web, demo, "bank")
    SearchSession.objects.update(created=timezone.now() - timedelta(minutes=5))
    action = {"key": "k", "round": 1, "kind": "judge", "subject": "d001", "mark": 1, "age": 60}
    web.post(f"/sessions/{session.pk}/record", [action], content_type="application/json")
    assert 60 <= (timezone.now() - Judgment.objects.get().created).total_seconds() < 300


def test_terms_are_suggested_when_feedback_has_used_every_relevant_one(web, demo):
    first, session = start(web, demo, "crane")
    judge(web, session, {listed(first)[0]: 1})
    assert refine(web, session, "crane").context["suggested"]


def test_a_snippet_does_not_repeat_the_title():
    assert snippets.body("Flow past a plate .", "Flow past a plate . We show") == "We show"
    assert snippets.body("Paris", "Paris is a city") == "Paris is a city"


def test_text_is_never_markup(web, load):
    evil = '<img src=x onerror="x"> bank'
    response, session = start(web, load({'"><b>': evil, "b": "other"}), evil)
    read = web.get(f"/sessions/{session.pk}/rounds/1/document", {"id": '"><b>'})
    for text in (response.text, read.text, web.get("/sessions").text):
        assert "&lt;" in text
        assert "<img src=x" not in text
        assert "<b>" not in text


def test_repeats_are_stored_once(web, demo):
    response, session = start(web, demo, "bank", key="once")
    assert start(web, demo, "bank", key="once")[1] == session
    for _ in range(2):
        assert judge(web, session, {listed(response)[0]: 1}).status_code == 204
        refine(web, session, "bank")
    assert (Judgment.objects.count(), Round.objects.count()) == (1, 2)


def test_judgments_carry_over_and_download_without_the_unsure(web, demo):
    response, session = start(web, demo, "", topic="2")
    a, b, c, d = listed(response)[:4]
    judge(web, session, {a: 1, b: 0, c: "unsure", d: 1})
    judge(web, session, {d: "cleared"}, key="later")
    again = listed(refine(web, session, "jaguar cat"))
    assert not {a, b, c} & set(again)
    assert web.get(f"/sessions/{session.pk}/qrels").text == f"2 0 {a} 1\n2 0 {b} 0\n"


def test_without_feedback_refining_shows_the_next_results(web, demo):
    first, session = start(web, demo, "river", model="vsm", feedback="none")
    second = web.get(f"/sessions/{session.pk}/rounds/1/page/2")
    judge(web, session, dict.fromkeys(listed(first)[:3], 1))
    refined = refine(web, session, "river")
    assert listed(refined) == (listed(first) + listed(second))[3:13]
    assert not any(row.movement for row in refined.context["results"])


@pytest.mark.parametrize("marks", [{"nowhere": 1}, {"d001": 2}, {"d001": None}, {"d001": "x"}])
def test_a_bad_judgment_is_refused(web, demo, marks):
    assert judge(web, start(web, demo, "bank")[1], marks).status_code == 400
    assert not Judgment.objects.exists()


def test_a_policy_hides_and_fixes_what_it_does_not_allow(web, demo):
    _, session = start(web, demo, "bank")
    SearchSession.objects.update(rules=Policy(controls=()).as_dict())
    judge(web, session, {"d001": 1})
    response = refine(web, session, "jaguar", model="vsm", word="crane")
    latest = Round.objects.last()
    assert (latest.query, latest.system["model"], latest.edits) == ("bank", "bm25", [[], []])
    assert not re.search('bm25|blend|Refined query|class="score|moved', response.text)


def test_nothing_is_written_after_the_deadline(web, demo):
    _, session = start(web, demo, "bank")
    SearchSession.objects.update(deadline=timezone.now() - timedelta(minutes=1))
    assert judge(web, session, {"d001": 1}).status_code == 409
    assert refine(web, session, "jaguar").status_code == 400


def test_a_search_waits_for_its_own_system(web, demo, run_jobs):
    fields = {"model": "gvsm", "feedback": "ide", "set-tf": "raw"}
    response, session = start(web, demo, "bank", **fields)
    assert (response.status_code, session) == (202, None)
    run_jobs()
    assert start(web, demo, "bank", **fields)[1].system["tf"] == "raw"


def test_sharing_gives_the_collection_but_no_sessions(web, demo, outsider, client_of):
    other, (_, mine) = client_of(outsider), start(web, demo, "bank")
    assert other.get(demo.get_absolute_url()).status_code == 404
    web.post(f"/collections/{demo.pk}/share", {"add": "outsider"})
    _, theirs = start(other, demo, "crane")
    assert other.get(mine.get_absolute_url()).status_code == 404
    assert web.get(theirs.get_absolute_url()).status_code == 404
    web.post(f"/collections/{demo.pk}/share", {"remove": "outsider"})
    assert other.get(theirs.get_absolute_url()).status_code == 404


def test_queries_do_not_grow_with_rounds_or_judgments(web, demo):
    response, session = start(web, demo, "river water")
    counts = []
    for size in (1, 3, 9):
        with CaptureQueriesContext(connection) as queries:
            judge(web, session, dict.fromkeys(listed(response)[:size], 1))
            response = refine(web, session, "river water")
        counts.append(len(queries))
    assert len(set(counts)) == 1


def test_a_snippet_finds_the_passage_with_most_terms():
    text = "bank " + "filler " * 200 + "the river & its banks " + "filler " * 200
    passage = snippets.snippet(text, Analyzer(), {"river": 1, "bank": 1})
    assert "<mark>river</mark> &amp; its <mark>banks</mark>" in passage
    assert passage.startswith("… filler")
    assert passage.endswith("filler …")
