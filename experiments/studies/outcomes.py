"""What each task, and each answer, comes to as a number."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from django.db.models import QuerySet

from experiments.evaluation.contrasts import Observation
from experiments.studies.design import IN_CONDITION, MEASURES, Design
from experiments.studies.models import Answer, Participant, Study, Task
from search import formats
from search.models import QrelSet

SUMMARY = ("relevant", "judged", "seconds", "queries", "rounds")


def qrel_set_of(study: Study) -> QrelSet | None:
    return study.qrel_set or study.collection.qrel_set


def analysed(study: Study, mode: str) -> QuerySet[Participant]:
    return study.participants.filter(mode=mode, status=Participant.Status.COMPLETED, excluded="")


class Scorer:
    def __init__(self, study: Study) -> None:
        qrel_set = qrel_set_of(study)
        self.qrels: formats.Qrels = qrel_set.grades if qrel_set else {}
        self.relevant = {
            topic: {id for id, grade in self.qrels[topic].items() if grade >= 1}
            for topic in study.design.all_topics
            if topic in self.qrels
        }

    def measures(self, topic: str, task: Mapping[str, object]) -> dict[str, object]:
        """From a task's `SUMMARY`. None is undefined: no qrels, or nothing to divide by."""
        values: dict[str, object] = dict.fromkeys(MEASURES)
        marked = task["relevant"]
        if task["seconds"] is None or not isinstance(marked, list):
            return values
        values |= {name: task[name] for name in SUMMARY[1:]} | {"marked": len(marked)}
        if (relevant := self.relevant.get(topic)) is not None:
            found = values["found"] = len(relevant.intersection(marked))
            unjudged = sum(id not in self.qrels[topic] for id in marked)
            values["recall"] = found / len(relevant) if relevant else None
            if marked:
                values |= {"precision": found / len(marked), "unjudged": unjudged / len(marked)}
        return values


def observations(study: Study, mode: str) -> dict[str, list[Observation]]:
    """By measure, for the participants in the analysis. The practice stays out."""
    people, scorer = analysed(study, mode), Scorer(study)
    found: dict[str, list[Observation]] = {name: [] for name in study.design.measures}
    tasks = Task.objects.filter(participant__in=people, position__gt=0)
    cells = {}
    for task in tasks.values("participant", "condition", "topic", "position", *SUMMARY):
        cell = task["participant"], task["condition"], task["topic"], task["position"]
        cells[cell[0], cell[3]] = cell
        for name, value in scorer.measures(task["topic"], task).items():
            if isinstance(value, int | float):
                found[name].append(Observation(*cell, value))
    answers = Answer.objects.filter(participant__in=people, position__gt=0, number__isnull=False)
    rows = answers.values_list("participant", "position", "key", "number")
    questions = study.design.questions
    of_blocks = {n for q in questions if q.when == "after-condition" for n in (q.key, q.score)}
    for (participant, position, name), value in scored(study.design, rows).items():
        if cell_of_task := cells.get((participant, position)):  # unless they finished just now
            each = Observation(*cell_of_task, value)
            found[name].append(each._replace(topic="") if name in of_blocks else each)
    return found


def scored(
    design: Design, answers: Iterable[tuple[int, int, str, float | None]]
) -> dict[tuple[int, int, str], float]:
    """Numeric answers and the scores that they make, by participant, position and name."""
    questions = {question.key: question for question in design.questions}
    parts: dict[tuple[int, int, str], list[float]] = defaultdict(list)
    for participant, position, key, number in answers:
        if number is not None:
            parts[participant, position, key].append(number)
            if (item := questions[key]).score:
                turned = item.points + 1 - number if item.reverse else number
                parts[participant, position, item.score].append(turned)
    return {where: sum(numbers) / len(numbers) for where, numbers in parts.items()}


def backgrounds(study: Study, mode: str) -> dict[str, list[float | str]]:
    """Answers and scores that belong to no condition, by name. Free text is only exported."""
    asked = [q for q in study.design.questions if q.when not in IN_CONDITION]
    answers = Answer.objects.filter(participant__in=analysed(study, mode), position=0)
    found: dict[str, list[float | str]] = {
        name: [] for q in asked if q.type != "text" for name in (q.key, q.score) if name
    }
    numbers = answers.values_list("participant", "position", "key", "number")
    for (_, _, name), value in scored(study.design, numbers).items():
        found[name].append(value)
    for key, text in answers.filter(key__in=found, number=None).values_list("key", "text"):
        found[key].append(text)
    return found
