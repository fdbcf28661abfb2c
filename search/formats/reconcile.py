"""Making topics, qrels and documents agree on their ids, and reporting where they do not."""

from collections.abc import Container, Iterable

from search.formats.ids import loose, match_ids
from search.formats.report import Report
from search.formats.shapes import Qrels, Topic


def reconcile(
    topics: list[Topic], qrels: Qrels, document_ids: Iterable[str], report: Report
) -> tuple[list[Topic], Qrels]:
    topics = numbered_as_judged(topics, qrels, report)
    return topics, respelt(qrels, topics, document_ids, report)


def numbered_as_judged(topics: list[Topic], qrels: Qrels, report: Report) -> list[Topic]:
    """Cranfield's queries run 001, 002, 004 ... 365, and its judgments 1 to 225."""
    positions = {str(position) for position in range(1, len(topics) + 1)}
    if not {loose(id) for id in qrels} == positions != {loose(topic.id) for topic in topics}:
        return topics
    report.say(
        f"The judgments number the topics 1 to {len(topics)} and the topics' own ids do not, "
        "so the topics were numbered by position."
    )
    return [topic._replace(id=str(position)) for position, topic in enumerate(topics, 1)]


def respelt(
    qrels: Qrels,
    topics: list[Topic],
    document_ids: Iterable[str],
    report: Report,
    judged_elsewhere: Container[str] = (),
) -> Qrels:
    """The qrels with each id as its topic or document spells it."""
    if topics:
        topic_ids = _matched("topic", list(qrels), (topic.id for topic in topics), report)
        qrels = {topic_ids.get(topic, topic): grades for topic, grades in qrels.items()}
        unjudged = (t.id for t in topics if t.id not in qrels and t.id not in judged_elsewhere)
        report.count_all("Topics with no judgments", unjudged)
    judged = list(dict.fromkeys(id for grades in qrels.values() for id in grades))
    ids = _matched("document", judged, document_ids, report)
    return {
        topic: {ids.get(id, id): grade for id, grade in grades.items()}
        for topic, grades in qrels.items()
    }


def _matched(kind: str, judged: list[str], known: Iterable[str], report: Report) -> dict[str, str]:
    matches = match_ids(judged, known)
    report.count_all(
        f"Judged {kind} ids were matched to another spelling",
        (f"{id} to {matches[id]}" for id in judged if matches.get(id, id) != id),
    )
    report.count_all(
        f"Judged {kind}s that the collection lacks; their judgments were kept",
        (id for id in judged if id not in matches),
    )
    return matches
