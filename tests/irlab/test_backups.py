import json
import threading
import zipfile

import pytest
from django.db import connection

from search.models import Collection, Judgment
from search.sessions.recording import record
from tests.irlab.everything import make_everything
from tests.processes import in_home, irlab, on_test_database, output_of


def tables(backup):
    """jsonb reorders keys, so rows are compared as values."""
    with zipfile.ZipFile(backup) as archive:
        names = [name for name in archive.namelist() if name.endswith(".jsonl")]
        return {name: list(map(json.loads, archive.read(name).splitlines())) for name in names}


def test_everything_comes_back_in_sqlite_and_from_there(no_site, owner, tmp_path, cli):
    """Where the tests run on PostgreSQL, this moves the data out of it and back into it."""
    make_everything(owner)
    here, there = on_test_database(), in_home(tmp_path / "home")
    first, second, third = (tmp_path / name for name in ("first", "second", "third"))
    cli("backup", first)

    output_of(there, "restore", first)
    assert "none differs" in output_of(there, "study", "verify", "private study")
    output_of(there, "backup", second)
    Judgment.objects.all().delete()
    output_of(here, "restore", second, "--replace")
    connection.close()
    cli("backup", third)

    assert len(tables(first)["search_judgment.jsonl"]) == 4  # a header and three rows
    assert tables(first) == tables(second) == tables(third)
    assert Collection.objects.create(name="new", owner=owner, analysis={}).pk  # keys go on


def test_a_backup_while_people_judge_is_of_one_moment(no_site, owner, tmp_path):
    session, stop = make_everything(owner).sessions["owner"], threading.Event()
    document = session.rounds.first().shown[0][0]

    def judge():
        """Each commit holds a judgment and an event."""
        for key in iter(lambda: None if stop.wait(0.002) else Judgment.objects.count(), None):
            action = {"key": key, "round": 1, "subject": document, "mark": 1}
            record(session, [action | {"kind": "judge"}, action | {"kind": "open"}])
        connection.close()

    (judging := threading.Thread(target=judge)).start()
    try:
        output_of(on_test_database(), "backup", tmp_path / "backup")
    finally:
        stop.set()
        judging.join()

    rows = tables(tmp_path / "backup")
    assert len(rows["search_judgment.jsonl"]) - 3 == len(rows["search_event.jsonl"]) > 1


@pytest.mark.parametrize(
    ("damage", "options", "cause"),
    [
        (lambda data: data, [], "has data. Add --replace"),
        (lambda data: data[: len(data) // 2], ["--replace"], "not a whole irlab backup"),
        (lambda data: data[:90_000] + b"???" + data[90_003:], ["--replace"], "not a whole irlab"),
    ],
)
def test_a_refused_restore_changes_nothing(no_site, demo, tmp_path, cli, damage, options, cause):
    cli("backup", backup := tmp_path / "backup")
    before = tables(backup)
    backup.write_bytes(damage(backup.read_bytes()))

    refused = irlab(on_test_database(), "restore", backup, *options)

    assert refused.returncode == 1
    assert cause in refused.stderr
    cli("backup", backup, "--replace")
    assert tables(backup) == before
