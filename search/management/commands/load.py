from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from search import formats
from search.corpus.importing import Files, Mode, start_import
from search.engine import Analyzer
from search.errors import Refusal
from search.management.base import IrlabCommand
from search.models import Collection


class Command(IrlabCommand):
    help = "Load documents, with their topics and qrels, and index them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("documents", nargs="*", metavar="DOCS")
        parser.add_argument("--topics", metavar="FILE")
        parser.add_argument("--qrels", metavar="FILE")
        parser.add_argument("--language", help="an ISO code (default: en)")
        parser.add_argument("--no-stemming", action="store_true")
        parser.add_argument("--keep-accents", action="store_true")
        parser.add_argument("--stopwords", metavar="FILE|none")
        mode = parser.add_mutually_exclusive_group()
        mode.add_argument("--append", dest="mode", action="store_const", const=Mode.APPEND)
        mode.add_argument("--replace", dest="mode", action="store_const", const=Mode.REPLACE)

    def handle(self, *, name: str, mode: Mode | None, **options: Any) -> None:
        existing = Collection.owned_by(self.user).filter(name=name, revision__gt=0).first()
        if existing and not mode:
            raise Refusal(f"The collection “{name}” exists. Add --append or --replace.")
        analyzer = _analyzer(existing.analysis if existing else {}, options)
        topics, qrels = (options[key] and _absolute(options[key]) for key in ("topics", "qrels"))
        files = Files([_absolute(path) for path in options["documents"]], topics, qrels)
        with self.jobs_here():
            start_import(self.user, name, files, analyzer, mode or Mode.NEW)
        collection = self.collection(name)
        for notice in collection.report:
            self.say(notice)
        judgments = collection.qrel_set.size if collection.qrel_set else 0
        self.stdout.write(
            f"{name}: {collection.size:,} documents, {len(collection.topics()):,} topics, "
            f"{judgments:,} judgments"
        )


def _absolute(path: str) -> str:
    """A worker may take the job over. What is no path may be a name in ir_datasets."""
    return str(Path(path).absolute()) if Path(path).exists() else path


def _analyzer(current: dict[str, Any], options: dict[str, Any]) -> Analyzer:
    """What is not mentioned stays as the collection has it."""
    settings: dict[str, Any] = {"language": "en"} | current
    if options["language"] not in (None, settings["language"]):
        settings |= {"language": options["language"], "stopwords": None}
    if options["no_stemming"]:
        settings["stemming"] = False
    if options["keep_accents"]:
        settings["fold_accents"] = False
    if path := options["stopwords"]:
        words = [] if path == "none" else formats.read_words(path, settings["language"])
        settings["stopwords"] = words
    return Analyzer(**settings)
