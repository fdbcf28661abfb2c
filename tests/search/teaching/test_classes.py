import pytest
from django.test import Client
from selectolax.lexbor import LexborHTMLParser

from search.models import SearchSession
from search.teaching.models import ClassLink


@pytest.fixture
def link(river, web):
    web.post(f"/collections/{river.pk}/classes", {"name": "Tuesday", "fixed": "", "model": "vsm"})
    return ClassLink.objects.get()


def search(link, student=None, **sent):
    student = student or Client()
    page = student.post(f"/class/{link.token}", {"query": "bank"} | sent, follow=True)
    assert page.status_code == 200
    return student, SearchSession.objects.latest("pk")


def test_students_have_sessions_of_their_own_and_nothing_else(link, read):
    assert Client().get(f"/class/{link.token}").status_code == 200
    assert not link.students.exists()
    (one, first), (other, second) = search(link), search(link, query="loan")
    search(link, one, query="boat")
    assert link.students.count() == 2
    assert read(one.get(f"/class/{link.token}"), ".card li") == ["boat", "bank"]
    for page in ("rounds/1", "rounds/1/why?id=d1", "flow"):
        assert one.get(f"/sessions/{first.pk}/{page}").status_code == 200
        assert other.get(f"/sessions/{first.pk}/{page}").status_code == 404
    assert other.get(f"/class/{link.token}/blackboard").status_code == 200
    for page in (link.collection.get_absolute_url(), link.get_absolute_url()):
        assert other.get(page).url.startswith("/sign-in")
    assert (
        other.get(f"/sessions/{second.pk}/rounds/1/compare", follow=True).request["PATH_INFO"]
        == "/sign-in"
    )
    assert other.get("/class/wrong").status_code == 404


def test_the_lecturer_fixes_and_frees_the_system_even_in_open_searches(link, web):
    student, session = search(link, model="bim")

    def model_when_asking_for(model):
        student.post(session.get_absolute_url(), {"query": "bank", "model": model})
        return session.rounds.last().system["model"]

    assert model_when_asking_for("bim") == "vsm"
    web.post(f"{link.get_absolute_url()}/system", {"model": "vsm"})
    assert model_when_asking_for("bim") == "bim"
    web.post(f"{link.get_absolute_url()}/system", {"fixed": "", "model": "gvsm"})
    assert model_when_asking_for("bim") == "gvsm"


def test_revoking_locks_out_browsers_that_are_in_and_their_shared_boards(link, web, judge, read):
    student, session = search(link)
    judge(session, d1=1)
    board = student.get(f"/class/{link.token}/blackboard").text
    shared = LexborHTMLParser(board).css_first("#share").attributes["value"]
    assert link.token not in shared
    assert Client().get(shared).status_code == 200
    web.post(f"{link.get_absolute_url()}/revoke")
    assert student.get(f"/sessions/{session.pk}/rounds/1").status_code == 404
    assert (
        student.post(f"/sessions/{session.pk}/record", "[]", "application/json").status_code == 404
    )
    for url in (f"/class/{link.token}", f"/class/{link.token}/blackboard", shared):
        assert "revoked" in read(student.get(url), "main .notice.error")[0]
    assert read(web.get(link.get_absolute_url()), "tbody tr") == ["river bank river 1 0 0"]


def test_the_lecturer_sees_judgments_and_agreement(link, web, judge, read):
    marks = [{"d1": 1, "d2": 1, "d3": 0}, {"d1": 1, "d2": 0, "d3": 0}, {"d1": 0, "d2": "unsure"}]
    for query, given in zip(("bank", " BANK ", "bank"), marks, strict=True):
        judge(session := search(link, query=query)[1], **given)
    judge(session, d1=1, d3=1)
    judge(session, d3="cleared")
    judge(search(link, query="=river")[1], d1=0)  # another need: it disagrees with nobody
    page = web.get(link.get_absolute_url())
    # 4 of 5 pairs agree. With 4 ones and 3 zeros, alpha = 1 - 6 x 2 / (2 x 4 x 3).
    assert read(page, ".figures dd") == ["4", "4", "9", "80%", "0.50"]
    assert read(page, "tbody tr")[:2] == [
        "river bank river 3 0 0",
        "river bank bank bank disputed 1 1 1",
    ]
    lines = web.get(f"{link.get_absolute_url()}/judgments").text.splitlines()
    assert {",bank,d2,3,unsure", ",'=river,d1,4,0"} < set(lines)


def test_only_the_owner_manages_classes(link, outsider, client_of):
    link.collection.shared_with.add(outsider)
    teammate, classes = client_of(outsider), f"/collections/{link.collection_id}/classes"
    assert "Tuesday" not in teammate.get(classes).text
    assert teammate.post(classes, {"name": "Mine"}).status_code == 404
    for action in ("", "/judgments", "/system", "/revoke"):
        assert teammate.post(link.get_absolute_url() + action).status_code == 404
