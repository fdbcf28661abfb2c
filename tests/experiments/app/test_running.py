import signal
import subprocess
from dataclasses import asdict

import numpy as np
import pytest

from experiments import services
from experiments.design import Design
from experiments.evaluation import (
    SimulatedSearcher,
    Trial,
    compare,
    cross_validate,
    gain_by_round,
    simulate,
)
from experiments.models import Experiment, StoredOutcome, UploadedRun
from experiments.report.data import Report
from irlab import demo as first_start
from search import formats, jobs
from search.corpus.editing import edit_documents
from search.engine import System
from search.errors import Refusal
from search.indexing import searcher_for
from search.models import Job
from tests.processes import command, eventually, on_test_database


def fresh(experiment):
    return Experiment.objects.get(pk=experiment.pk)


def run_next(count):
    for _ in range(count):
        jobs.execute(Job.objects.filter(state="queued").earliest("pk").pk)


def same_results(one, other):
    one, other = Report.of(one), Report.of(other)
    return one.rows == other.rows and np.array_equal(one.by_topic, other.by_topic, equal_nan=True)


@pytest.mark.parametrize("protocol", ["residual", "frozen", "whole"])
def test_the_jobs_give_what_one_undivided_trial_gives(finished, demo, protocol):
    person = {"judge": 6, "rounds": 2, "miss": 0.2, "false_relevant": 0.1, "patience": 5, "seed": 4}
    experiment = finished("bm25 rm3 terms=2,10,40", "vsm ide", protocol=protocol, **person)
    assert experiment.jobs.filter(kind="experiment-simulation").count() == 10

    settings = [f"bm25 rm3 terms={terms}" for terms in (2, 10, 40)]
    topics = {topic.id: topic.query for topic in demo.topics()}
    outcomes = {
        name: simulate(
            searcher_for(demo.index, System.parse(name)),
            topics,
            demo.qrel_set.grades,
            SimulatedSearcher(**person),
        )
        for name in ["bm25 none", *settings, "vsm ide"]
    }
    trial = Trial(outcomes, protocol)
    results = trial.evaluate("AP P@5 IPrec@0.5")
    choice = cross_validate({name: results.pop(name) for name in settings}, seed=4)
    results["bm25 rm3, terms tuned"] = choice.held_out

    report = Report.of(experiment)
    assert [row.name for row in report.rows] == ["bm25 none", "bm25 rm3, terms tuned", "vsm ide"]
    assert report.sweeps[0].best_system == choice.best
    tests = compare(results, "bm25 none", "P@5", seed=4)
    for row in report.rows:
        assert [*row.means, row.precision[5]] == pytest.approx(list(results[row.name].values()))
    for row in report.rows[1:]:
        for name, value in asdict(row.tests[1]).items():
            assert value == pytest.approx(getattr(tests[row.name], name))
    ide, gain = report.rows[2], gain_by_round(outcomes["vsm ide"], 2)
    assert ide.by_round[1] == pytest.approx(list(trial.evaluate("AP P@5", 1)["vsm ide"].values()))
    assert ide.found == pytest.approx(gain.found.mean(axis=0))
    assert ide.found_per_judgment == pytest.approx(gain.per_judgment.mean())


def test_a_cancelled_experiment_resumes_where_it_stopped(start, finished, run_jobs):
    experiment = start("bm25 rm3", "vsm ide")
    run_next(3)
    assert (fresh(experiment).state, fresh(experiment).outcomes_stored) == ("running", 10)
    services.cancel(experiment)
    run_jobs()
    assert (fresh(experiment).state, experiment.outcomes.count()) == ("cancelled", 10)

    services.resume(experiment)
    services.resume(experiment)
    run_jobs()
    assert experiment.jobs.filter(kind="experiment-simulation").count() == 4
    assert same_results(experiment, finished("bm25 rm3", "vsm ide"))


def test_run_again_keeps_the_old_index_version(finished, owner, demo, run_jobs):
    run = UploadedRun.of("theirs", {"1": ["d100", "d001"]})
    original = finished("bm25 rm3", runs=[run], miss=0.3, seed=7, name="First")
    edit_documents(
        owner, demo, put=[formats.Document("new", "river bank erosion")], remove=["d100"]
    )
    run_jobs()
    demo.refresh_from_db()
    assert demo.index != original.version

    again = services.run_again(owner, original)
    run_jobs()
    assert (again.name, again.version) == ("First #2", original.version)
    assert same_results(original, again)
    assert services.free_name(again.name) == "First #3"


def test_deleting_stops_the_jobs(start, run_jobs):
    experiment = start("bm25 rm3")
    run_next(2)
    services.delete(experiment)
    run_jobs()
    assert not StoredOutcome.objects.exists()
    assert not Job.objects.filter(state="failed").exists()


def test_a_failure_is_shown_with_its_cause(start, run_jobs, web):
    experiment = start("bm25 rm3", runs=[UploadedRun.of("elsewhere", {"1": ["LA0101-7"]})])
    run_jobs()
    page = web.get(experiment.get_absolute_url()).text
    assert "The experiment failed" in page
    assert "no document in common. In the run: LA0101-7. In the collection: d001" in page


def test_what_cannot_run_is_refused_at_once(start, owner, load):
    with pytest.raises(Refusal, match=r"In the run “r”: '401'\. In the qrels: '1'"):
        start(runs=[UploadedRun.of("r", {"401": ["d001"]})])
    with pytest.raises(Refusal, match="at least one system or run"):
        start()
    with pytest.raises(Refusal, match="there is none"):
        start("bm25", baseline="run")
    with pytest.raises(Refusal, match="lacks topics"):
        services.create(owner, "", load({"a": "text"}), Design.of(["bm25"]))
    assert not Experiment.objects.exists()


def test_the_demo_comes_with_a_finished_experiment(owner, web):
    with jobs.here():
        first_start.load(owner)
    page = web.get(Experiment.objects.get().get_absolute_url()).text
    assert "has the highest mean AP" in page
    assert "model-written and its judgments model-labelled" in page


def test_an_experiment_survives_the_death_of_its_process(transactional_db, demo, settings):
    systems = ["--system", "bm25 rm3 terms=1:12:1", "--judge", "2", "--seed", "3", "--miss", "0.1"]
    arguments = command("simulate", "demo", *systems)
    with subprocess.Popen(arguments, env=on_test_database(), stderr=subprocess.DEVNULL) as process:
        eventually(StoredOutcome.objects.exists)
        process.send_signal(signal.SIGKILL)
    experiment = Experiment.objects.get()
    assert experiment.state == "running"

    settings.JOB_TIMEOUT = 0.2
    while job := experiment.jobs.filter(state__in=Job.ACTIVE).first():
        jobs.wait_for(job)
    settings.JOB_TIMEOUT = 40
    with jobs.here():
        undisturbed = services.run_again(experiment.owner, experiment)
    assert same_results(experiment, undisturbed)
