import pytest

from experiments import services
from experiments.design import Design
from experiments.evaluation import SimulatedSearcher
from experiments.models import Experiment


@pytest.fixture
def start(owner, demo):
    """Queues an experiment on the demo. Other keywords are the searcher's."""

    def start(*systems, runs=(), protocol="residual", baseline="no-feedback", name="", **person):
        person = SimulatedSearcher(**{"judge": 3} | person)
        design = Design.of(systems, person, protocol, "AP P@5", baseline)
        return services.create(owner, name, demo, design, runs)

    return start


@pytest.fixture
def finished(start, run_jobs):
    def finished(*systems, **options):
        experiment = start(*systems, **options)
        run_jobs()
        experiment = Experiment.objects.get(pk=experiment.pk)
        assert experiment.state == "done", list(experiment.jobs.values_list("error"))
        return experiment

    return finished
