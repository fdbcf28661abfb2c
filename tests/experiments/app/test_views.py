import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments import urls
from experiments.forms import SEARCHER
from experiments.models import Experiment
from experiments.report.data import Report
from search.models import User

READ = ["", "/topics", "/topic", "/export", "/files/means.csv", "/setup"]
CHANGE = ["/cancel", "/resume", "/share", "/delete"]
# Tied scores, which trec_eval breaks by id, descending: d100 is relevant and comes second.
RUN = b"1 Q0 d100 1 2.0 x\r\n1 Q0 d122 2 2.0 x\r\n"


def filled(demo, **fields):
    usual = {"protocol": "residual", "baseline": "no-feedback", "measures": "AP RR"}
    return SEARCHER | usual | {"qrels": demo.qrel_set_id, "judge": 3} | fields


def test_access_as_owner_teammate_and_outsider(finished, web, outsider, client_of, client, demo):
    experiment = finished("bm25 rm3")
    url, teammate = experiment.get_absolute_url(), User.objects.create_user("teammate")
    tried = {*READ, *CHANGE, "/clone", "/again", "/prepare"}
    routes = {str(each.pattern).replace("<name>", "means.csv") for each in urls.urlpatterns}
    assert tried == {route.partition("<int:pk>")[2] for route in routes}
    web.post(f"{url}/share", {"add": "teammate"})
    theirs, others = client_of(teammate), client_of(outsider)

    for path in tried:
        for method in ("get", "post"):
            assert getattr(others, method)(url + path).status_code in (404, 405)
            assert getattr(client, method)(url + path).url.startswith("/sign-in")
    assert experiment.name not in others.get("/experiments").text
    assert experiment.name in theirs.get("/experiments").text
    for path in READ:
        assert web.get(url + path).status_code == theirs.get(url + path).status_code == 200
    for path in CHANGE:
        assert theirs.post(url + path).status_code == 404
        assert web.get(url + path).status_code == 405

    # The collection's text, and new experiments on it, take the collection's own sharing.
    title = demo.documents().get(external_id="d100").title
    assert title not in theirs.get(f"{url}/topic?id=1").text
    assert theirs.post(f"{url}/again").status_code == theirs.get(f"{url}/clone").status_code == 400
    assert theirs.post("/experiments/new", filled(demo, more_systems="bm25")).status_code == 400
    demo.shared_with.add(teammate)
    assert title in theirs.get(f"{url}/topic?id=1").text
    theirs.post(f"{url}/again")
    assert Experiment.objects.exclude(pk=experiment.pk).get().owner == teammate

    web.post(f"{url}/delete")
    assert web.get(url).status_code == 404


def test_uploaded_runs_alone_are_measured_as_trec_eval_would(web, demo, run_jobs):
    url = web.post("/experiments/new", filled(demo, runs=SimpleUploadedFile("a.run", RUN))).url
    assert "Waiting for a worker" in web.get(url).text
    assert "has not finished" in web.get(f"{url}/topics").text
    run_jobs()
    report = Report.of(Experiment.objects.get())
    assert report.rows[0].means[1] == pytest.approx(0.5 / 10)
    for path in [*READ, "/files/precision-recall.svg"]:
        response = web.get(url + path)
        assert response.status_code == 200
        assert "flatter" not in response.text


def test_a_clone_starts_from_the_original_and_keeps_its_runs(web, demo, run_jobs):
    first = filled(demo, name="One", more_systems="vsm ide terms=5,9", seed=9, protocol="frozen")
    url = web.post("/experiments/new", first | {"runs": SimpleUploadedFile("a.run", RUN)}).url
    form = web.get(f"{url}/clone").context["form"]
    assert [str(each["entry"]) for each in form.blocks] == ["vsm ide terms=5,9"]
    fields = {"system-prefix": "a-", "a-model": "vsm", "a-feedback": "ide", "a-sweep": "terms=5,9"}
    kept = [run.pk for run in form.initial["kept_runs"]]
    web.post(f"{url}/clone", form.initial | fields | {"kept_runs": kept})
    original, clone = Experiment.objects.order_by("pk")
    assert (clone.name, clone.design) == ("One #2", original.design)
    assert clone.runs.get().rankings() == {"1": ["d122", "d100"]}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"measures": "F1"}, "Unknown measure “F1”"),
        ({"miss": "2"}, "Chance of a miss: "),
        ({"system-prefix": "a-", "a-sweep": "b=5;6"}, "System 1: b must be"),
        ({"runs": SimpleUploadedFile("q.txt", b"1 0 d1 1\n")}, "q.txt, line 1"),
    ],
)
def test_the_form_names_what_is_wrong(web, demo, fields, cause):
    data = filled(demo, more_systems="bm25") | fields
    response = web.post("/experiments/new", data, headers={"HX-Request": "true"})
    assert (response.status_code, Experiment.objects.count()) == (400, 0)
    assert cause in response.text


def test_a_name_is_used_once(web, demo):
    data = filled(demo, name="Mine", more_systems="bm25")
    web.post("/experiments/new", data)
    assert "is taken" in web.post("/experiments/new", data).text


def test_a_topics_rounds_agree_with_the_report(finished, web):
    experiment = finished("bm25 rm3 terms=3,20", rounds=2, miss=1.0)
    report = Report.of(experiment)
    response = web.get(f"/experiments/{experiment.pk}/topic", {"id": "3", "system": 1})
    steps = response.context["steps"]
    assert [len(step.readings) for step in steps] == [3, 3, 3]
    assert [value for _, value in steps[-1].values] == list(report.by_topic[1, :, 2])
    assert response.text.count(">missed<") == sum(step.relevant for step in steps) > 0
    for query in ("id=77", "system=2", "measure=RR"):
        assert web.get(f"/experiments/{experiment.pk}/topic?{query}").status_code == 404


def test_topics_with_nothing_left_are_counted_and_shown(finished, web):
    experiment = finished("bm25 rm3", judge=15, rounds=3)
    url, gone = experiment.get_absolute_url(), 10 - len(Report.of(experiment).measured)
    assert f"nothing relevant left to find, left out ({gone})" in web.get(url).text
    topics = web.get(f"{url}/topics")
    assert topics.text.count("Nothing left to find") == gone > 0
    assert "in no mean" in web.get(f"{url}/topic", {"id": topics.context["lines"][-1]["id"]}).text


def test_the_admin_only_reads(finished, web):
    page = f"/admin/experiments/experiment/{finished('bm25 rm3').pk}"
    for url in ("/admin/experiments/experiment/", f"{page}/change/"):
        assert "Experiment on demo" in web.get(url).text
    assert web.post(f"{page}/change/").status_code == web.post(f"{page}/delete/").status_code == 403
