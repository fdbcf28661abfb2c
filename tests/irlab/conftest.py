import json
import os
import random
import subprocess

import pytest

from tests.processes import command, on_test_database


@pytest.fixture
def embedded():
    """For a test that brings an installation of its own, and so need not run twice."""
    if os.environ.get("DATABASE_URL"):
        pytest.skip("it does not use DATABASE_URL, and runs without it")


@pytest.fixture(scope="session")
def big_file(tmp_path_factory):
    """20,000 documents: enough to catch a worker in the middle of them."""
    rng, path = random.Random(0), tmp_path_factory.mktemp("big") / "big.jsonl"
    words = [f"word{number}" for number in range(5000)]
    rows = ({"id": f"b{n}", "text": " ".join(rng.choices(words, k=40))} for n in range(20_000))
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def spawn(no_site):
    """Starts a program, and kills it when the test ends."""
    started = []

    def spawn(arguments, env=None):
        started.append(subprocess.Popen(arguments, env=env, stdout=subprocess.DEVNULL))
        return started[-1]

    yield spawn
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def worker(spawn):
    """A real Celery worker on the test database, which is quick to miss a heartbeat."""

    def start(queue=None, **variables):
        env = on_test_database() | {"IRLAB_JOB_TIMEOUT": "4"} | variables
        return spawn(command("worker", *["--queue", queue] * bool(queue)), env)

    return start
