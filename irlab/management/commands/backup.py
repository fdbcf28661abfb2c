from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from irlab.backups import write_backup
from search.errors import Refusal
from search.management.base import IrlabCommand


class Command(IrlabCommand):
    help = "Write all data to one file. The server may be running."
    acts_as_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="overwrite the file")

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        if file.is_dir():
            raise Refusal(f"{file} is a folder. Name a file, such as {file / 'irlab.zip'}.")
        if file.exists() and not replace:
            raise Refusal(f"{file} exists. Choose another name, or add --replace.")
        if not file.parent.is_dir():
            raise Refusal(f"There is no folder {file.parent}.")
        self.say(f"Wrote {write_backup(file):,} rows to {file}.")
