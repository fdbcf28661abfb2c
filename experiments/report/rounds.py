"""One system's search on one topic, round by round."""

from dataclasses import dataclass, field

import numpy as np

from experiments.evaluation import Outcome, Trial
from experiments.models import Experiment
from experiments.report.data import Report, removed_documents
from search.engine import Judgment
from search.indexing import open_index, searcher_for
from search.models import Document

SHOWN_OF_A_RUN = 20
SHOWN_TERMS = 12


@dataclass
class Reading:
    id: str
    truth: int | None  # the qrels' grade
    given: int | None  # the searcher's; nobody reads an uploaded run
    document: Document | None = None

    @property
    def relevant(self) -> bool:
        return (self.truth or 0) >= 1

    @property
    def mistaken(self) -> bool:
        return self.given is not None and (self.given >= 1) != self.relevant


@dataclass
class Step:
    number: int
    readings: list[Reading]
    values: list[tuple[str, float]]  # by measure; empty if the topic was left out
    terms: list[tuple[str, float]] = field(default_factory=list)

    @property
    def relevant(self) -> int:
        return sum(reading.relevant for reading in self.readings)


class Search:
    def __init__(self, experiment: Experiment, report: Report, row: int, topic: int) -> None:
        self.experiment, self.report, self.topic = experiment, report, topic
        self.row = report.rows[row]
        self.source = self.row.source(topic)
        self.outcome: Outcome = experiment.outcomes.get(
            system=self.source, topic=topic
        ).as_outcome()
        self.ids = open_index(experiment.version).ids
        self.trial = None
        if topic in report.measured:
            outcomes = {report.topics[topic]: self.outcome}
            removed = removed_documents(experiment)
            self.trial = Trial({"": outcomes}, report.protocol, removed=removed)

    def step(self, number: int) -> Step:
        ranking, read, grades = self.outcome.rounds[number]
        given: list[int | None] = grades.tolist()
        if self.row.uploaded:
            read = ranking[:SHOWN_OF_A_RUN]
            given = [None] * len(read)
        names = [self.ids[at] if at >= 0 else "(not in the collection)" for at in read.tolist()]
        truths = [None if np.isnan(each) else int(each) for each in self.outcome.true_grades(read)]
        values = self.trial.evaluate(self.report.measures, number)[""].items() if self.trial else ()
        return Step(number, list(map(Reading, names, truths, given)), list(values))

    def add_text(self, step: Step, query: str) -> None:
        """The documents, and the query's terms: for those who may read the collection."""
        version = self.experiment.version
        rows = version.documents().filter(external_id__in=[each.id for each in step.readings])
        documents = {row.external_id: row for row in rows}
        for reading in step.readings:
            reading.document = documents.get(reading.id)
        if self.row.uploaded:
            return
        judgments = [
            Judgment(id, grade, number)
            for number, earlier in enumerate(self.outcome.rounds[: step.number], 1)
            for id, grade in zip(
                self.ids.take(earlier.judged), earlier.grades.tolist(), strict=True
            )
        ]
        searcher = searcher_for(version, self.experiment.design.systems[self.source])
        ranking = searcher.search(query, judgments, top=1)
        words, weights = ranking.words, list(ranking.query.items())[:SHOWN_TERMS]
        step.terms = [(words[term], weight) for term, weight in weights]
