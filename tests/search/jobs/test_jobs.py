from datetime import timedelta

import pytest
from django.utils import timezone

from search import jobs
from search.errors import Refusal
from search.jobs import sweeping
from search.models import Job

pytestmark = pytest.mark.django_db
steps = []


@jobs.kind("test-step", abandon=lambda job: steps.append("abandoned"))
def step(run, name, then=None):
    if then == "refuse":
        raise Refusal("No.")
    if then == "lose":
        Job.objects.update(attempt=9)
    if then == "cancel":
        jobs.cancel(Job.objects.all())
    with run.writing():
        steps.append(name)
    return {"name": name}


@pytest.fixture(autouse=True)
def _no_steps():
    steps.clear()


def queue(name="a", then=None, **options):
    return step.enqueue("A step", {"name": name, "then": then}, **options)


def state(job):
    job.refresh_from_db()
    return job.state


def test_a_job_delivered_twice_runs_once():
    job = queue()
    jobs.execute(job.pk)
    jobs.execute(job.pk)
    assert (steps, state(job), job.result) == (["a"], "done", {"name": "a"})


def test_a_superseded_attempt_writes_nothing():
    job = queue(then="lose")
    jobs.execute(job.pk)
    assert (steps, state(job)) == ([], "running")


@pytest.mark.parametrize(
    ("then", "end", "error"), [("refuse", "failed", "No."), ("cancel", "cancelled", "")]
)
def test_a_job_that_ends_early_is_tidied(then, end, error):
    job = queue(then=then)
    jobs.execute(job.pk)
    assert (steps, state(job), job.error) == (["abandoned"], end, error)


def test_waiting_jobs_with_one_key_are_one_job():
    first = queue(key="k")
    assert queue(key="k") == first
    Job.objects.update(state="running")
    assert queue(key="k") != first


def test_a_lease_is_taken_singly_and_in_order():
    first, second = queue("a", lease="l"), queue("b", lease="l")
    jobs.execute(second.pk)
    Job.objects.filter(pk=first.pk).update(state="running")
    jobs.execute(second.pk)
    assert steps == []
    Job.objects.filter(pk=first.pk).update(state="queued")
    jobs.wait_for(second)
    assert steps == ["a", "b"]


def test_the_sweep_retries_a_silent_job_a_few_times(monkeypatch):
    sent = []
    monkeypatch.setattr(sweeping, "send", sent.append)
    job, long_ago = queue(), timezone.now() - timedelta(hours=1)
    Job.objects.update(sent=long_ago)
    jobs.sweep()
    assert sent == [job], "a lost message is sent again"
    Job.objects.update(state="running", attempt=1, heartbeat=timezone.now())
    jobs.sweep()
    assert state(job) == "running"
    Job.objects.update(heartbeat=long_ago)
    jobs.sweep()
    assert (state(job), len(sent)) == ("queued", 2)
    Job.objects.update(state="running", attempt=sweeping.MAX_ATTEMPTS)
    jobs.sweep()
    assert (state(job), job.error, steps) == ("failed", sweeping.GAVE_UP, ["abandoned"])
