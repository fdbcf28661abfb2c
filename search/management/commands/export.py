from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from search.corpus.exporting import export
from search.errors import Refusal
from search.management.base import IrlabCommand


class Command(IrlabCommand):
    help = "Write a collection with its topics and qrels in BEIR's layout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("target", type=Path, metavar="FOLDER|FILE.zip")

    def handle(self, *, name: str, target: Path, **options: Any) -> None:
        collection = self.collection(name)
        if target.is_file() or any(target.glob("*")):
            raise Refusal(f"{target} exists. Name a new zip file, or a new or empty folder.")
        target.parent.mkdir(parents=True, exist_ok=True)
        export(collection, target)
        self.stdout.write(f"{name}: {collection.size:,} documents written to {target}")
