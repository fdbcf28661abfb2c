"""Who may do what. An experiment that one may not see does not exist."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from experiments.models import Experiment
from search.models import Collection


def visible(request: HttpRequest, pk: int) -> Experiment:
    experiments = Experiment.visible_to(request.user).select_related("version__collection", "owner")
    return get_object_or_404(experiments, pk=pk)


def owned(request: HttpRequest, pk: int) -> Experiment:
    return get_object_or_404(Experiment.owned_by(request.user), pk=pk)


def may_use_collection(request: HttpRequest, experiment: Experiment) -> bool:
    """Sharing an experiment shares its results, and not the collection's text."""
    return Collection.visible_to(request.user).filter(pk=experiment.version.collection_id).exists()
