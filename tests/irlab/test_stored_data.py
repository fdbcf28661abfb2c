"""What version 0.1 stored must open, whole, in every later one. Never make these files again.

They hold part of the demo, three search sessions, an experiment, a class link, and a study with
one participant under way and one finished.
"""

import csv
import json
import shutil
from pathlib import Path

import pytest
from django.db import connection

from search.models import SearchSession, User
from tests.processes import in_home, on_test_database, output_of

STORED = Path(__file__).parent / "stored" / "0.1"


def test_a_data_home_opens(embedded, tmp_path):
    shutil.copy(STORED / "irlab.sqlite3", tmp_path)
    env = in_home(tmp_path)

    found = output_of(env, "search", "private", "river bank", "--model", "gvsm", "--json")
    best = json.loads(found)["results"][0]
    assert best == {"id": "d182", "score": pytest.approx(0.5305, abs=1e-4)}

    assert "4 rankings: none differs" in output_of(env, "study", "verify", "private study")
    output_of(env, "study", "export", "private study", tmp_path)
    with (tmp_path / "tasks.csv").open(encoding="utf-8-sig") as file:
        tasks = [(row["condition"], row["topic"], row["found"]) for row in csv.DictReader(file)]
    assert tasks == [("control", "2", ""), ("feedback", "2", "1"), ("control", "3", "0")]


def test_a_backup_opens_and_its_pages_show(no_site, client_of):
    output_of(on_test_database(), "restore", STORED / "backup.zip")
    connection.close()
    web = client_of(User.objects.get())

    resumed = web.get("/sessions/1", follow=True).context
    assert [row.id for row in resumed["results"][:3]] == ["d038", "d182", "d020"]
    assert [(row.id, row.mark) for row in resumed["judged"]] == [("d168", "1")]
    assert web.post("/sessions/1", {"query": "jaguar"}, follow=True).context["results"]
    assert SearchSession.objects.get(pk=1).rounds.count() == 3

    assert "0.5412" in web.get("/experiments/1").text
    assert "river bank" in web.get("/experiments/1/topic?id=1").text
    assert "private class" in web.get("/collections/1/classes").text
    assert "feedback" in web.get("/studies/1/results").text
