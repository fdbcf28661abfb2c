"""Celery workers as child processes: one for each queue, so that none can starve another."""

import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import close_old_connections
from kombu import Queue
from kombu.transport.sqlalchemy import Transport

from irlab.celery import app
from search import jobs
from search.indexing import warm_kernels

log = logging.getLogger(__name__)
EMBEDDED = settings.CELERY_BROKER_URL.startswith("sqla+")


@contextmanager
def supervised() -> Iterator[None]:
    """Keep a worker running for each queue until the block ends."""
    if EMBEDDED:  # two workers that each create the broker's tables would collide
        with app.connection() as connection:
            for queue in jobs.QUEUES:
                Queue(queue).declare(channel=connection.default_channel)
    children = {queue: _spawn(queue) for queue in jobs.QUEUES}
    stopping = threading.Event()

    def watch() -> None:
        while not stopping.wait(1):
            for queue, child in children.items():
                if child.poll() is not None:
                    log.warning("The %s worker stopped. Starting another.", queue)
                    children[queue] = _spawn(queue)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stopping.set()
        watcher.join()
        for child in children.values():
            child.stdin.close()  # type: ignore[union-attr]
        for child in children.values():
            try:
                child.wait(5)
            except subprocess.TimeoutExpired:
                child.kill()


def _spawn(queue: str) -> subprocess.Popen[bytes]:
    # -P and this folder keep a user's own search.py out of the child's import path.
    command = [sys.executable, "-P", "-m", "irlab", "worker", "--queue", queue, "--supervised"]
    environment = os.environ | {
        "PYTHONPATH": str(settings.PACKAGE.parent),
        "IRLAB_HOME": str(settings.HOME),
        "IRLAB_CACHE": str(settings.INDEX_CACHE.resolve()),
        "IRLAB_FILES": str(settings.MEDIA_ROOT.resolve()),
    }
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, cwd=settings.HOME, env=environment, start_new_session=True
    )


def work(queue: str, *, supervised: bool) -> None:
    """Be the Celery worker of one queue."""
    warnings.simplefilter("ignore", SecurityWarning)  # about root and pickle, which is refused
    Transport.polling_interval = 0.1
    if supervised:
        threading.Thread(target=_stop_with_parent, daemon=True).start()
    threading.Thread(target=_sweep_forever, daemon=True).start()
    warm_kernels()
    solo = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--queues={queue}", "--loglevel=WARNING", *solo])


def _stop_with_parent() -> None:
    """The parent holds the other end of standard input, which closes however it dies."""
    os.read(sys.stdin.fileno(), 1)
    try:
        jobs.hand_back()
    finally:
        os._exit(0)


def _sweep_forever() -> None:
    while True:
        try:
            close_old_connections()
            jobs.sweep()
            if EMBEDDED:
                with closing(sqlite3.connect(settings.BROKER_FILE)) as broker, broker:
                    broker.execute("DELETE FROM kombu_message WHERE NOT visible")
        except Exception as error:
            log.warning("The sweep failed and will be tried again: %s", error)
        time.sleep(settings.JOB_TIMEOUT / 4)
