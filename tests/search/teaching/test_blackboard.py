import json
from importlib.resources import files

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from search.engine import Analyzer
from search.errors import Refusal
from search.teaching.blackboard import reading
from search.teaching.blackboard.board import Board
from search.teaching.blackboard.presets import presets
from search.teaching.blackboard.solution import solve
from search.teaching.formulas import number

CASES = json.loads(files("search.engine").joinpath("textbook.json").read_text("utf-8"))["cases"]
WEIGHTS = {"título": {"d1": 0.125, "d10": 1.0}, "eleitor": {"d2": 0.0625}}


@pytest.fixture
def solved(web):
    def solved(preset=None, **fields):
        sent = (presets()[preset][1] if preset else {"lowercase": "on"}) | fields
        return web.post("/blackboard", sent, headers={"HX-Request": "true"})

    return solved


def share_link(page):
    return LexborHTMLParser(page.text).css_first("#share").attributes["value"]


@pytest.mark.parametrize("place", range(len(CASES)), ids=[case["name"] for case in CASES])
def test_each_preset_shows_its_expected_ranking(web, read, place):
    case, page = CASES[place], web.post("/blackboard", {"preset": place + 1}, follow=True)
    stage = "fed" if "relevant" in case else "first"
    shown = read(page, f"#{stage}-{case['model']} > details > summary > :is(.word, b)")
    if "pseudo" in case:
        shown = read(page, "#refinement .order")[-1].split()
    assert shown == [
        text for id, score in case["expected"]["ranking"] for text in (id, number(score))
    ]


def test_minterms_factors_vectors_and_g(solved, read):
    page = solved("9")
    assert read(page, "#minterms thead")[0] == "m1 (d1, d2) m2 (d3) m3 (d4) m4 (d5, d7) m5 (d6)"
    assert [row for row in read(page, "#minterms tbody tr") if row.startswith("bank")] == [
        "bank 1 1 0 0 0",
        "bank 0.552 0.368 0 0 0 0.663",
        "bank 0.832 0.555 0 0 0",
        "bank 1 0 0.392 0 0.553",
    ]


def test_rocchios_parts_what_was_clipped_and_the_angles(solved, read):
    page = solved("12", x="bank", y="river")
    assert read(page, "#parts tbody tr")[::2] == [
        "bank 1 0.226 −0.115 1.111 1.111",
        "loan 0 0 −0.0621 −0.0621 clipped 0",
    ]
    assert read(page, "#angles tbody tr")[-1] == "q′ 1.111 0.436 21.417 0"  # atan(0.436 / 1.111)


def test_each_analysis_step_can_be_switched(solved, read):
    def terms(**steps):
        page = solved(documents="The ＣＡＦÉＳ", stopwords="the", **{"lowercase": ""} | steps)
        return read(page, "#inverted tbody th")

    assert terms() == ["The", "ＣＡＦÉＳ"]
    assert terms(normalize="on", stop="on") == ["CAFÉS"]
    assert terms(normalize="on", lowercase="on", stemming="on") == ["café", "the"]
    assert terms(normalize="on", lowercase="on", fold_accents="on") == ["cafes", "the"]


@pytest.mark.parametrize(
    "text",
    [
        "título d1 0.125, d10 1; eleitor d2 0.0625",
        "Título: D1 0,125; d10 1,0\r\n\r\neleitor: d2 0,0625\r\n",
        "título -> (d1,0,125) (d10,1)\neleitor → (d2, .0625)",
        "ti\u0301tulo\td1=1.25e-1\td10=1\neleitor\td1=0\td2=0,0625",
        "d1: título 0,125\nd2: eleitor 0,0625\nd10: título 1",
        "\td1\td2\td10\r\ntítulo\t0,125\t\t1\r\neleitor\t\t0,0625",
        "        d1    d2     d10\ntítulo  0.125 0      1\neleitor -     0.0625 0",
        'term,d1,d2,d10,\n"título","0,125",0,1,\n"eleitor",0,0.0625,0,',
        "term;d1;d2;d10\ntítulo;0,125;0;1;\neleitor;0;0,0625;0;",
        "| doc | título | eleitor |\n|---|---|---|\n|d1|0.125|0|\n|d2|0|.0625|\n|d10|1|0|",
    ],
)
def test_weights_are_read_as_people_type_them(text):
    ids, weights = reading.inverted_file(text, Analyzer(fold_accents=False))
    assert [id.lower() for id in ids] == ["d1", "d2", "d10"]
    assert {
        term: {id.lower(): w for id, w in row.items()} for term, row in weights.items()
    } == WEIGHTS


