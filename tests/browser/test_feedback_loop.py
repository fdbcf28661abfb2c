import re
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from search.accounts.services import sign_in_path
from search.engine import MODELS
from search.models import Event, Judgment, Round

DEMO = files("search") / "demo"
expect.set_options(timeout=30_000)


def shown(page):
    return page.locator(".result").evaluate_all("rows => rows.map(row => row.dataset.document)")


def search(page, collection, query):
    page.goto(f"/collections/{collection.pk}/search")
    page.get_by_label("Query", exact=True).fill(query)
    page.keyboard.press("Enter")
    expect(page.locator(".result.current")).to_be_visible()


def test_from_the_sign_in_link_to_a_refined_ranking_under_each_model(tab, owner):
    page = tab()
    page.goto(sign_in_path(owner))
    for field in page.locator("[type=password]").all():
        field.fill("a long enough phrase")
    page.get_by_role("button", name="Save password").click()
    page.get_by_role("link", name="Upload a collection").click()
    page.get_by_label("Name", exact=True).fill("uploaded")
    page.set_input_files("[name=documents]", str(DEMO / "corpus.jsonl"))
    page.set_input_files("[name=topics]", str(DEMO / "queries.jsonl"))
    page.set_input_files("[name=qrels]", str(DEMO / "qrels" / "test.tsv"))
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".figures")).to_contain_text(re.compile(r"200\s*Terms\s*\d"))

    for model, declared in MODELS.items():
        page.get_by_role("link", name=re.compile("^(New search|Search)$")).click()
        page.get_by_label("Or pick a topic").select_option("1")
        page.get_by_label("Model", exact=True).select_option(model)
        expect(page.get_by_label("Feedback method")).to_have_value(declared.default_feedback)
        page.get_by_role("button", name="Search").click()
        expect(page.locator(".result.current")).to_be_visible()
        first = shown(page)
        page.keyboard.type("10")
        page.locator(".result").nth(2).get_by_role("button", name="Unsure").click()
        page.get_by_role("button", name="Refine").dblclick()
        expect(page).to_have_url(re.compile("/rounds/2$"))
        expect(page.locator(".judged li")).to_have_count(3)
        assert not set(first[:3]) & set(shown(page))
        latest = Round.objects.latest("pk")
        assert (latest.number, latest.system["model"]) == (2, model)
        assert sorted(latest.judgments) == sorted(
            [id, grade, 1] for id, grade in zip(first, [1, 0, None], strict=False)
        )


def test_undo_reading_editing_paging_and_going_back(tab, owner, demo):
    page = tab(owner)
    search(page, demo, "bank")
    first, top = shown(page), page.locator(".result").first
    page.keyboard.type("o")
    expect(top.locator(".prose mark").first).to_be_visible()
    page.keyboard.type("11z")
    expect(page.locator('.result[data-mark="1"]')).to_have_count(1)
    expect(top.get_by_text("✓ Saved")).to_be_visible()

    page.keyboard.type("f")
    expect(page.locator(".moved").first).to_be_visible()
    struck = page.locator(".terms .learnt").first
    word = struck.locator("span").inner_text()
    struck.click()
    page.get_by_label("Another word").fill("Jaguars")
    page.get_by_role("button", name="Refine").click()
    expect(page).to_have_url(re.compile("/rounds/3$"))
    words = [word for _, word, _ in Round.objects.latest("pk").terms]
    assert word not in words
    assert "jaguar" in words

    page.get_by_role("link", name="Next").click()
    expect(page.locator(".rank").first).to_have_text("11")
    for number in "321":
        with page.expect_event("load"):
            page.evaluate("history.back()")
        expect(page.locator(".rounds [aria-current]")).to_have_text(number)
        expect(page.locator(".rank").first).to_have_text("1")
    expect(top).to_have_attribute("data-document", first[0])
    expect(top).to_have_attribute("data-mark", "1")
    assert Round.objects.count() == 3
    assert Event.objects.filter(kind="open", subject=first[0]).exists()


@pytest.mark.parametrize("reload", [False, True])
def test_a_judgment_is_unsaved_until_the_connection_is_back(tab, owner, demo, reload):
    page = tab(owner)
    # Not page.route, which misses the request that a page sends as it unloads.
    page.add_init_script(
        "const real = fetch;"
        "window.fetch = (...request) => localStorage.down ? Promise.reject() : real(...request)"
    )
    search(page, demo, "crane")
    page.evaluate("localStorage.down = 'yes'")
    page.keyboard.type("1")
    if reload:
        page.reload()
    top = page.locator(".result").first
    expect(top.get_by_text("Not saved yet")).to_be_visible()
    page.get_by_role("button", name="Refine").click()
    assert not Judgment.objects.exists()
    page.evaluate("localStorage.clear()")
    expect(page).to_have_url(re.compile("/rounds/2$"))
    assert Judgment.objects.count() == len(Round.objects.latest("pk").judgments) == 1


def test_judging_moves_no_button(tab, owner, demo):
    page = tab(owner)
    search(page, demo, "bank")

    def places():
        return page.locator(".result button").evaluate_all(
            "all => all.map(b => [b.offsetLeft, b.offsetWidth, b.closest('li').offsetTop])"
        )

    for done, width in enumerate((1280, 390), 1):
        page.set_viewport_size({"width": width, "height": 800})
        before = places()
        page.keyboard.type("1")
        expect(page.locator(".saved:visible")).to_have_count(done)
        assert places() == before
