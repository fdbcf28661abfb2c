"""Documents, topics and qrels that are loaded together."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from search.formats import columns, documents, qrels, topics
from search.formats.archives import Walk, read_one
from search.formats.companions import Companions
from search.formats.documents import Placed
from search.formats.duplicates import distinct
from search.formats.irdatasets import Catalogued, may_be_name
from search.formats.options import Options
from search.formats.reconcile import reconcile
from search.formats.report import Report
from search.formats.shapes import Document, FormatError, Qrels, Record, Topic
from search.formats.source import Origin, Source

T = TypeVar("T")


class Dataset:
    """Stream `documents()`, then ask for `topics_and_qrels()`; `report` fills up on the way.

    Each of `documents` is a file, a folder, an archive or, as a string, a name in ir_datasets.
    """

    def __init__(
        self,
        documents: Sequence[Path | str] = (),
        topics: Path | str | None = None,
        qrels: Path | str | None = None,
        options: Options | None = None,
    ) -> None:
        self.options = options or Options()
        self.report = Report()
        self.progress = 0.0
        self._inputs = [documents] if isinstance(documents, str | Path) else list(documents)
        self._given = {"topics": topics, "qrels": qrels}
        self._companions: Companions | None = None
        self._catalogued: list[Catalogued] = []
        self._reading: Walk | Catalogued | None = None

    def documents(self) -> Iterator[Document]:
        """Checked documents with distinct ids. Each call starts the report afresh."""
        self.report.clear()
        self.progress, count = 0.0, 0
        for batch in distinct(self._placed(), self.report, self.options.keep_first):
            self.progress = max(self.progress, self._reading.progress if self._reading else 0)
            count += len(batch)
            yield from batch
        if self._inputs and not count:
            names = ", ".join(Path(path).absolute().name for path in self._inputs)
            raise FormatError(" ".join([f"{names}: holds no documents.", *self.report.notices]))
        self._note_whole_files(count)
        self.progress = 1.0

    def _note_whole_files(self, count: int) -> None:
        """Any text can be read as one document, so say where that is unlikely to be meant."""
        files = self.report.files
        whole = [file.name for file in files if file.format in ("text", "html")]
        if count == 1 and whole:
            self.report.say(
                f"{whole[0]} was read as one document. If it holds many, choose its format: "
                "TSV gives a document a line."
            )
        elif any(file.format in ("smart", "trec") for file in files):
            self.report.count_all("Other files were read as one document each", whole)

    def _placed(self) -> Iterator[Placed]:
        for source in self._document_files():
            yield from documents.read(source)
        for entry in self._catalogued:
            self._reading = entry
            origin, records = entry.open("documents", self.options)
            yield from documents.checked(origin, columns.documents(origin, records))

    def _document_files(self) -> Iterator[Source]:
        names = [n for n in self._inputs if may_be_name(n) and not os.path.lexists(n)]
        self._catalogued = [Catalogued(str(name), self.report) for name in names]
        paths = [Path(path) for path in self._inputs if path not in names]
        self._reading, companions = Walk(paths, self.options, self.report), Companions(self.report)
        for source in self._reading:
            is_alone = len(paths) == 1 and not source.is_member
            if is_alone or not companions.take(source):
                yield source
        self._companions = companions

    def topics_and_qrels(
        self, document_ids: Iterable[str], known_topics: Sequence[Topic] = ()
    ) -> tuple[list[Topic], Qrels]:
        """The topics, which are `known_topics` if this dataset has none, and qrels that fit them.

        `document_ids` are all of the collection's, and are read only if there are qrels.
        """
        found, judgments = self.topics() or list(known_topics), self.qrels()
        return reconcile(found, judgments, document_ids, self.report) if judgments else (found, {})

    def topics(self) -> list[Topic]:
        """As their file has them, not yet reconciled with the qrels."""
        return self._read("topics", topics.read, topics.from_records) or []

    def qrels(self) -> Qrels:
        return self._read("qrels", qrels.read, qrels.from_records) or {}

    def _read(
        self,
        holds: str,
        from_file: Callable[[Source], T],
        from_records: Callable[[Origin, Iterator[Record]], T],
    ) -> T | None:
        if self._companions is None:  # the documents were not read to their end
            deque(self._document_files(), maxlen=0)
        options = self.options
        if self._inputs or (holds == "qrels" and self._given["topics"]):
            options = replace(
                options, format=None, id_column=None, title_column=None, text_columns=()
            )

        def read(source: Source) -> T:
            source.options = options
            if self._inputs and options.encoding:  # it is the documents'; Unicode stays Unicode
                source.options = replace(options, encoding=None)
                source.code_pages = [options.encoding]
            return from_file(source)

        path = self._given[holds]
        companion = self._companions and self._companions.choose(holds, is_given=bool(path))
        if path:
            return read_one(path, read, options, self.report)
        if companion:
            return read(companion)
        for entry in self._catalogued:
            if entry.has(holds):
                return from_records(*entry.open(holds, options))
        return None
