"""Real processes are killed, and real disks filled. Searching goes on, and nothing is lost."""

import contextlib
import json
import re
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from urllib.parse import urlsplit

import pytest
from django.conf import settings

from benchmarks.installation import Browser
from experiments import services as experiments
from experiments.design import Design
from experiments.evaluation import SimulatedSearcher
from search import jobs
from search.accounts.services import sign_in_path
from search.corpus.importing import Files, Mode, start_import
from search.jobs.kinds import send
from search.models import Collection, Document, Job, Judgment
from tests.processes import (
    Server,
    eventually,
    free_port,
    in_home,
    irlab,
    is_idle,
    missing,
    on_test_database,
    output_of,
)


def kill_during(process, **job):
    """Gives the job that was left running. Freezing the worker first keeps it from finishing."""
    running = Job.objects.filter(state="running", **job)
    while True:
        eventually(running.exists, pause=0.005)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.1)  # for a commit that was on its way
        if running.exists():
            break
        process.send_signal(signal.SIGCONT)
    process.kill()
    process.wait()
    return running.get()


def searching(server, path):
    """A browser that has followed a sign-in link and searched the first collection."""
    browser = Browser(server.port)
    browser.get(path)
    collection = re.search(r"/collections/\d+", browser.get("/"))[0]
    browser.post(f"{collection}/search", {"query": "river bank"})
    return browser


def test_a_worker_killed_in_an_import_and_in_a_build(worker, owner, demo, big_file, cli):
    before = cli("search", "demo", "river word7", "--json")
    start_import(owner, "demo", Files([str(big_file)]), mode=Mode.APPEND)

    first = worker("index")
    eventually(Document.objects.filter(external_id="b0").exists, pause=0.005)
    importing = kill_during(first, kind="import")
    assert Document.objects.count() > demo.size == Collection.objects.get().size
    assert cli("search", "demo", "river word7", "--json") == before

    building = kill_during(worker("index"), kind="build", stage__gt="")
    assert cli("search", "demo", "river word7", "--json") == before

    worker("index")
    eventually(is_idle)
    assert not Job.objects.exclude(state="done").exists()
    assert [Job.objects.get(pk=job.pk).attempt for job in (importing, building)] == [2, 2]
    assert Document.objects.count() == demo.size + 20_000
    assert Collection.objects.get().index.document_count == demo.size + 20_000
    assert json.loads(cli("search", "demo", "word7", "--json"))["results"][0]["id"][0] == "b"


def test_a_worker_killed_in_an_experiment(worker, owner, demo):
    design = Design.of(["bm25 blend", "gvsm rocchio"], SimulatedSearcher(2, rounds=30), "frozen")
    with jobs.here():
        calm = experiments.create(owner, "calm", demo, design)
    troubled = experiments.create(owner, "troubled", demo, design)

    kill_during(worker("work"), kind="experiment-simulation", stage__contains="blend")
    worker("work")
    eventually(is_idle)

    def outcomes(experiment):
        rows = experiment.outcomes.order_by("system", "topic")
        return [(row.system, row.topic, bytes(row.data)) for row in rows]

    assert troubled.state == "done"
    assert outcomes(troubled) == outcomes(calm)


def test_a_task_delivered_twice_runs_once(worker, owner, big_file):
    worker("index"), worker("index")
    job = start_import(owner, "big", Files([str(big_file)]))
    eventually(Job.objects.filter(pk=job.pk, state="running").exists, pause=0.005)
    send(job)
    eventually(is_idle)

    assert set(Job.objects.values_list("state", "attempt")) == {("done", 1)}
    assert Document.objects.count() == 20_000


def test_the_web_process_killed_during_judging(no_site, owner, demo):
    server = Server(on_test_database(), "--no-worker")
    browser, acknowledged = searching(server, sign_in_path(owner)), []
    session, documents = browser.session(), browser.results()

    def kill():
        eventually(lambda: len(acknowledged) > 30)
        server.process.kill()

    threading.Thread(target=kill).start()
    with contextlib.suppress(OSError):
        while True:
            key, document = str(len(acknowledged)), documents[len(acknowledged) % 10]
            acknowledged.append(browser.judge(session, document, 1, key))
    server.process.communicate()

    with Server(on_test_database(), "--no-worker", port=server.port):
        browser.connection.close()
        acknowledged.append(browser.judge(session, document, 1, key))  # as the page retries
        browser.post(session, {"query": "river bank"})
    assert Counter(Judgment.objects.values_list("key", flat=True)) == Counter(acknowledged)
    assert len(browser.results()) == 10
    assert not set(browser.results()) & set(documents)


