"""Reading files exactly as an import would, and storing nothing."""

import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import IO, Any

from search import formats
from search.bulk import in_order
from search.corpus.files import Files
from search.corpus.intake import Intake, Mode
from search.engine import Analyzer
from search.errors import Refusal
from search.models import Collection

DOCUMENTS_SHOWN = TOPICS_SHOWN = 5
CHARACTERS_SHOWN = 400
TERMS_SHOWN = 30
COLUMNS_SHOWN = 40


@dataclass
class Preview:
    """Plain values of bounded size. After an `error`, it holds what was read until then."""

    files: list[dict[str, Any]] = field(default_factory=list)  # of `formats.FileReport`
    file_count: int = 0
    documents: list[dict[str, Any]] = field(default_factory=list)
    document_count: int = 0  # those that would be added
    topics: list[list[str]] = field(default_factory=list)  # id and query
    topic_count: int = 0  # the collection's, afterwards; so are the judgments
    judgment_count: int = 0
    notices: list[str] = field(default_factory=list)
    error: str = ""


def preview(
    collection: Collection,
    files: Files,
    analyzer: Analyzer | None,
    mode: Mode,
    on_progress: Callable[[Preview, float], None] = lambda *_: None,
) -> Preview:
    analyzer = analyzer or Analyzer(**collection.analysis)
    intake, found = Intake(collection, files, analyzer.language, mode), Preview()
    try:
        # The ids wait on disk for the qrels, so that memory does not grow with the files.
        with tempfile.TemporaryFile("w+") as ids:
            for batch in intake.documents():
                if room := DOCUMENTS_SHOWN - len(found.documents):
                    found.documents += [_shown(document, analyzer) for document in batch[:room]]
                    _note_files(found, intake.report)
                found.document_count += len(batch)
                print(json.dumps([document.id for document in batch]), file=ids)
                on_progress(found, intake.dataset.progress)
            topics, qrels = intake.topics_and_qrels(_all_ids(intake, ids))
        found.topics = [[topic.id, _start(topic.query)] for topic in topics[:TOPICS_SHOWN]]
        found.topic_count, found.judgment_count = len(topics), sum(map(len, qrels.values()))
    except Refusal as refusal:
        found.error = str(refusal)
    _note_files(found, intake.report)
    found.notices = intake.report.notices
    return found


def _all_ids(intake: Intake, added: IO[str]) -> Iterator[str]:
    if intake.keeps_documents:
        yield from (id for _, id in in_order(intake.collection.documents(), "external_id"))
    added.seek(0)
    for line in added:
        yield from json.loads(line)


def _note_files(found: Preview, report: formats.Report) -> None:
    found.file_count = report.file_count
    found.files = [
        asdict(file)
        | {name: _names(getattr(file, name)) for name in ("columns", "text_columns")}
        | {name: _start(getattr(file, name)) for name in ("id_column", "title_column")}
        for file in report.files
    ]


def _shown(document: formats.Document, analyzer: Analyzer) -> dict[str, Any]:
    # Which word pairs are frequent is known only once every document is counted.
    terms = analyzer(document.content[: 10 * CHARACTERS_SHOWN])
    phrases = [term for term in terms if " " in term and analyzer.is_phrase(term)]
    terms = phrases + [term for term in terms if " " not in term]
    metadata = list(document.metadata.items())[:COLUMNS_SHOWN]
    return {
        "id": document.id,
        "title": _start(document.title),
        "text": _start(document.text),
        "metadata": [[_start(name), _start(value)] for name, value in metadata],
        "terms": terms[:TERMS_SHOWN] + ["…"] * (len(terms) > TERMS_SHOWN),
    }


def _names(columns: list[str]) -> list[str]:
    return [_start(name) for name in columns[:COLUMNS_SHOWN]]


def _start(text: str) -> str:
    return formats.one_line(text[:CHARACTERS_SHOWN]) + "…" * (len(text) > CHARACTERS_SHOWN)
