import os
from argparse import ArgumentParser, BooleanOptionalAction
from contextlib import ExitStack
from typing import Any

from django.core.management import CommandParser

from search import formats
from search.corpus.importing import Files, Mode, start_import, target
from search.corpus.preview import Preview, preview
from search.engine import LANGUAGES, Analyzer
from search.errors import Refusal
from search.management.base import IrlabCommand
from search.models import Collection


class Command(IrlabCommand):
    help = "Load documents, with their topics and qrels, and index them."

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        # So that DOCS may follow an option, as in `load NAME --append DOCS`.
        parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
        return parser

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        text = "files, folders, archives, or a name in ir_datasets"
        parser.add_argument("documents", nargs="*", default=[], metavar="DOCS", help=text)
        parser.add_argument("--topics", metavar="FILE")
        parser.add_argument("--qrels", metavar="FILE")
        text = "show what would be loaded, and change nothing"
        parser.add_argument("--preview", action="store_true", help=text)
        mode = parser.add_mutually_exclusive_group().add_argument
        text = "add to an existing collection"
        mode("--append", dest="mode", action="store_const", const=Mode.APPEND, help=text)
        text = "replace its documents, topics or qrels, whichever are given"
        mode("--replace", dest="mode", action="store_const", const=Mode.REPLACE, help=text)

        add = parser.add_argument_group(
            "analysis (an existing collection keeps the rest)"
        ).add_argument
        add("--language", metavar="CODE", help=f"{', '.join(LANGUAGES)} (default: en)")
        add("--stemming", action=BooleanOptionalAction)
        add("--keep-accents", action=BooleanOptionalAction)
        add("--keep-case", action=BooleanOptionalAction)
        add("--normalize", action=BooleanOptionalAction, help="Unicode normalisation")
        add("--stopwords", metavar="FILE|none|default")
        add("--phrases", metavar="FILE|none", help="key phrases, one a line")
        add("--pairs", type=int, metavar="N", help="index word pairs found in N documents or more")

        add = parser.add_argument_group("corrections to what is recognised").add_argument
        add("--format", help=", ".join(formats.FORMATS))
        add("--encoding", help="such as utf-8, cp1252 or cp1251")
        add("--id-column", metavar="COLUMN", help="a name or a number")
        add("--title-column", metavar="COLUMN")
        add("--text-columns", metavar="COLUMN,...")
        add("--topic-fields", metavar="FIELD,...", help=", ".join(formats.TOPIC_FIELDS))
        add("--grades", metavar="OLD=NEW,...", help="a map of grades, such as high=2,none=0")
        add("--keep-first", action="store_true", help="of two documents with one id")

    def handle(self, *, name: str, mode: Mode | None, **options: Any) -> None:
        name = formats.one_line(name)
        exists = Collection.owned_by(self.user).filter(name=name, revision__gt=0).exists()
        if exists and not mode and not options["preview"]:
            raise Refusal(f"The collection “{name}” exists. Add --append or --replace.")
        if exists and not mode:
            self.say(f"The collection “{name}” exists, so this previews --replace.")
        if mode == Mode.APPEND and not exists:
            self.say(f"You have no collection “{name}” to append to, so this starts one.")
        mode = mode or (Mode.REPLACE if exists else Mode.NEW)
        collection = target(self.user, name, mode)
        with ExitStack() as copies:
            analyzer, files = _analyzer(collection.analysis, options), _files(options, copies)
            if options["preview"]:
                self.show_preview(name, preview(collection, files, analyzer, mode))
                return
            with self.jobs_here():
                start_import(self.user, name, files, analyzer, mode)
        collection = self.collection(name)
        for notice in collection.report if files.names else ():
            self.say(notice)
        judgments = collection.qrel_set.size if collection.qrel_set else 0
        self.stdout.write(_summary(name, collection.size, len(collection.topics()), judgments))

    def show_preview(self, name: str, found: Preview) -> None:
        write = self.stdout.write
        for file in found.files:
            facts = ", ".join(filter(None, (file["holds"], file["format"], file["encoding"])))
            write(f"{file['name']}: {facts}")
            for key in ("columns", "id_column", "title_column", "text_columns"):
                if value := file[key]:
                    names = value if isinstance(value, str) else ", ".join(value)
                    write(f"  {key.replace('_', ' ')}: {names}")
        if more := found.file_count - len(found.files):
            write(f"and {more:,} more files")
        for document in found.documents:
            write(f"\nDocument {document['id']}")
            parts = [
                ("title", document["title"]),
                ("text", document["text"]),
                *document["metadata"],
            ]
            for label, value in [*parts, ("terms", " · ".join(document["terms"]))]:
                if value:
                    write(f"  {label}: {value}")
        write("")
        for line in [f"Topic {id}: {query}" for id, query in found.topics] + found.notices:
            write(line)
        if found.error:
            raise Refusal(found.error)
        summary = _summary(name, found.document_count, found.topic_count, found.judgment_count)
        write(f"{summary}. Nothing was loaded.")


def _summary(name: str, documents: int, topics: int, judgments: int) -> str:
    counts = {"document": documents, "topic": topics, "judgment": judgments}
    return f"{name}: " + ", ".join(f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items())


def _files(options: dict[str, Any], copies: ExitStack) -> Files:
    def located(path: str) -> str:
        """A worker may take the job over. What is no path may be a name in ir_datasets."""
        if not os.path.exists(path):  # noqa: PTH110
            return path
        return os.path.abspath(copies.enter_context(formats.unpiped(path)))  # noqa: PTH100

    plain = ("format", "encoding", "id_column", "title_column", "keep_first")
    corrections = {key: options[key] for key in plain}
    for key in ("text_columns", "topic_fields"):
        corrections[key] = formats.parse_names(options[key] or "")
    corrections["grades"] = formats.parse_grades(options["grades"] or "")
    formats.Options(**corrections)  # refuses before anything is queued
    topics, qrels = (options[key] and located(options[key]) for key in ("topics", "qrels"))
    return Files([located(path) for path in options["documents"]], topics, qrels, corrections)


def _analyzer(current: dict[str, Any], options: dict[str, Any]) -> Analyzer | None:
    """What is not mentioned stays as the collection has it."""
    changes = {key: options[key] for key in ("language", "stemming", "normalize", "pairs")}
    for key, option in (("fold_accents", "keep_accents"), ("lowercase", "keep_case")):
        changes[key] = None if options[option] is None else not options[option]
    changes = {key: value for key, value in changes.items() if value is not None}
    language = changes.get("language", current["language"])
    had_usual_list = current["stopwords"] == Analyzer(current["language"]).settings()["stopwords"]
    if options["stopwords"] == "default" or ("language" in changes and had_usual_list):
        changes["stopwords"] = None
    for key in ("stopwords", "phrases"):
        if options[key] not in (None, "default"):
            changes[key] = (
                [] if options[key] == "none" else formats.read_words(options[key], language)
            )
    if changes.get("pairs", 0) < 0:
        raise Refusal("--pairs takes a number of documents, or 0 for no pairs.")
    return Analyzer(**current | changes) if changes else None
