"""Topics, qrels and notes that come along with the documents, as in BEIR or an old archive."""

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from search.formats import limits, names
from search.formats.recognise import WITH_COLUMNS, recognise
from search.formats.report import Report
from search.formats.source import Source

_TOPICS = re.compile(r"(^|/)(queries|query|topics)([._-][^/]*)?$|\.qry$", re.IGNORECASE)
_QRELS = re.compile(r"(^|/)qrels/[^/]+$|qrels?([._-][^/]*)?$|\.rel$", re.IGNORECASE)
_JUDGMENT = re.compile(r"\S+([ \t]+\S+){0,2}[ \t]+-?[\d.]+[ \t]*$", re.MULTILINE)
_BEIR_PART = re.compile(r"(corpus|(^|/)queries)\.jsonl$|(^|/)qrels/[^/]+$|qrels?[._-]?\w*$")
_NOTES = re.compile(r"(^|[/.])(readme|licen[cs]e)(\.\w+)?$", re.IGNORECASE)
_SPLITS = ("test", "dev", "train")


class Companions:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._found: dict[str, list[Source]] = {"topics": [], "qrels": []}

    def take(self, source: Source) -> bool:
        """Set a file aside if both its name and its content say that it is topics or qrels."""
        holds = _holds(source)
        if holds:
            data = source.data(limits.LIST_BYTES)  # its archive will be closed when it is read
            copy = Source(
                source.name, len(data), lambda: io.BytesIO(data), source.options, source.report
            )
            copy.path, copy.found.format = source.path, source.found.format
            self._found[holds].append(copy)
        return bool(holds)

    def choose(self, holds: str, is_given: bool) -> Source | None:
        """The only such file, or BEIR's test split. A file that the user gave comes first."""
        found = self._found[holds]
        splits = [s for split in _SPLITS for s in found if PurePosixPath(s.path).stem == split]
        is_clear = len(found) == 1 or len({PurePosixPath(s.path).parent for s in splits}) == 1
        choice = (splits or found)[0] if is_clear and not is_given else None
        self._report.count_all(
            f"Files of {holds} were not used; to use one, give it as the {holds}",
            (source.name for source in found if source is not choice),
        )
        if choice:
            self._report.say(f"The {holds} were taken from {choice.name}.")
        return choice


def without_extras(sources: list[Source]) -> Iterator[Source]:
    """A test collection's README is not one of its documents. In BEIR only the corpus has any."""
    paths = {source.path for source in sources}
    has_qrels = any(_QRELS.search(path) for path in paths)
    folders = tuple(
        path.removesuffix("corpus.jsonl")
        for path in paths
        if path.endswith("corpus.jsonl")
        and path.removesuffix("corpus.jsonl") + "queries.jsonl" in paths
    )
    for source in sources:
        if source.path.startswith(folders) and not _BEIR_PART.search(source.path):
            source.report.count("Other files in a BEIR folder were skipped", source.name)
        elif has_qrels and _NOTES.search(source.path):
            source.report.count("Notes on a test collection were skipped", source.name)
        else:
            yield source


def _holds(source: Source) -> str | None:
    if _QRELS.search(source.path):
        format = recognise(source, names.OF_QRELS)
        if format in WITH_COLUMNS or (format == "text" and _JUDGMENT.match(source.head)):
            return "qrels"
    elif _TOPICS.search(source.path):
        format = recognise(source, names.OF_TOPICS)
        if format in (*WITH_COLUMNS, "smart", "topics"):
            return "topics"
    return None
