"""A collection's index versions: what changed in each, and what keeps its data."""

from dataclasses import dataclass

from search.corpus.deleting import described
from search.indexing import pruning
from search.models import Collection, IndexVersion, Job, User

SETTINGS = {
    "language": "language",
    "normalize": "Unicode normalisation",
    "lowercase": "letter case",
    "stopwords": "stop words",
    "stemming": "stemming",
    "fold_accents": "accents",
    "phrases": "key phrases",
    "pairs": "word pairs",
}


@dataclass
class Entry:
    version: IndexVersion
    changes: list[str]
    pins: list[str]


def entry(version: IndexVersion, user: User) -> Entry:
    pins = [described(row, user) for row in pruning.pins(version)]
    if count := pruning.recent_sessions(version):
        pins.append(f"{count:,} recent search session{'s' * (count != 1)}")
    earlier = version.collection.versions.filter(number__lt=version.number).order_by("number")
    before = earlier.last()
    return Entry(version, _changes(before, version) if before else ["first load"], pins)


def activity(collection: Collection) -> Job | None:
    """The import, edit or build that is under way or, failing that, a last one that failed."""
    work = collection.jobs.filter(queue="index").defer("arguments").order_by("pk")
    if active := work.filter(state__in=Job.ACTIVE).first():
        return active
    latest = work.last()
    return latest if latest and latest.state == Job.State.FAILED else None


def _changes(before: IndexVersion, after: IndexVersion) -> list[str]:
    changes = [
        label for key, label in SETTINGS.items() if before.analysis[key] != after.analysis[key]
    ]
    if before.revision != after.revision:
        growth = after.document_count - before.document_count
        changes.insert(0, f"documents ({growth:+,})".replace("-", "−") if growth else "documents")
    if (before.stemmer, before.format) != (after.stemmer, after.format):
        changes.append("irlab’s stemmer or index format")
    return changes
