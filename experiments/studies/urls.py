from django.urls import include, path

from experiments.studies.models import Study
from experiments.studies.views import designing, people, results, running, taking_part
from search.accounts.views import share

of_one_study = [
    path("design", designing.design, name="study-design"),
    path("design/file", designing.file, name="study-file"),
    path("design/settings/<slug:name>", designing.section, name="study-section"),
    path("design/descriptions", designing.descriptions, name="study-descriptions"),
    path("design/endings/<slug:name>", designing.ending, name="study-ending"),
    path("design/conditions/<int:number>", designing.condition, name="study-condition"),
    path("design/questions/<int:number>", designing.question, name="study-question"),
    *(
        path(
            f"design/{part}/<int:number>/move", designing.rearrange, {"part": part}, f"move-{part}"
        )
        for part in ("conditions", "questions")
    ),
    path("state", running.change_state, name="study-state"),
    path("clone", running.clone, name="study-clone"),
    path("test", running.test, name="study-test"),
    path("pilot", running.pilot, name="study-pilot"),
    path("links", running.personal_links, name="study-links"),
    path("share", share, {"model": Study}, name="share-study"),
    path("participants", people.participants, name="study-participants"),
    path("participants/<int:who>", people.participant, name="study-participant"),
    path("participants/<int:who>/exclude", people.exclude, name="study-exclude"),
    path("participants/tasks/<int:task>", people.task, name="study-task"),
    path("payments", people.payments, name="study-payments"),
    path("platform", people.platform, name="study-platform"),
    path("results", results.results, name="study-results"),
    path("results/<slug:name>.<slug:suffix>", results.plot, name="study-plot"),
    path("results/qrel-set", results.choose_qrels, name="study-choose-qrels"),
    path("results/settle/<int:item>", results.settle, name="study-settle"),
    path("results/qrels", results.qrels, name="study-qrels"),
    path("results/save", results.save_qrels, name="study-save-qrels"),
    path("data", results.data, name="study-data"),
    path("data/export", results.export, name="study-export"),
    path("data/verify", results.verify, name="study-verify"),
]

urlpatterns = [
    path("studies", designing.studies, name="studies"),
    path("studies/new", designing.new, name="new-study"),
    path("studies/<int:pk>", running.dashboard, name="study"),
    path("studies/<int:pk>/", include(of_one_study)),
    path("join/<slug:token>", taking_part.join, name="join"),
    path("join/<slug:token>/step", taking_part.step, name="join-step"),
    path("join/<slug:token>/declined", taking_part.declined, name="join-declined"),
    path("join/<slug:token>/withdraw", taking_part.withdraw, name="join-withdraw"),
]
