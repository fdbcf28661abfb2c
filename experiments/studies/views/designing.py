"""Making a study, and editing a draft."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from experiments.studies import design_forms, lifecycle, pooling
from experiments.studies.design import ENDINGS, Condition, Design, Ending, Question
from experiments.studies.design_forms import SECTIONS, SettingsForm, Text
from experiments.studies.models import Mode, Participant, Study
from experiments.studies.views.access import owner_view, page, viewer_view
from search.engine import System
from search.errors import Refusal
from search.models import Collection, Topic
from search.sessions.system_form import system_from
from search.web import attachment, on_disk, researcher

TOPICS_LISTED = 300


def studies(request: HttpRequest) -> HttpResponse:
    done = Q(participants__mode=Mode.REAL, participants__status=Participant.Status.COMPLETED)
    visible = Study.visible_to(request.user).select_related("collection", "owner")
    listed = visible.annotate(finished=Count("participants", done)).order_by("-pk")
    return render(request, "studies/list.html", {"studies": listed})


class NewStudyForm(forms.Form):
    name = Text(required=True, help_text="Participants never see it.")
    collection = forms.ModelChoiceField(Collection.objects.none(), empty_label=None)
    kind = forms.ChoiceField(
        choices=[
            ("search", "Search study: compare conditions as people search"),
            ("assessment", "Assessment: have people judge a pool, to make qrels"),
        ],
        widget=forms.RadioSelect,
        initial="search",
    )


def new(request: HttpRequest) -> HttpResponse:
    owner, error = researcher(request), None
    form = NewStudyForm(request.POST if "name" in request.POST else None)
    collections = Collection.visible_to(owner).filter(revision__gt=0).order_by("name")
    form.fields["collection"].queryset = collections  # type: ignore[attr-defined]
    try:
        if file := request.FILES.get("file"):
            with on_disk(file) as path:
                return _to_design(lifecycle.create_from_file(owner, path))
        if form.is_valid():
            name, collection, kind = (form.cleaned_data[key] for key in form.fields)
            return _to_design(lifecycle.create(owner, name, collection, _starter(collection, kind)))
    except Refusal as refusal:
        error = refusal
    context = {"form": form, "error": error, "has_collections": collections.exists()}
    return render(request, "studies/new.html", context, status=400 if request.POST else 200)


def _starter(collection: Collection, kind: str) -> Design:
    if kind == "assessment":
        return Design(kind=kind, participants=2, pool_systems=["bm25 none", "vsm none"])
    systems = {"control": System(feedback="none"), "feedback": System()}
    return Design(
        topics=[topic.external_id for topic in _topics(collection)[:4]],
        conditions=[Condition.of(system, name=name) for name, system in systems.items()],
    )


def _topics(collection: Collection) -> list[Topic]:
    return list(Topic.objects.filter(topic_set=collection.topic_set_id or 0)[:TOPICS_LISTED])


def _to_design(study: Study) -> HttpResponse:
    return redirect("study-design", study.pk)


@viewer_view
def design(request: HttpRequest, study: Study) -> HttpResponse:
    fields = SettingsForm(initial=study.definition)
    sections = {
        name: [(fields[key].label, _spelt(getattr(study.design, key))) for key in keys.split()]
        for name, keys in SECTIONS[study.design.kind].items()
    }
    problems = lifecycle.problems(study)
    topics = _chosen_topics(study)
    return page(request, "design", study, sections=sections, problems=problems, topics=topics)


def _chosen_topics(study: Study) -> list[tuple[str, Topic | None, str]]:
    """Each one's id, its row if it has one, and the design's own description."""
    ids, topic_set = study.design.all_topics, study.collection.topic_set_id
    rows = Topic.objects.filter(
        topic_set=(topic_set if study.is_draft else study.topic_set_id) or 0
    )
    known = {topic.external_id: topic for topic in rows.filter(external_id__in=ids)}
    return [(id, known.get(id), study.design.descriptions.get(id, "")) for id in ids]


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(value) or "–"
    return f"{value:g}" if isinstance(value, float) else str(value) or "–"


@viewer_view
def file(request: HttpRequest, study: Study) -> HttpResponse:
    return attachment(f"{study.name}.toml", lifecycle.as_file(study).encode())


@owner_view
def section(request: HttpRequest, study: Study, name: str) -> HttpResponse:
    if not (keys := SECTIONS[study.design.kind].get(name, "").split()):
        raise Http404
    form = SettingsForm(request.POST or None, initial=study.definition)
    form.fields = {key: form.fields[key] for key in keys}
    if "primary_measure" in keys:
        choices = [(key, f"{key}: {label[:60]}") for key, label in study.design.measures.items()]
        form.fields["primary_measure"].widget = forms.Select(choices=choices)
    if form.is_valid():
        changes, runs = form.cleaned_data, {}
        try:
            for upload in request.FILES.getlist("runs") if name == "pool" else []:
                with on_disk(upload) as path:
                    runs[path.name] = pooling.read_run(path)
                changes["pool_runs"] = list(dict.fromkeys([*changes["pool_runs"], *runs]))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return _save(study, runs, **changes)
    topics = _topics(study.collection) if "topics" in keys else []
    return _form_page(request, study, name.capitalize(), form, topics=topics, runs=name == "pool")


@owner_view
def descriptions(request: HttpRequest, study: Study) -> HttpResponse:
    form, topics = forms.Form(request.POST or None), _chosen_topics(study)
    for number, (id, topic, own) in enumerate(topics):
        label = f"{id}: {topic.title or topic.query}" if topic else id
        usual = topic and topic.description and f"If empty: {topic.description}"
        form.fields[f"topic-{number}"] = Text(3, label=label, initial=own, help_text=usual or "")
    if form.is_valid():
        texts = zip(study.design.all_topics, form.cleaned_data.values(), strict=True)
        return _save(study, descriptions={id: text for id, text in texts if text})
    return _form_page(request, study, "Topic descriptions", form)


@owner_view
def condition(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    conditions = study.design.conditions
    old = _item(conditions, number) or Condition.of(System(), name="")
    form, system = design_forms.ConditionForm(request.POST or None, initial=asdict(old)), old.system
    if form.is_bound:
        try:
            system = system_from(request.POST)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    if form.is_valid():
        new = Condition.of(system, **form.cleaned_data)
        return _save(study, conditions=_with(conditions, number, new))
    return _form_page(request, study, "Condition", form, system=system)


@owner_view
def question(request: HttpRequest, study: Study, number: int) -> HttpResponse:
    questions = study.design.questions
    blank = Question("exit" if study.design.is_assessment else Question.when)
    initial = asdict(_item(questions, number) or blank)
    form = design_forms.QuestionForm(request.POST or None, initial=initial)
    if form.is_valid():
        return _save(study, questions=_with(questions, number, Question(**form.cleaned_data)))
    return _form_page(request, study, "Question", form)


@owner_view
def ending(request: HttpRequest, study: Study, name: str) -> HttpResponse:
    if name not in ENDINGS:
        raise Http404
    endings = study.design.endings
    form = design_forms.EndingForm(request.POST or None, initial=asdict(endings[name]))
    if form.is_valid():
        return _save(study, endings=endings | {name: Ending(**form.cleaned_data)})
    return _form_page(request, study, f"Ending: {name}", form)


@require_POST
@owner_view
def rearrange(request: HttpRequest, study: Study, part: str, number: int) -> HttpResponse:
    """Remove a condition or a question, or move it up. Its name guards against a second click."""
    items = list(getattr(study.design, part))
    item = items[number - 1] if 0 < number <= len(items) else None
    if item and (item.name if part == "conditions" else item.key) == request.POST.get("name"):
        items.pop(number - 1)
        if "up" in request.POST:
            items.insert(max(number - 2, 0), item)
    return _save(study, None, **{part: items})


def _item(items: Sequence[Any], number: int) -> Any:
    """Number 0 is a new one."""
    if number > len(items):
        raise Http404
    return items[number - 1] if number else None


def _with(items: Sequence[Any], number: int, new: Any) -> list[Any]:
    if number:
        return [*items[: number - 1], new, *items[number:]]
    return [*items, new]


def _save(study: Study, runs: lifecycle.Runs | None = None, **changes: Any) -> HttpResponse:
    lifecycle.redesign(study, replace(study.design, **changes), runs)
    return _to_design(study)


def _form_page(
    request: HttpRequest, study: Study, title: str, form: forms.Form, **more: Any
) -> HttpResponse:
    if not study.is_draft:
        raise Refusal(lifecycle.FROZEN)
    status, back = 400 if form.is_bound else 200, reverse("study-design", args=[study.pk])
    return page(request, "edit", study, status, title=title, form=form, back=back, **more)
