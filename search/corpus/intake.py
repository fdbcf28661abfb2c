"""What some files would add to a collection. The preview and the import both read through this."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain

from search import formats
from search.corpus.files import Files
from search.corpus.revisions import batches
from search.errors import Refusal
from search.formats import Qrels, Topic, reconcile
from search.models import Collection


class Mode(StrEnum):
    NEW = "new"
    APPEND = "append"
    REPLACE = "replace"


class Intake:
    """Stream `documents()`, then ask for `topics_and_qrels()`. Nothing is written.

    A collection that does not exist yet is an unsaved one.
    """

    def __init__(self, collection: Collection, files: Files, language: str, mode: Mode) -> None:
        self.collection = collection
        self.dataset = files.dataset(language)
        self.report = self.dataset.report
        self._replaces = mode == Mode.REPLACE
        self._has_documents = bool(files.documents)
        self.keeps_documents = collection.size > 0 and not (self._replaces and files.documents)

    def documents(self) -> Iterator[list[formats.Document]]:
        """Batches of the documents that are new to the collection."""
        if not (self._has_documents or self.collection.size):
            raise Refusal("A new collection needs documents.")
        for batch in batches(self.dataset.documents()):
            yield self._not_yet_held(batch) if self.keeps_documents else batch

    def topics_and_qrels(self, document_ids: Iterable[str]) -> tuple[list[Topic], Qrels]:
        """All that the collection will have. `document_ids` are those it will have, too."""
        topics, qrels = self.dataset.topics(), self.dataset.qrels()
        kept_topics = [] if self._replaces and topics else self.collection.topics()
        kept_qrels = {} if self._replaces and qrels else self.collection.qrels()
        if self._replaces and (self._has_documents or topics):
            if self._has_documents and kept_qrels and self._are_other(topics):
                kept_qrels = {}  # they would be read as judgments of other topics and documents
                self.report.say("The old judgments were set aside with the old topics.")
            for part, kept in (("topics", kept_topics), ("judgments", kept_qrels)):
                if kept:
                    self.report.say(f"The collection keeps its {part}, since none were given.")

        # Topics and qrels are compared for numbering by position only when they first meet.
        if topics and (qrels or not kept_topics):
            topics = reconcile.numbered_as_judged(topics, qrels or kept_qrels, self.report)
        elif qrels and not kept_qrels:
            kept_topics = reconcile.numbered_as_judged(kept_topics, qrels, self.report)
        topics = self._merged_topics(kept_topics, topics)
        if not qrels:  # the kept ones are checked against what the collection has become
            qrels, kept_qrels = kept_qrels, {}
        if qrels:
            qrels = reconcile.respelt(qrels, topics, document_ids, self.report, kept_qrels)
        return topics, self._merged_qrels(kept_qrels, qrels)

    def _are_other(self, topics: list[Topic]) -> bool:
        old = [topic.query for topic in self.collection.topics()]
        return bool(topics and old) and old != [topic.query for topic in topics]

    def _not_yet_held(self, batch: list[formats.Document]) -> list[formats.Document]:
        rows = self.collection.documents().filter(external_id__in=[d.id for d in batch])
        held = {row.external_id: row.as_document() for row in rows}
        for document in batch:
            if document.id not in held:
                continue
            if held[document.id] == document:
                self.report.count("Documents that the collection already had", document.id)
            elif self.dataset.options.keep_first:
                finding = "Documents were left out because the collection has one with their id"
                self.report.count(finding, document.id)
            else:
                raise Refusal(
                    f"The collection already has a different document with the id “{document.id}”. "
                    "Edit or delete that one, choose to keep the first, or replace all documents."
                )
        return [document for document in batch if document.id not in held]

    def _merged_topics(self, kept: list[Topic], given: list[Topic]) -> list[Topic]:
        merged: dict[str, Topic] = {}
        for topic in chain(kept, given):
            if topic.id in merged:
                self.report.count("Topics that the collection already had", topic.id)
            if merged.setdefault(topic.id, topic) != topic:
                raise Refusal(
                    f"The collection already has a different topic with the id “{topic.id}”. "
                    "Edit or delete that one, or replace all topics."
                )
        return list(merged.values())

    def _merged_qrels(self, kept: Qrels, given: Qrels) -> Qrels:
        merged = {topic: dict(grades) for topic, grades in kept.items()}
        for topic, grades in given.items():
            held = merged.setdefault(topic, {})
            for id, grade in grades.items():
                if id in held:
                    self.report.count("Judgments that the collection already had", f"{topic} {id}")
                if held.setdefault(id, grade) != grade:
                    raise Refusal(
                        f"The collection grades document “{id}” {held[id]} for topic “{topic}”, "
                        f"and the new judgments grade it {grade}. Remove that line, or replace "
                        "all judgments."
                    )
        return merged