@pytest.mark.parametrize(
    ("text", "documents"),
    [
        ("a b\n\nc", {"d1": "a b", "d2": "c"}),
        ("d1: a\nb\nDoc 2 = c\n3. d\nd4 - e", {"d1": "a b", "Doc 2": "c", "3": "d", "d4": "e"}),
        ("one\ta\ntwo:", {"one": "a", "two": ""}),
        ("d1 a b\nD2  c", {"d1": "a b", "D2": "c"}),
        ("• d1: a\n• d2: b", {"d1": "a", "d2": "b"}),
        ("Note: a\n3.5 million", {"d1": "Note: a", "d2": "3.5 million"}),
    ],
)
def test_documents_are_read_as_people_paste_them(text, documents):
    assert reading.documents(text) == documents


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"documents": "d1: a\nd1: b"}, "Two documents are called “d1”"),
        ({"documents": "a\n" * 21}, "Too many documents"),
        ({"documents": " ".join(f"w{n}" for n in range(151))}, "Too many terms"),
        ({"documents": "a " * 100_000}, "Too many characters"),
        ({"documents": "a", "alpha": "x"}, "alpha must be a number"),
        ({"documents": "a", "language": "xx"}, "Unknown language"),
        ({"mode": "weights", "weights": "a d1 -1"}, "not “-1”"),
        ({"mode": "weights", "weights": "a 1 0.5"}, "“0.5” is out of place"),
        ({"mode": "weights", "weights": "a d1 1 d2"}, "“d2” is out of place"),
        ({"mode": "weights", "weights": "d1 d2\na 1 2\nb 3"}, "“b” is out of place"),
        ({"mode": "weights", "weights": "d1 d2\na 1\nb 3"}, "“a” is out of place"),
        ({"mode": "weights", "weights": "term,d1,d2\na,0,5,1"}, "“a” is out of place"),
        ({"mode": "weights", "weights": "a d1 1 d1 2"}, "two weights"),
        ({"mode": "weights", "weights": "a d1 1", "query": "a 1 b"}, "“b” has no weight"),
    ],
)
def test_a_mistake_is_named_and_the_judgments_are_kept(solved, read, fields, cause):
    page = solved(**fields, **{"judge:d1": "1"})
    assert page.status_code == 400
    assert cause in read(page, ".notice.error")[0]
    assert 'name="judge:d1" value="1"' in page.text


def test_a_long_stop_list_shows_first_the_words_that_were_dropped(solved, read):
    page = solved("12", documents="Under the river", stopwords="a b c d e f g h i j k l the under")
    assert read(page, ".stopped") == ["under the a b c d e f g h i j … (+2)"]


def test_a_query_can_have_typed_weights_too(solved, read):
    page = solved("weights", query="título 0,3 eleitor 0,4")
    assert read(page, "#first-vsm > details > summary b") == ["0.984", "0.894", "0.8", "0.6"]


@given(
    documents=st.lists(st.text("ab c.<", max_size=8), max_size=4).map("\n".join),
    weights=st.lists(st.sampled_from(["a", "b", "d1 0", "d1 1", "d2 0,5"]), max_size=5).map(
        " ".join
    ),
    mode=st.sampled_from(["text", "weights"]),
    query=st.text("ab c", max_size=4),
    judged=st.dictionaries(st.sampled_from(["judge:d1", "judge:d2"]), st.sampled_from("01")),
)
def test_any_board_is_solved_or_refused(documents, weights, mode, query, judged):
    board = Board(
        {"documents": documents, "weights": weights, "mode": mode, "query": query} | judged
    )
    try:
        solution = solve(board)
    except Refusal:
        assert board.has_weights
    else:
        assert bool(solution) == bool(len(board.index.terms))


def test_a_link_opens_the_same_board_to_someone_without_an_account(solved, read, owner):
    page, guest = solved("9", documents="<b>: x\nd2: <i>loan</i>", tf="raw"), Client()
    link = share_link(page)
    assert guest.get("/blackboard").status_code == 302
    assert read(guest.get(link), "#solution") == read(page, "#solution")
    assert not read(page, "#solution i")
    assert guest.post(link, {"preset": "1"}, follow=True).status_code == 200
    assert guest.get(link[:-3]).status_code == 400
    owner.is_active = False
    owner.save()
    assert guest.get(link).status_code == 302


def test_the_blackboard_speaks_the_readers_language(web, read):
    web.post("/language", {"language": "pt"})
    page = web.post("/blackboard", {"preset": "1"}, follow=True)
    assert read(page, "#first-vsm h3, #first-vsm summary b")[:2] == ["Modelo vetorial", "0,949"]
    assert "frequência do termo" in page.text
