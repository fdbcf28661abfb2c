from django.urls import path

from experiments import views
from experiments.models import Experiment
from experiments.report import views as report
from search.accounts.views import share

urlpatterns = [
    path("experiments", views.experiments, name="experiments"),
    path("experiments/new", views.new, name="new-experiment"),
    path("experiments/new/system", views.system_block, name="experiment-system"),
    path("experiments/<int:pk>", views.experiment, name="experiment"),
    path("experiments/<int:pk>/topics", report.topics, name="experiment-topics"),
    path("experiments/<int:pk>/topic", report.topic, name="experiment-topic"),
    path("experiments/<int:pk>/export", report.downloads, name="experiment-export"),
    path("experiments/<int:pk>/prepare", report.prepare, name="experiment-prepare"),
    path("experiments/<int:pk>/files/<name>", report.file, name="experiment-file"),
    path("experiments/<int:pk>/setup", views.setup, name="experiment-setup"),
    path("experiments/<int:pk>/clone", views.new, name="clone-experiment"),
    path("experiments/<int:pk>/again", views.run_again, name="repeat-experiment"),
    path("experiments/<int:pk>/cancel", views.cancel, name="cancel-experiment"),
    path("experiments/<int:pk>/resume", views.resume, name="resume-experiment"),
    path("experiments/<int:pk>/delete", views.delete, name="delete-experiment"),
    path("experiments/<int:pk>/share", share, {"model": Experiment}, name="share-experiment"),
]
