"""From a draft to a closed study."""

from collections.abc import Mapping
from dataclasses import replace
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from django.db import IntegrityError, transaction
from django.utils import timezone

from experiments.studies import design_file, pooling
from experiments.studies.design import ENDINGS, Design, Ending
from experiments.studies.models import Mode, PoolItem, Study, new_code
from search import formats
from search.bulk import delete_in_steps
from search.corpus.topics import store_topics
from search.errors import Refusal
from search.indexing import current_version, searcher_for
from search.models import Actor, Collection, SearchSession, TopicSet, User

State = Study.State
Runs = Mapping[str, pooling.Rankings]
FROZEN = "A launched study cannot be changed. Clone it, and change the clone."
LOCAL_LINK = (
    "This link works only on this machine. To reach participants elsewhere, serve irlab at a "
    "public address and set IRLAB_URL to it."
)


def create(
    owner: User, name: str, collection: Collection, design: Design, runs: Runs | None = None
) -> Study:
    if not 0 < len(name) <= 100:
        raise Refusal("A study's name needs from 1 to 100 characters.")
    try:
        with transaction.atomic():
            study = Study.objects.create(
                owner=owner, name=name, collection=collection, definition=_stored(design)
            )
            _store_runs(study, runs or {})
    except IntegrityError:
        raise Refusal(f"There is already a study “{name}”. Choose another name.") from None
    return Study.objects.get(pk=study.pk)


def create_from_file(owner: User, path: Path, *, with_runs: bool = False) -> Study:
    """Run files lie beside it. Only a command, whose user has this machine's files, reads them."""
    name, collection_name, design = design_file.read(path)
    if not (collection := Collection.visible_to(owner).filter(name=collection_name).first()):
        raise Refusal(f"{path.name}: you have no collection “{collection_name}”.")
    draft = Study(owner=owner, collection=collection, definition=_stored(design))
    if found := problems(draft):
        raise Refusal(f"{path.name}: {' '.join(found)}")
    runs = {each: pooling.read_run(path.parent / each) for each in design.pool_runs if with_runs}
    return create(owner, name, collection, design, runs)


def as_file(study: Study) -> str:
    file = design_file.StudyFile(study.name, study.collection.name, study.design)
    return design_file.write(file)


def clone(study: Study, owner: User, name: str) -> Study:
    if not Collection.visible_to(owner).filter(pk=study.collection_id).exists():
        raise Refusal(f"Ask the owner of {study.collection} to share it with you first.")
    runs = dict(study.runs.values_list("name", "rankings"))
    return create(owner, name, study.collection, study.design, runs)


def redesign(study: Study, design: Design, runs: Runs | None = None) -> None:
    """Tests and pilots followed the old design, so they go."""
    if study.is_draft:
        erase_all(study, Mode.TEST, Mode.PILOT)
    with transaction.atomic():
        draft = Study.objects.filter(pk=study.pk, state=State.DRAFT)
        if not draft.update(definition=_stored(design), version=None, topic_set=None):
            raise Refusal(FROZEN)
        study.runs.exclude(name__in=set(design.pool_runs) - set(runs or {})).delete()
        _store_runs(study, runs or {})


def problems(study: Study) -> list[str]:
    found = list(study.design.problems())
    try:
        if study.is_draft:
            topics_of(study)
    except Refusal as refusal:
        found.append(str(refusal))
    return found


def topics_of(study: Study) -> tuple[list[formats.Topic], TopicSet | None]:
    """A draft's topics with its own descriptions, and the set that has them so, if one does."""
    design, source = study.design, pooling.source_of(study)
    topic_set = source.topic_set if source else study.collection.topic_set
    known = {topic.id: topic for topic in topic_set.as_topics()} if topic_set else {}
    ids = design.all_topics
    if design.is_assessment and not ids:
        ids = list(source.design.topics if source else known)
    topics = []
    for id in ids:
        text = design.descriptions.get(id)
        if id not in known and not text:
            raise Refusal(f"{study.collection} has no topic “{id}”. Correct it, or describe it.")
        topic = known.get(id) or formats.Topic(id, id)
        topics.append(topic._replace(description=text, narrative="") if text else topic)
    return topics, None if design.descriptions.keys() & ids else topic_set


def prepare(study: Study, *, launching: bool = False) -> Study:
    """Make a draft runnable on its collection as that is now. May raise NotReady."""
    if not study.is_draft:
        return study
    if found := problems(study):
        raise Refusal(" ".join(found))
    source, (topics, topic_set) = pooling.source_of(study), topics_of(study)
    version = (source and source.version) or current_version(study.collection)
    for condition in study.design.conditions:
        searcher_for(version, condition.system)
    if study.topic_set and set(topics) <= set(study.topic_set.as_topics()):
        topic_set = study.topic_set
    pool = pooling.gather(study, version, topics) if study.design.is_assessment else []
    is_new_pool = set(pool) != set(study.pool.values_list("topic", "document"))
    if is_new_pool:
        erase_all(study, Mode.TEST, Mode.PILOT)
    with transaction.atomic():
        now = study.locked()
        if not now.is_draft:
            return now
        if now.definition != study.definition:
            raise Refusal("The design changed just now. Check it, and try again.")
        now.version, now.topic_set = version, topic_set or store_topics(study.collection, topics)
        if is_new_pool:
            now.pool.all().delete()
            PoolItem.objects.bulk_create(PoolItem(study=now, topic=t, document=d) for t, d in pool)
        if launching:
            now.state, now.launched = State.OPEN, timezone.now()
            now.qrel_set_id = now.qrel_set_id or study.collection.qrel_set_id
        now.save()
    return now


def launch(study: Study) -> Study:
    """Open a draft, or a paused study again."""
    if study.state == State.CLOSED:
        raise Refusal("A closed study stays closed. Clone it to run it again.")
    Study.objects.filter(pk=study.pk, state=State.PAUSED).update(state=State.OPEN)
    return prepare(study, launching=True)


def pause(study: Study) -> None:
    _refuse_draft(study)
    Study.objects.filter(pk=study.pk, state=State.OPEN).update(state=State.PAUSED)


def close(study: Study) -> None:
    """Those under way are stopped. Finishers can still see their code, and anyone can withdraw."""
    _refuse_draft(study)
    now, people = timezone.now(), study.participants.filter(mode=Mode.REAL)
    with transaction.atomic():
        Study.objects.filter(pk=study.pk).update(state=State.CLOSED)
        people.filter(held_until__gt=now).update(held_until=now)
        running = SearchSession.objects.filter(task__participant__in=people, closed=None)
        running.exclude(deadline__lt=now).update(closed=now)


def _refuse_draft(study: Study) -> None:
    if study.is_draft:
        raise Refusal(f"{study} is a draft, which has not been launched.")


def erase_all(study: Study, *modes: str) -> None:
    people = study.participants.filter(mode__in=modes)
    delete_in_steps(Actor.objects.filter(pk__in=people.values("actor")), step=5)


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _stored(design: Design) -> dict[str, object]:
    given = {name: design.endings.get(name, Ending()) for name in ENDINGS}
    endings = {name: replace(each, code=each.code or new_code(8)) for name, each in given.items()}
    described = {id: text for id, text in design.descriptions.items() if id in design.all_topics}
    return replace(design, endings=endings, descriptions=described).as_dict()


def _store_runs(study: Study, runs: Runs) -> None:
    for name, rankings in runs.items():
        study.runs.create(name=name, rankings=rankings)
