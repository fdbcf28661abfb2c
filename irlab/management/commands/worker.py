import argparse
import signal
import threading
from typing import Any

from irlab import workers
from search import jobs
from search.management.base import IrlabCommand


class Command(IrlabCommand):
    help = "Run imports, index builds, experiments and exports."
    acts_as_user = False

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--queue", choices=jobs.QUEUES, help="serve this queue alone")
        parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *, queue: str | None, supervised: bool, **options: Any) -> None:
        if queue:
            workers.work(queue, supervised=supervised)
            return
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with workers.supervised():
            self.say("Waiting for jobs. Ctrl-C stops.")
            try:
                threading.Event().wait()
            except KeyboardInterrupt:
                return
