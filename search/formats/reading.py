"""One call for one file. Keyword arguments are the fields of `Options`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from search.formats import qrels, runs, topics
from search.formats.archives import read_one
from search.formats.dataset import Dataset
from search.formats.options import Options
from search.formats.recognise import require_text
from search.formats.report import Report
from search.formats.shapes import Document, Qrels, Run, Topic
from search.formats.text import one_line


def read_documents(path: Path | str, **options: Any) -> Iterator[Document]:
    """Stream the documents of a file, a folder, an archive or a name in ir_datasets."""
    return Dataset([path], options=Options(**options)).documents()


def read_topics(path: Path | str, report: Report | None = None, **options: Any) -> list[Topic]:
    """Topics with their own ids. `Dataset` reconciles them with qrels."""
    return read_one(path, topics.read, Options(**options), report or Report())


def read_qrels(path: Path | str, report: Report | None = None, **options: Any) -> Qrels:
    """Pass a `Report` to learn what was assumed, such as Cranfield's scale."""
    return read_one(path, qrels.read, Options(**options), report or Report())


def read_run(path: Path | str, **options: Any) -> Run:
    """Each topic's documents by score and then by id, both descending, as trec_eval sorts."""
    return read_one(path, lambda file: runs.read(require_text(file)), Options(**options), Report())


def read_text(path: Path | str, language: str = "en") -> str:
    """A text file in any encoding of the language, with its line ends as newlines."""
    return read_one(path, lambda file: require_text(file).text(), Options(language), Report())


def read_words(path: Path | str, language: str = "en") -> list[str]:
    """Stop words or key phrases, one a line. Comments follow `#`, or `|` as in Snowball's lists."""
    lines = read_text(path, language).split("\n")
    words = (one_line(f" {line}".partition("|")[0].partition(" #")[0]) for line in lines)
    return list(dict.fromkeys(filter(None, words)))
