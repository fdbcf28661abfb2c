"""Writing a collection in BEIR's layout."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from search.formats.options import TOPIC_FIELDS
from search.formats.qrels import BEIR_HEADER
from search.formats.shapes import Document, Qrels, Topic

_encode = json.JSONEncoder(ensure_ascii=False).encode  # json.dumps would make one for each line


def write_beir(
    target: Path | str | IO[bytes],
    documents: Iterable[Document],
    topics: Sequence[Topic] = (),
    qrels: Qrels | None = None,
) -> None:
    """Write a folder, or a zip archive if the target is an open file or its name ends in .zip."""
    files = {"corpus.jsonl": map(_document_line, documents)}
    if topics:
        files["queries.jsonl"] = map(_topic_line, topics)
    if qrels:
        files["qrels/test.tsv"] = map(_tsv_line, _judgment_rows(qrels))
    if isinstance(target, Path | str) and Path(target).suffix.lower() != ".zip":
        for name, lines in files.items():
            path = Path(target, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8", newline="") as file:
                file.writelines(lines)
        return
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, lines in files.items():
            member = archive.open(name, "w", force_zip64=True)
            with io.TextIOWrapper(member, encoding="utf-8", newline="") as text:
                text.writelines(lines)


def _document_line(document: Document) -> str:
    id, text, title, metadata = document
    return _json_line({"_id": id, "title": title, "text": text, "metadata": metadata})


def _topic_line(topic: Topic) -> str:
    parts = {name: getattr(topic, name) for name in TOPIC_FIELDS if getattr(topic, name)}
    return _json_line({"_id": topic.id, "text": topic.query, "metadata": parts})


def _json_line(fields: dict[str, object]) -> str:
    return _encode(fields) + "\n"


def _judgment_rows(qrels: Qrels) -> Iterator[Sequence[object]]:
    yield BEIR_HEADER
    for topic, grades in qrels.items():
        for document, grade in grades.items():
            yield topic, document, grade


def _tsv_line(row: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter="\t", lineterminator="\n").writerow(row)
    return line.getvalue()
