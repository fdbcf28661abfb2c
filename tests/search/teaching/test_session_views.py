import json

import pytest

from search.accounts.actors import actor_of
from search.engine import MODELS, System
from search.engine.system import methods_for
from search.sessions.policy import CONTROLS, Policy
from search.sessions.services import next_round, start_session
from search.teaching.formulas import number

PAGES = ("rounds/2/why?id=d2", "rounds/2/related", "rounds/2/compare", "flow")


@pytest.fixture
def refined(river, owner, judge):
    def refined(system="vsm", policy=None):
        session = start_session(actor_of(owner), system, river.index, System.parse(system), policy)
        next_round(session, "bank")
        judge(session, d1=1, d5=1, d3=0)
        next_round(session, "bank")
        return session

    return refined


def test_the_formula_ends_in_the_score_that_was_shown_under_every_system(refined, web, read):
    for system in (f"{model} {method}" for model in MODELS for method in methods_for(model)):
        for round in refined(system).rounds.all():
            id, score = round.shown[0]
            page = web.get(f"{round.get_absolute_url()}/why", {"id": id})
            assert read(page, ".root math .value") == [number(score)], system
            assert read(page, ".term svg.bar"), system


def test_blend_shows_the_share_of_each_signal(refined, web, read):
    page = web.get(f"/sessions/{refined('bm25 blend').pk}/rounds/2/why?id=d2")
    shares = [int(share.rstrip("%")) for share in read(page, ".signal .muted")]
    assert len(shares) >= 3
    assert sum(shares) == pytest.approx(100, abs=2)


def test_why_it_moved_names_the_terms_and_who_brought_them(refined, web, read):
    page = web.get(f"/sessions/{refined().pk}/flow?id=d7")
    score, *terms = read(page, "#why tbody tr")
    assert "Rank – in round 1, rank 2 in round 2." in page.text
    assert [row.split()[0] for row in terms] == ["boat", "river"]
    assert terms[0].endswith("✓ d5")
    assert terms[1].endswith("✓ d1 ✓ d5")
    assert score.split()[1] == "0"
    assert read(page, ".linked section:last-child li small") == ["d2 · 1 → 1", "d7 · new"]
    assert len(read(page, ".lines path")) == 1


def test_under_bm25_the_querys_change_of_length_has_its_own_row(refined, web, read):
    page = web.get(f"/sessions/{refined('bm25 rm3').pk}/flow?id=d2")
    assert read(page, "#why tbody tr")[-1].startswith("the query's change of length")
    total, *parts = (
        float(text.replace("−", "-")) for text in read(page, "#why tbody tr > :nth-child(4)")
    )
    assert sum(parts) == pytest.approx(total, abs=0.002)
    assert "which changes no rank" in page.text


def test_the_flow_page_survives_any_choice_of_rounds(refined, web):
    url = f"/sessions/{refined().pk}/flow"
    assert [web.get(f"{url}?{q}").status_code for q in ("from=2&to=1", "to=x", "id=no")] == [
        200,
        200,
        400,
    ]


def test_related_terms_leave_out_the_query(refined, web, read):
    session = refined()
    assert read(web.get(f"/sessions/{session.pk}/rounds/2/related"), ".chip") == ["loan"]


def test_a_part_of_a_page_waits_for_its_data_in_place(refined, web):
    session = refined()
    session.rounds.update(system=System("gvsm", tf="log").as_dict())
    page = web.get(f"/sessions/{session.pk}/rounds/2/why?id=d2", headers={"HX-Request": "true"})
    assert page.status_code == 202
    assert "<progress" in page.text
    assert "<header" not in page.text


def test_the_policy_and_the_actor_decide_who_sees_the_arithmetic(refined, web, outsider, client_of):
    shown = refined()
    hidden = refined("bim", Policy([control for control in CONTROLS if control != "explain"]))
    for page in PAGES:
        assert web.get(f"/sessions/{shown.pk}/{page}", follow=True).status_code == 200
        assert web.get(f"/sessions/{hidden.pk}/{page}").status_code == 404
        assert client_of(outsider).get(f"/sessions/{shown.pk}/{page}").status_code == 404
    for offer in ("Why this score", "Rank flow", "Related terms"):
        assert offer in web.get(f"/sessions/{shown.pk}/rounds/2").text
        assert offer not in web.get(f"/sessions/{hidden.pk}/rounds/2").text


def test_the_command_prints_the_same_tree(river, cli):
    arguments = ("search", "river", "bank", "--model", "bim", "--relevant", "d1", "--explain")
    assert "0.75  P(term | relevant) (p = (v + 0.5) / (V + 1))" in cli(*arguments)
    for result in json.loads(cli(*arguments, "--json"))["results"]:
        assert result["explanation"]["value"] == pytest.approx(result["score"])
