"""What irlab's commands share: setting up, the acting user, systems, progress and refusals."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from search import jobs
from search.accounts import services as accounts
from search.engine import METHODS, MODELS, Searcher, System
from search.engine.system import assignments
from search.errors import Refusal
from search.formats import one_line
from search.indexing import NotReady, current_version, searcher_for, when_ready
from search.indexing.building import request_rebuild
from search.models import Collection, Job, User

T = TypeVar("T")


class IrlabCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }
    acts_as_user = True
    uses_database = True
    waits_for_worker = True  # when one is rebuilding the index
    user: User
    _stage = ""

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        if self.acts_as_user:
            add_user_argument(parser)
        hint = f"`irlab {subcommand} --help` lists the arguments.\n"
        parser.print_usage = lambda _: sys.stderr.write(hint)  # type: ignore[method-assign,assignment,misc]
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        # Under the C locale, Python would hand on “café” as “caf” and two stray bytes.
        if sys.getfilesystemencoding() == "ascii" and not "".join(argv).isascii():
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.uses_database:
                self.set_up(options.get("acting_as"))
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from None
        except BrokenPipeError:
            raise
        except (OSError, DatabaseError) as error:
            raise CommandError(" ".join(str(error).split())) from error

    def set_up(self, username: str | None = None) -> None:
        with FileLock(settings.HOME / "migrate.lock"):
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", verbosity=0)
            if self.acts_as_user:
                self.user = (
                    accounts.researcher(username) if username else accounts.first_researcher()
                )

    def say(self, message: str) -> None:
        """Notices and progress go to standard error, which keeps results clean."""
        clear = "\r\033[K" if self.stderr.isatty() else ""
        self.stderr.write(clear + message, style_func=str)

    def show(self, job: Job) -> None:
        if self.stderr.isatty():
            sys.stderr.write(f"\r\033[K{job.stage} {job.percent}%\r")
        elif job.stage != self._stage:
            self.say(job.stage)
        self._stage = job.stage

    def jobs_here(self) -> AbstractContextManager[None]:
        return jobs.here(self.show)

    def when_ready(self, attempt: Callable[[], T]) -> T:
        with self.jobs_here():
            return when_ready(attempt, self.show)

    def collection(self, name: str) -> Collection:
        name = one_line(name)
        visible = Collection.visible_to(self.user).order_by("name")
        if collection := visible.filter(name=name).first():
            return collection
        names = ", ".join(visible.values_list("name", flat=True)[:10]) or "none yet"
        raise Refusal(f"There is no collection “{name}”. Yours: {names}.")

    def indexed(self, name: str) -> Collection:
        """For `when_ready`. A load that was interrupted may have left the index behind."""
        collection = self.collection(name)
        version = current_version(collection)
        if (version.revision, version.analysis) != (collection.revision, collection.analysis):
            if self.waits_for_worker or not jobs.alive().filter(key=f"build:{collection.pk}"):
                raise NotReady(request_rebuild(collection))
            self.say(f"“{collection}” is being indexed again, so this searches {version}.")
        return collection

    def searcher(self, name: str, options: dict[str, Any]) -> Searcher:
        """From the options of `add_system_arguments`."""
        pseudo = {} if options["pseudo"] is None else {"pseudo": options["pseudo"]}
        parameters = assignments(options["set"]) | pseudo
        system = System(options["model"], options["feedback"], **parameters)
        return self.when_ready(lambda: searcher_for(current_version(self.indexed(name)), system))


def add_user_argument(parser: ArgumentParser) -> None:
    text = "act as this researcher (default: the first superuser)"
    parser.add_argument("--as", dest="acting_as", metavar="USER", default=SUPPRESS, help=text)


def add_system_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help=f"{', '.join(MODELS)} (default: the first)")
    parser.add_argument("--feedback", help=f"{', '.join(METHODS)} (default: the model's own)")
    parser.add_argument("--pseudo", type=int, metavar="R", help="take the top R as relevant")
    parser.add_argument("--set", action="extend", nargs="+", default=[], metavar="NAME=VALUE")
