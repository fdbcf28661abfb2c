"""Every URL, as a stranger, a participant, a student, another researcher and the owner."""

import io
import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from experiments.studies.models import Participant, Task
from search import jobs
from search.corpus.files import Files
from search.corpus.uploads import Upload
from search.models import Job
from tests.irlab.everything import make_everything

ROLES = {"stranger", "participant", "student", "researcher", "owner"}
# Those in the first group guard themselves: by a password, a token or a code.
ANYONE = """
    sign-in sign-out welcome health language system-fields blackboard class-enter class-blackboard
    join join-step join-declined join-withdraw"""
RESEARCHERS = """
    collections upload sessions password researchers experiments new-experiment experiment-system
    studies new-study"""
OWNER = """
    preview collection share-collection collection-activity analysis versions export-collection
    delete-collection add-files documents document edit-document delete-document topics edit-topic
    delete-topic search job cancel-job job-file terms postings analysis-steps correlations
    correlations-file compare classes class class-system class-revoke class-judgments
    experiment experiment-topics experiment-topic experiment-export experiment-prepare
    experiment-file experiment-setup clone-experiment repeat-experiment cancel-experiment
    resume-experiment delete-experiment share-experiment
    study study-design study-file study-section study-descriptions study-ending study-condition
    study-question move-conditions move-questions study-state study-clone study-test study-pilot
    study-links share-study study-participants study-participant study-exclude study-task
    study-payments study-platform study-results study-plot study-choose-qrels study-settle
    study-qrels study-save-qrels study-data study-export study-verify"""
SEARCHER = """
    session record session-qrels round round-page round-document why related compare-round flow"""
NAMES = {"files": "means.csv", "settings": "texts", "endings": "completed", "results": "condition"}


def routes(patterns=None, prefix=""):
    for each in patterns or get_resolver().url_patterns:
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield each.name, f"/{prefix}{each.pattern}"


@pytest.fixture
def world(owner, outsider, client_of):
    world = make_everything(owner)
    world.clients |= {"stranger": Client(), "researcher": client_of(outsider)}
    upload = Upload(owner, "next", Files.uploaded([SimpleUploadedFile("a.txt", b"private words")]))
    with jobs.here():
        world.job = upload.start_preview()
    Job.objects.filter(pk=world.job.pk).update(
        result=world.job.result | jobs.Run(world.job).export("private.txt", io.BytesIO(b"private"))
    )
    world.upload = upload.files.upload
    return world


def filled(route, world, session=None):
    """The route's address for the owner's things, with whatever any page reads from a query."""
    session = session or world.sessions["owner"]
    first = route.split("/")[1]
    things = {"collections": world.collection, "experiments": world.experiment, "jobs": world.job}
    values = {
        "pk": (things | {"studies": world.study, "sessions": session}).get(first, world.job).pk,
        "token": world.link.token if first == "class" else world.study.token,
        "key": world.upload,
        "link_pk": world.link.pk,
        "who": Participant.objects.get().pk,
        "task": Task.objects.first().pk,
        "name": NAMES.get(route.split("/")[-2]),
        "suffix": "svg",
        "number": 0 if "questions" in route else 1,
    }
    path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: str(values.get(found[1], 1)), route)
    document = session.rounds.last().shown[0][0]
    id = "2" if "topic" in route else document
    ids = f"collection={world.collection.pk}&qrel_set={world.collection.qrel_set_id}"
    measure = "found" if first == "studies" else "AP"
    return f"{path}?id={id}&{ids}&topic=2&term=bank&measure={measure}&sequence=1"


def answers(client, url):
    """What GET and POST get, other than refusals. What they change is undone."""
    for method in (client.get, client.post):
        with transaction.atomic():
            cookies = client.cookies.copy()
            response = method(url, dict(parse_qsl(urlsplit(url).query)))
            transaction.set_rollback(True)
        client.cookies.update(cookies)
        sent_to_sign_in = re.match("/sign-in|/admin/login", response.get("Location", ""))
        if response.status_code not in (403, 404, 405) and not sent_to_sign_in:
            yield b"".join(response) if response.streaming else response.content


def test_every_url_has_a_known_audience():
    names = [name for name, route in routes() if not route.startswith("/admin/")]
    assert sorted(names) == sorted(f"{ANYONE} {RESEARCHERS} {OWNER} {SEARCHER}".split())


def test_only_its_audience_gets_in(world):
    faults = []
    for name, route in routes():
        if route.startswith("/admin/"):
            continue
        sessions = world.sessions.items() if name in SEARCHER.split() else [("owner", None)]
        for holder, session in sessions:
            url = filled(route, world, session)
            got = {role: list(answers(world.clients[role], url)) for role in sorted(ROLES)}
            admitted = {role for role in ROLES if got[role]}
            if name in ANYONE.split():
                admitted = audience = ROLES
            else:
                audience = {"owner", "researcher"} if name in RESEARCHERS.split() else {holder}
            # A study hides some pages of a search session even from its participant.
            if admitted != audience and not (holder == "participant" and not admitted):
                faults.append(f"{url} let in {sorted(admitted)}")
            if not name.startswith(("class-", "join")):  # whose links were given out
                others = ROLES - {"owner", holder}
                faults += [f"{url} told {r}" for r in others if b"private" in b"".join(got[r])]
    assert not faults, "\n".join(faults)


def test_the_admin_is_for_superusers(world):
    for name, route in routes():
        if route.startswith("/admin/") and name != "login":
            url = re.sub(r"\(\?P<app_label>.*\)", "search", route).replace("^", "").replace("$", "")
            url = re.sub(r"\(\?P<url>.*\)|<[\w:]+>", "1", url)
            for role in ROLES - {"owner"}:
                response = world.clients[role].get(url, follow=True)
                assert re.match("/admin/login|/sign-in", response.redirect_chain[-1][0]), url
    assert world.clients["owner"].get("/admin/").status_code == 200
