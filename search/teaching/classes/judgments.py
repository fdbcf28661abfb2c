"""What a class has judged, and how far its students agree."""

from collections import Counter
from dataclasses import dataclass, field
from math import comb
from typing import NamedTuple

from search.agreement import krippendorff_alpha
from search.models import Judgment, Round
from search.teaching.models import ClassLink

Grades = dict[int, int | None]  # by student's number; None is unsure


class Agreement(NamedTuple):
    shared: int  # documents that two or more students graded
    percent: float | None  # of the pairs of grades given to the same document
    alpha: float


@dataclass
class Need:
    """Judgments can be compared only for the same topic or, without one, the same first query."""

    topic: str
    query: str
    documents: dict[str, Grades] = field(default_factory=dict)

    @property
    def students(self) -> int:
        return len({student for grades in self.documents.values() for student in grades})

    def tallies(self) -> list[tuple[str, int, int, int]]:
        """Each document's relevant, not relevant and unsure marks, the most judged first."""
        counts = ((id, Counter(grades.values())) for id, grades in self.documents.items())
        rows = [(id, count[1], count[0], count[None]) for id, count in counts]
        return sorted(rows, key=lambda row: (-sum(row[1:]), -row[1]))


def needs(link: ClassLink) -> list[Need]:
    """With each student's latest mark of each document. Students are numbered as they came."""
    actors = link.students.order_by("pk").values_list("actor", flat=True)
    numbers = {actor: number for number, actor in enumerate(actors, 1)}
    found: dict[tuple[str, str], Need] = {}
    need_of: dict[int, Need] = {}
    firsts = Round.objects.filter(session__actor__student__link=link, number=1).order_by("pk")
    for session, topic, query in firsts.values_list(
        "session", "session__topic__external_id", "query"
    ):
        key = (topic, "") if topic else ("", " ".join(query.casefold().split()))
        need_of[session] = found.setdefault(key, Need(topic or "", query))

    # Clearing a mark in one session must leave the same student's mark in another standing.
    marks: dict[tuple[int, int, str], int | None] = {}
    made = Judgment.objects.filter(session__actor__student__link=link).order_by("pk")
    rows = made.values_list("session", "session__actor", "document", "state", "grade")
    for session, actor, document, state, grade in rows:
        marks.pop((session, actor, document), None)
        if state != Judgment.State.CLEARED:
            marks[session, actor, document] = grade
    for (session, actor, document), grade in marks.items():
        if session in need_of and actor in numbers:  # others came while this was being read
            need_of[session].documents.setdefault(document, {})[numbers[actor]] = grade
    return sorted((need for need in found.values() if need.documents), key=lambda n: -n.students)


def agreement(*among: Need) -> Agreement:
    graded = (
        [grade for grade in grades.values() if grade is not None]
        for need in among
        for grades in need.documents.values()
    )
    units = [unit for unit in graded if len(unit) > 1]
    pairs = sum(comb(len(unit), 2) for unit in units)
    alike = sum(comb(count, 2) for unit in units for count in Counter(unit).values())
    return Agreement(len(units), 100 * alike / pairs if pairs else None, krippendorff_alpha(units))
