"""Platform ids, exclusion and erasure."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from experiments.studies.models import Mode, Participant, Study
from experiments.studies.submissions import read_submissions
from search import formats, jobs
from search.errors import Refusal
from search.models import Actor, Job

PAYMENT_COLUMNS = (
    *("participant_id", "study_id", "submission_id", "status", "code"),
    *("started", "ended", "minutes", "participant"),
)


def erase(participant: Participant) -> None:
    """Everything about them goes, and the study counts one more withdrawal."""
    study = participant.study
    with transaction.atomic():
        study.locked()
        erased, _ = Actor.objects.filter(pk=participant.actor_id).delete()
        if erased and participant.mode == Mode.REAL:
            Study.objects.filter(pk=study.pk).update(withdrawn=F("withdrawn") + 1)
    if participant.mode == Mode.REAL:
        discard_exports(study)
        scrub_files()


def scrub_files() -> None:
    """Deleted rows stay in SQLite's file and its log until the log is written back and emptied.

    Writers wait for this, so it has a connection of its own that soon gives up, as under a backup.
    """

    def empty_log() -> None:
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=2)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    if connection.vendor == "sqlite":
        transaction.on_commit(empty_log)


def with_code(study: Study, typed: str) -> Participant | None:
    code = re.sub(r"[^A-Z0-9]", "", typed.upper())
    return study.participants.filter(withdrawal_code=code).first()


def export_key(study: Study) -> str:
    return f"study-export:{study.pk}:"


def discard_exports(study: Study) -> None:
    """Files that wait for download would keep what was just erased."""
    exports = Job.objects.filter(key__startswith=export_key(study))
    jobs.cancel(exports.filter(state=Job.State.RUNNING))
    for result in exports.values_list("result", flat=True):
        if path := result.get("file"):
            default_storage.delete(path)


def purge_ids(study: Study) -> int:
    if study.state == Study.State.OPEN:
        raise Refusal("Pause or close the study first: the ids keep people from taking part twice.")
    active = study.identities.filter(participant__status=Participant.Status.ACTIVE)
    if active.filter(participant__held_until__gt=timezone.now()).exists():
        raise Refusal("Someone is still taking part, and could not be paid. Wait for them to end.")
    count, _ = study.identities.all().delete()
    scrub_files()
    return count


def payments(study: Study) -> Iterator[tuple[object, ...]]:
    """The one table that links platform ids to participants' numbers."""
    for each in study.identities.select_related("participant").order_by("person"):
        who = each.participant
        code = study.design.endings[who.status].code if who.ended else ""
        minutes = round((who.ended - who.consented).total_seconds() / 60, 1) if who.ended else None
        ids = each.person, each.platform_study, each.submission
        yield *ids, who.standing, code, who.consented, who.ended, minutes, who.number


def set_excluded(participant: Participant, reason: str) -> None:
    """An empty reason takes them back in."""
    if not reason and participant.study.design.is_assessment:
        raise Refusal("An excluded assessor's documents go to others, so this cannot be undone.")
    Participant.objects.filter(pk=participant.pk).update(excluded=formats.clean(reason)[:200])


def exclude_returned(study: Study, path: Path) -> tuple[int, int]:
    """From the platform's submissions. Gives how many are ours, and how many of those returned."""
    submissions = read_submissions(path)
    listed = {(each.participant, each.id): each.is_returned for each in submissions}
    # Without both submission ids, someone counts as returned if every try of theirs was.
    by_person: dict[str, bool] = {}
    for each in submissions:
        by_person[each.participant] = by_person.get(each.participant, True) and each.is_returned
    ours = study.identities.values_list("participant", "person", "submission")
    returned = {
        pk: listed.get((person, submission), by_person[person])
        for pk, person, submission in ours
        if person in by_person
    }
    if not returned:
        raise Refusal(f"{path.name} has no participant id of this study. Is it another study's?")
    keys = [pk for pk, has_returned in returned.items() if has_returned]
    study.participants.filter(pk__in=keys).update(excluded="returned")
    return len(returned), len(keys)
