"""Real irlab processes for tests."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.db import connection

from search.models import Job

ROOT = Path(__file__).parents[1]


def missing(reason):
    """What a user's machine may lack, CI must have."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def eventually(condition, seconds=60, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause)
    return result


def is_idle():
    return not Job.objects.filter(state__in=Job.ACTIVE).exists()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def on_test_database():
    """The environment of a process that shares the tests' database and home."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return os.environ | {"DATABASE_URL": f"sqlite:///{name}"}
    url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}")
    return os.environ | {"DATABASE_URL": url.geturl()}


def in_home(home):
    """The environment of an installation of its own, on the embedded defaults."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
    return inherited | {"IRLAB_HOME": str(home)}


def command(*arguments):
    return [sys.executable, str(ROOT / "manage.py"), *map(str, arguments)]


def irlab(env, *arguments):
    return subprocess.run(command(*arguments), env=env, capture_output=True, text=True, timeout=300)


def output_of(env, *arguments):
    done = irlab(env, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Server:
    """`irlab serve` on a free loopback port."""

    def __init__(self, env, *options, port=0):
        self.process = subprocess.Popen(
            command("serve", "--port", port, *options), env=env, stdout=subprocess.PIPE, text=True
        )
        self.url = re.search(r"https?://[\w.:]+", self.process.stdout.readline())[0]
        self.port = port or urlsplit(self.url).port

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        self.process.communicate(timeout=30)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
