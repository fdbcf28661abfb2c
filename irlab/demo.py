"""What a new installation starts with."""

from importlib.resources import files

from experiments import services as experiments
from experiments.design import Design
from experiments.evaluation import SimulatedSearcher
from search import jobs
from search.corpus.importing import Files, start_import
from search.models import Collection, User

SYSTEMS = ["bm25 blend", "bm25 rm3 terms=5,10,20,50", "vsm rocchio", "gvsm rocchio", "bim rsj"]
CREDIT = "The demo's documents and topics are model-written and its judgments model-labelled."
NOTE = f"{CREDIT} This is no evidence of which system is better."


def load(owner: User) -> None:
    """Call this inside `jobs.here()`."""
    with jobs.here():  # the experiment needs the finished index
        start_import(owner, "demo", Files([str(files("search") / "demo")]))
    design = Design.of(SYSTEMS, SimulatedSearcher(judge=3, rounds=2))
    collection = Collection.objects.get(name="demo")
    Collection.objects.filter(pk=collection.pk).update(report=[CREDIT])
    experiments.create(owner, "Five kinds of feedback on the demo", collection, design, note=NOTE)
