"""Taking part in a study, in a real browser."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from experiments.studies import design_file, lifecycle
from experiments.studies.models import Assessment, Participant, Task
from search.models import Event

expect.set_options(timeout=30_000)

CONDITIONS = [{"name": name, "feedback": name} for name in ("none", "rocchio")]
SEARCHING = {"minutes_per_task": 5, "conditions": CONDITIONS}


@pytest.fixture
def launch(owner, demo):
    def launched(**keys):
        data = {"name": "study", "collection": "demo", "consent": "May we?", "topics": ["2", "3"]}
        name, _, design = design_file.parse(data | keys)
        return lifecycle.launch(lifecycle.create(owner, name, demo, design))

    return launched


@pytest.fixture
def platform():
    """A second origin, which stands for the crowd platform."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def search(page, query):
    page.get_by_label("Query", exact=True).fill(query)
    page.keyboard.press("Enter")
    expect(page.locator(".result.current")).to_be_visible()


def test_two_participants_at_once_from_the_link_to_the_platform(tab, launch, platform):
    ending = {"code": "DONE", "redirect": f"{platform}/complete?cc={{code}}"}
    ease = {"key": "ease", "text": "It was easy."}
    study = launch(**SEARCHING, questions=[ease], endings={"completed": ending})
    ann, bob = people = [tab(), tab()]
    for name, page in zip(("ann", "bob"), people, strict=True):
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{study.link}?PROLIFIC_PID={name}&STUDY_ID=s&SESSION_ID={name}-1")
    for button in ("I agree to take part", "Continue", "Start"):
        for page in people:
            press(page, button)
    for page in people:
        search(page, "jaguar")
        page.keyboard.type("10f")
        expect(page).to_have_url(re.compile("/rounds/2$"))

    ann.reload()
    expect(ann.locator(".judged li")).to_have_count(2)
    expect(ann.get_by_role("timer")).to_have_text(re.compile(r"^4:\d\d$"))
    second_tab = bob.context.new_page()
    second_tab.goto(bob.url)
    ann.keyboard.type("o")
    expect(ann.locator(".result .prose")).to_be_visible()
    for page in people:
        press(page, "Finish")
        expect(page.locator("h1")).to_have_text("About this task")
    ann.go_back()
    expect(ann.locator("h1")).to_have_text("About this task")
    for page in people:
        page.get_by_label("Strongly agree").check()
        press(page, "Continue")
        press(page, "Start")
        expect(page.get_by_role("timer")).to_be_visible()
    second_tab.locator(".result").first.get_by_role("button", name="Not relevant").click()
    expect(second_tab.locator("h1")).to_have_text("Task 2 of 2")

    for page in people:
        search(page, "mercury")
        page.keyboard.type("1")
        press(page, "Finish")
        page.get_by_label("Strongly disagree").check()
        press(page, "Continue")
    for page in people:
        expect(page).to_have_url(f"{platform}/complete?cc=DONE")
    assert sorted(Participant.objects.values_list("sequence", "status", "other_browser")) == [
        (sequence, "completed", False) for sequence in (1, 2)
    ]
    assert sorted(Task.objects.values_list("position", "judged")) == [(1, 2)] * 2 + [(2, 1)] * 2
    assert Event.objects.filter(kind="open").count() == 1


def in_a_timed_task(page, study):
    """With results on show, and a clock that the test can wind on."""
    page.clock.install()
    page.goto(study.link)
    for button in ("I agree to take part", "Continue", "Start"):
        press(page, button)
    search(page, "jaguar")
    return page


def test_the_page_moves_on_when_time_is_up_and_keeps_what_was_judged(tab, launch):
    page = in_a_timed_task(tab(), launch(**SEARCHING))
    page.keyboard.type("1")
    expect(page.get_by_text("✓ Saved").first).to_be_visible()
    session = Task.objects.get().session
    session.deadline = session.created
    session.save()
    page.clock.fast_forward("05:01")
    expect(page.get_by_text("The time for this task is up.")).to_be_visible()
    press(page, "Continue")
    expect(page.locator("h1")).to_have_text("Task 2 of 2")
    assert Task.objects.get().judged == 1


def test_time_that_runs_out_offline_ends_the_judging_and_says_what_is_wrong(tab, launch):
    page = in_a_timed_task(tab(), launch(**SEARCHING))
    page.context.set_offline(True)
    page.keyboard.type("1")
    page.clock.fast_forward("05:01")
    expect(page.locator("#clock")).to_have_text("0:00")
    page.keyboard.type("11")
    assert page.locator("[data-unsaved]").count() == 1
    page.clock.fast_forward("00:05")
    expect(page.get_by_text("Check your connection")).to_be_visible()


def test_finishing_waits_for_judgments_that_a_lost_connection_held_back(tab, launch):
    page = tab()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(launch(**SEARCHING).link)
    for button in ("I agree to take part", "Continue", "Start"):
        press(page, button)
    search(page, "jaguar")
    page.context.set_offline(True)
    page.keyboard.type("10")
    press(page, "Finish")
    expect(page.locator("[data-unsaved]")).to_have_count(2)
    page.context.set_offline(False)
    expect(page.locator("h1")).to_have_text("Task 2 of 2")
    assert Task.objects.get().judged == 2


def test_an_assessor_grades_by_keys_and_corrects_the_last_document(tab, launch):
    page = tab()
    page.goto(launch(kind="assessment", pool_systems=["bm25 none"], pool_depth=1).link)
    for button in ("I agree to take part", "Continue"):
        press(page, button)

    def grade(heading, key):
        expect(page.locator("h1")).to_have_text(heading)
        page.wait_for_load_state()
        page.keyboard.press(key)

    grade("0 of 2 judged", "1")
    grade("1 of 2 judged", "1")
    page.get_by_role("link", name="The document before").click()
    grade("2 of 2 judged", "0")
    press(page, "Continue")
    expect(page.locator("h1")).to_have_text("Thank you")
    assert list(Assessment.objects.order_by("pk").values_list("grade", flat=True)) == [1, 0]
