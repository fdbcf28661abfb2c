from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db.models import Q

from irlab.backups import restore_backup
from search.errors import Refusal
from search.management.base import IrlabCommand
from search.models import Owned, User


class Command(IrlabCommand):
    help = "Read a backup into this installation. Stop its server and workers first."
    acts_as_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard the data that is here")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        if not replace and _has_data():
            raise Refusal("This installation has data. Add --replace to discard all of it.")
        rows = restore_backup(file)
        self.set_up()  # an older backup is migrated now
        self.say(f"Restored {rows:,} rows from {file}.")


def _has_data() -> bool:
    """More than the unused first researcher, whom any command makes."""
    owned = [model for model in apps.get_models() if issubclass(model, Owned)]
    people = User.objects.filter(Q(is_superuser=False) | Q(last_login__isnull=False))
    return people.exists() or any(model._default_manager.exists() for model in owned)
