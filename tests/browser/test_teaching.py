import re

from playwright.sync_api import expect

from search.teaching.models import ClassLink

expect.set_options(timeout=30_000)
COURSES = """d1: recuperação de informação.
d2: sistemas de informação.
d3: PUC-Minas.
d4: PUC-Minas cursos sistemas de informação.
d5: PUC-Minas sistemas de computação.
d6: PUC-Minas cursos jogos digitais."""
ELECTION = """Eleição. Eleitor.
domicílio eleitoral.
Zona eleitoral. VOTO.
Título de eleitor.
Domicílio eleitoral. Zona eleitoral.
Domicílio eleitoral. ELEIÇÃO.
direito de votar. Domicílio eleitoral."""


def reads(page, selector, *lines):
    """The elements show these lines, however they are spaced."""
    patterns = [
        re.compile(r"^\s*" + r"\s*".join(map(re.escape, x.split())) + r"\s*$") for x in lines
    ]
    expect(page.locator(selector)).to_have_text(patterns)


def ranks(page, card, ranking):
    reads(page, f"{card} > details > summary > :is(.word, b)", *ranking.split())


def test_the_four_course_exercises_on_the_blackboard(tab, owner):
    page = tab(owner)
    page.goto("/blackboard")
    documents, query = (
        page.get_by_label("Documents, one to a line"),
        page.get_by_label("Query", exact=True),
    )
    page.get_by_label("Stop list", exact=True).fill("de, e")

    documents.fill(
        "Sistemas. Sistemas, sistemas.\ninformação\nsistemas de informação.\n"
        "informação. Sistemas e INFORMAÇÃO."
    )
    query.fill("sistemas. Sistemas de informação.")
    ranks(page, "#first-vsm", "d3 0.949 d1 0.894 d4 0.8 d2 0.447")
    reads(
        page,
        "#matrix tbody tr",
        "informação 0 0.125 0.125 0.125 0.0625",
        "sistemas 0.125 0 0.125 0.0625 0.125",
    )

    page.get_by_role("radio", name="Weights", exact=True).check()
    page.get_by_label("The inverted file's weights").fill(
        "título d1 0,125, d2 0,125, d3 0,0625; eleitor d1 0.0625, d3 0.125, d4 0.125"
    )
    query.fill("título eleitor")
    ranks(page, "#first-vsm", "d1 0.949 d3 0.949 d2 0.707 d4 0.707")
    reads(
        page,
        "#inverted tbody tr",
        "eleitor 3 d1 0.0625 d3 0.125 d4 0.125",
        "título 3 d1 0.125 d2 0.125 d3 0.0625",
    )

    page.get_by_role("radio", name="Documents").check()
    documents.fill(COURSES)
    query.fill("Sistemas de informação.")
    page.locator("[name=top][value='4']").check()
    ranks(page, "#first-bim", "d1 0 d2 0 d4 0 d5 0")
    reads(
        page,
        "#iteration-1 tbody tr",
        "sistemas 6 3 4 3 0.7 0.167 1.067",
        "informação 6 3 4 3 0.7 0.167 1.067",
    )
    reads(page, "#iteration-2 .order", "d2 2.134 d4 2.134 d1 1.067 d5 1.067")

    documents.fill(ELECTION)
    query.fill("domicílio eleitoral")
    page.locator("[name=top][value='5']").check()
    ranks(page, "#first-bim", "d3 −0.398 d2 −0.523 d5 −0.523 d6 −0.523 d7 −0.523")
    reads(page, "#iteration-2 .order", "d2 2.916 d5 2.916 d6 2.916 d7 2.916 d3 1.740")
    page.locator("[name=top][value='3']").check()
    reads(page, "#iteration-2 .order", "d2 2.058 d5 2.058 d6 2.058 d7 2.058 d3 0.845")

    # The first board's judgments went with its documents. Naming V moves the query on the plane.
    expect(page.locator("#fed-bim, .arrow.moved")).to_have_count(0)
    page.get_by_role("group", name="d3").get_by_label("Relevant", exact=True).check()
    ranks(page, "#fed-bim", "d3 0.222 d2 −0.511 d5 −0.511 d6 −0.511 d7 −0.511")
    moved = page.locator(".arrow.moved path").get_attribute("d")
    page.get_by_role("group", name="d2").get_by_label("Not relevant").check()
    expect(page.locator(".arrow.moved path")).not_to_have_attribute("d", moved)

    guest = tab()
    guest.goto(page.get_by_label("A link to this blackboard").input_value())
    guest.get_by_label("Language", exact=True).select_option("ru")
    ranks(guest, "#fed-bim", "d3 0,222 d2 −0,511 d5 −0,511 d6 −0,511 d7 −0,511")
    guest.emulate_media(media="print")
    expect(guest.locator(".controls")).to_be_hidden()
    expect(guest.locator(".variant")).to_contain_text("de e")


def test_a_large_board_works_a_score_out_when_it_is_opened(tab, owner):
    page = tab(owner)
    page.goto("/blackboard")
    words = " ".join(f"w{number}" for number in range(60))
    page.get_by_label("Documents, one to a line").fill(f"Doc 1: bank {words}\nDoc 2: loan")
    reads(page, "#first-vsm > details > summary > b", "0.128")  # 1 / √61
    expect(page.locator(".ranked .arithmetic")).to_have_count(0)
    page.locator("#first-vsm summary").click()
    expect(page.locator("#first-vsm .arithmetic")).to_contain_text("inner product")
    page.get_by_label("Query", exact=True).fill("bank w1")
    expect(page.locator("#first-vsm .arithmetic summary .word")).to_have_text(["bank", "w1"])
    expect(page.locator("#first-vsm .arithmetic")).to_be_visible()

    # On paper, G's 62 columns are all there, and none runs off the page.
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#g thead th:visible")).to_have_count(62)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_student_asks_why_and_adds_a_related_term(tab, demo):
    page = tab()
    page.goto(f"/class/{ClassLink.objects.create(collection=demo, name='Tuesday').token}")
    page.get_by_label("Query", exact=True).fill("river bank")
    page.keyboard.press("Enter")
    expect(page.locator(".result.current")).to_be_visible()
    page.keyboard.type("10f")
    page.wait_for_url("**/rounds/2")

    first = page.locator(".result").first
    first.get_by_text("Why this score").click()
    expect(first.locator(".root .value")).to_have_text(first.locator(".score").inner_text())
    expect(first.locator(".moved-by")).to_contain_text("rank 1 in round 2")
    related = page.locator(".related")
    related.evaluate("details => details.open = true")
    related.scroll_into_view_if_needed()
    word = related.locator(".chip").first.inner_text()
    related.locator(".chip").first.click()
    page.get_by_role("button", name="Refine").click()
    page.wait_for_url("**/rounds/3")
    expect(page.locator(".terms span").get_by_text(word, exact=True)).to_have_count(1)
    page.get_by_role("link", name="Rank flow").click()
    expect(page.locator(".linked section")).to_have_count(3)