def test_redis_stopped_and_started(spawn, owner, demo, tmp_path):
    port = free_port()
    program = shutil.which("redis-server") or missing("redis-server is not on PATH")
    redis = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path]
    env = on_test_database() | {"REDIS_URL": f"redis://127.0.0.1:{port}", "IRLAB_JOB_TIMEOUT": "4"}

    def reindex(language):
        browser.post(f"/collections/{demo.pk}/analysis", {"language": language, "stemming": "on"})

    def indexed_in(language):
        return lambda: is_idle() and Collection.objects.get().index.analysis["language"] == language

    broker = spawn(redis)
    with Server(env) as server:
        browser = searching(server, sign_in_path(owner))
        session, found = browser.session(), browser.results()
        reindex("es")
        eventually(indexed_in("es"))

        broker.kill()
        broker.wait()
        reindex("pt")
        browser.judge(session, found[0], 1)
        browser.post(session, {"query": "river bank"})
        assert browser.results()
        assert not is_idle()

        spawn(redis)
        eventually(indexed_in("pt"))


def test_a_deleted_or_damaged_cache(no_site, owner, demo):
    def rankings():
        for model in ("bm25", "gvsm"):
            browser.post(f"/collections/{demo.pk}/search", {"query": "bank", "model": model})
            browser.judge(session := browser.session(), browser.results()[0], 1)
            browser.post(session, {"query": "bank"})
            yield browser.results()

    def overwrite(change):
        paths = list(settings.INDEX_CACHE.rglob("*.npy"))
        assert paths
        for path in paths:
            path.write_bytes(change(path.read_bytes()))

    with Server(on_test_database(), "--no-worker") as server:
        browser = searching(server, sign_in_path(owner))
        sound = list(rankings())
        overwrite(lambda data: data[:128] + bytes(len(data) - 128))
        assert list(rankings()) == sound
        overwrite(lambda data: data[:10])
        assert list(rankings()) == sound
        shutil.rmtree(settings.INDEX_CACHE)
        assert list(rankings()) == sound
    shutil.rmtree(settings.INDEX_CACHE, ignore_errors=True)
    with Server(on_test_database(), "--no-worker", port=server.port):
        browser.connection.close()
        assert list(rankings()) == sound


@pytest.fixture
def small_disk(embedded, tmp_path):
    mount = ["mount", "-t", "tmpfs", "-o", "size=42m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("only root can mount a small disk")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk(small_disk, big_file):
    env = in_home(small_disk / "home")
    output_of(env, "load", "demo", settings.ASSETS / "search" / "demo")
    with Server(env, "--no-worker") as server:
        browser = searching(server, urlsplit(output_of(env, "invite", "admin")).path)
        session, documents = browser.session(), browser.results()

        # Another program takes the very last byte.
        with contextlib.suppress(OSError):
            (small_disk / "ballast").write_bytes(bytes(42 << 20))
        acknowledged = 0
        with contextlib.suppress(RuntimeError):
            while acknowledged < 500:  # SQLite may have some room left in its own files
                browser.judge(session, documents[0], 1)
                acknowledged += 1
        assert acknowledged < 500
        assert "river" in browser.get(f"{session}/rounds/1")
        (small_disk / "ballast").unlink()

        failed = irlab(env, "load", "big", big_file)
        assert failed.returncode == 1
        assert "The disk is full" in failed.stderr.splitlines()[-1]
        browser.judge(session, documents[1], 0)
        browser.post(session, {"query": "river bank"})
        assert browser.results()
    count = "from search.models import *; print(Judgment.objects.count(), Collection.objects.get())"
    assert output_of(env, "shell", "-v0", "-c", count) == f"{acknowledged + 1} demo\n"
