from argparse import ArgumentParser
from typing import Any

from search.corpus import deleting
from search.errors import Refusal
from search.management.base import IrlabCommand


class Command(IrlabCommand):
    help = "Delete a collection, with everything that depends on it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--yes", action="store_true", help="without it, only say what would go")

    def handle(self, *, name: str, yes: bool, **options: Any) -> None:
        collection = self.collection(name)
        if collection.owner != self.user:
            raise Refusal(f"Only its owner, {collection.owner}, can delete “{name}”.")
        deleting.check_deletable(collection, self.user)
        losses = ", ".join(deleting.losses(collection, self.user))
        if not yes:
            raise Refusal(f"This would delete “{name}” with {losses}. Add --yes to do so.")
        with self.jobs_here():
            deleting.delete_collection(collection, self.user)
        self.stdout.write(f"Deleted “{name}” with {losses}.")
