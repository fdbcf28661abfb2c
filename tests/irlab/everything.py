"""One of everything that an installation stores, made as users make it."""

import tomllib
from importlib.resources import files
from types import SimpleNamespace

from django.test import Client

from experiments import services as experiments
from experiments.design import Design
from experiments.evaluation import SimulatedSearcher
from experiments.studies import design_file, lifecycle
from search import jobs
from search.corpus.importing import Files, start_import
from search.models import Collection, SearchSession
from search.teaching.models import ClassLink
from tests.experiments.studies.conftest import EXAMPLE, SHORT, Visitor


def make_everything(owner, documents=None):
    with jobs.here():
        start_import(owner, "private", Files([str(documents or files("search") / "demo")]))
    collection = Collection.objects.get(name="private")
    design = Design.of(["bm25 rm3"], SimulatedSearcher(judge=3))
    with jobs.here():
        experiment = experiments.create(owner, "private experiment", collection, design)
    _, _, plan = design_file.parse(tomllib.loads(EXAMPLE.read_text()) | SHORT)
    study = lifecycle.launch(lifecycle.create(owner, "private study", collection, plan))
    link = ClassLink.objects.create(collection=collection, name="private class")

    clients = {"owner": Client(), "student": Client()}
    clients["owner"].force_login(owner)
    clients["owner"].post(f"/collections/{collection.pk}/search", {"query": "river bank"})
    clients["student"].post(f"/class/{link.token}", {"query": "river bank"})
    clients["participant"] = Visitor(study, "ann").begin().search("river bank").client
    sessions = dict(zip(clients, SearchSession.objects.order_by("pk"), strict=True))
    for role, session in sessions.items():
        url, [(best, _), *_] = session.get_absolute_url(), session.rounds.get().shown
        action = {"key": "first", "round": 1, "kind": "judge", "subject": best, "mark": 1}
        clients[role].post(f"{url}/record", [action], content_type="application/json")
        clients[role].post(url, {"query": "river bank"})
    return SimpleNamespace(
        collection=collection,
        experiment=experiment,
        study=study,
        link=link,
        clients=clients,
        sessions=sessions,
    )
