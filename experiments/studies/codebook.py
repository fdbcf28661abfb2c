"""The exported tables' columns, in order, and what each means."""

from collections.abc import Iterator

from experiments.studies.models import Study
from experiments.studies.outcomes import qrel_set_of
from experiments.studies.questionnaires import likert_labels

_WHO = {"participant": "The participant's number, which is no platform's id."}
_TASK = _WHO | {
    "position": "The task's place in the sequence, from 1. The practice has 0.",
    "condition": "The condition's name.",
    "topic": "The topic's id.",
}
_ROUND = {"round": "The round's number in its task, from 1."}
_WHEN = {"time": "In UTC, on the server's clock.", "elapsed_ms": "Since the task began."}
_DOCUMENT = {"document": "The document's id."}
_QREL = {"qrel": "The document's grade in the qrel set. Empty if it has none."}

COLUMNS = {
    "participants": _WHO
    | {
        "sequence": "The row of the design's grid, from 1. Empty until screening is passed.",
        "status": "completed, active, dropped-out, screened-out or failed-attention.",
        "excluded": "Why they are excluded from the analysis. Empty if they are not.",
        "analysed": "1 if they completed and are not excluded.",
        "late": "1 if they went on after their place was given up.",
        "other_browser": "1 if they went on in another browser.",
        "failed_checks": "Attention checks failed.",
        "consented": "When they consented, in UTC.",
        "ended": "When they reached an ending, in UTC.",
    },
    "tasks": _TASK
    | {
        "analysed": "1 if the participant is analysed and this is not the practice.",
        "started": "In UTC.",
        "timed_out": "1 if the clock ended it. This and the rest are empty if it never ended.",
        "found": "Documents finally marked relevant that are relevant in the qrel set.",
        "precision": "found / marked. Empty if nothing was marked relevant.",
        "recall": "found / the topic's relevant documents in the qrel set.",
        "unjudged": "The share of the marked documents that the qrel set does not list.",
        "marked": "Documents finally marked relevant: grade 1 or more.",
        "judged": "Documents that finally have a grade.",
        "seconds": "From Start to Finish, or to the time limit.",
        "queries": "Queries typed. Refining with the same words is not another.",
        "rounds": "Rankings asked for.",
    },
    "rounds": _TASK
    | _ROUND
    | _WHEN
    | {
        "query": "As typed.",
        "judgments": "Marks in force when it was ranked.",
        "added_terms": "Index terms that the participant added, separated by |.",
        "struck_terms": "Index terms that they struck out, separated by |.",
        "weighted_query": "The final query, as term=weight, separated by |.",
        "shown": "Documents shown, as far as they paged.",
    },
    "impressions": _TASK
    | _ROUND
    | {"page": "From 1.", "rank": "From 1."}
    | _DOCUMENT
    | {"score": "The system's score."}
    | _QREL,
    "judgments": _TASK
    | _ROUND
    | _WHEN
    | _DOCUMENT
    | {
        "state": "graded, unsure or cleared. A change of mind is another row.",
        "grade": "On the study's scale, from 0.",
        "final": "1 for the last marking of this document in this task.",
    }
    | _QREL,
    "events": _TASK
    | _ROUND
    | _WHEN
    | {
        "kind": "start, query, refine, page (came on screen), open, close, judge, leave and return "
        "(focus), accept, strike, unaccept and unstrike (a term), finish or time-up.",
        "subject": "The query, the page's number, the document or the term.",
        "value": "For judge: the grade, unsure or cleared.",
        "dwell_ms": "For open: until it was closed or the page changed, less any time away. "
        "For leave: the time away, which is brief if the page was only loading again.",
    },
    "answers": _TASK
    | {
        "when": "The moment of asking. Outside tasks, position, condition and topic are empty.",
        "key": "The question's key.",
        "number": "The answer to a Likert item, from 1 and never reversed, or to a number.",
        "text": "The chosen option, or what was typed.",
        "passed": "For a check or a screening: 1 or 0.",
        "time": _WHEN["time"],
    },
    "results": {
        "measure": "A column of tasks, a question's key or a score.",
        "primary": "1 for the primary measure.",
        "condition": "The first is the baseline, which the others are tested against.",
        "n": "Values in the analysis.",
        "mean": "Unadjusted.",
        "sd": "Their standard deviation.",
        "test": "adjusted t, Wilcoxon signed-rank or Mann-Whitney.",
        "difference": "From the baseline: adjusted or, for a rank test, Hodges and Lehmann's.",
        "low": "The lower end of the difference's 95% interval, uncorrected.",
        "high": "Its upper end.",
        "effect_size": "Cohen's d or, for a rank test, the rank-biserial correlation.",
        "p": "Two-sided.",
        "statistic": "t, W or U.",
        "df": "The degrees of freedom of t.",
        "p_holm": "Holm-corrected among the primary measure's tests, or among all the others.",
    },
    "assessments": _WHO
    | {"topic": _TASK["topic"]}
    | _DOCUMENT
    | {
        "grade": "On the study's scale, from 0. A change of mind is another row.",
        "time": _WHEN["time"],
        "elapsed_ms": "Since the assessor consented.",
        "final": "1 for the assessor's last marking of this document.",
    },
    "pool": {"topic": _TASK["topic"]}
    | _DOCUMENT
    | {
        "assessors": "How many graded it, without the excluded.",
        "disputed": "1 if their grades differ.",
        "settled": "The researcher's grade, if any.",
        "grade": "What goes into the qrels: the settled grade, or else the majority's.",
    },
    "agreement": {
        "first": "An assessor's number.",
        "second": "Another's.",
        "overlap": "Documents that both graded.",
        "same": "The share of those with the same grade.",
        "kappa": "Cohen's. Empty if only one grade was ever given.",
        "weighted_kappa": "With linear weights.",
    },
}
HEADER = ("table", "column", "meaning")


def tables_of(study: Study) -> list[str]:
    of_assessments = ["assessments", "pool", "agreement"]
    if study.design.is_assessment:
        return ["participants", *of_assessments, "answers"]
    return [name for name in COLUMNS if name not in of_assessments]


def rows(study: Study) -> Iterator[tuple[str, str, str]]:
    design = study.design
    for table in tables_of(study):
        yield from ((table, column, meaning) for column, meaning in COLUMNS[table].items())
    yield "(study)", "collection", f"{study.collection}, index {study.version}"
    yield "(study)", "qrel set", str(qrel_set_of(study) or "none")
    yield "(study)", "withdrawn", f"{study.withdrawn} participants were erased, and have no rows."
    for grade, label in enumerate(design.labels):
        yield "(grade)", str(grade), label
    for each in design.conditions:
        yield "(condition)", each.name, f"{each.system}; controls: {', '.join(each.controls)}"
    for question in design.questions:
        labels = likert_labels(question) if question.type == "likert" else question.options
        options = "; ".join(f"{n} = {label}" for n, label in enumerate(labels, 1) if label)
        score = question.score and f"in the score {question.score}{', reversed' * question.reverse}"
        notes = ", ".join(filter(None, [question.type, question.when, score]))
        yield "(question)", question.key, f"{question.text} ({notes}) {options}".strip()
