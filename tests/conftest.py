import gc
import io
import json
import shutil
from importlib.resources import files

import pytest
from django.conf import settings as django_settings
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client
from django.utils import translation
from hypothesis import settings

from search import jobs
from search.corpus.importing import Files, start_import
from search.models import Collection, Job, User
from tests.processes import ROOT, Server, eventually, is_idle, missing, on_test_database

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Spares every later garbage collection a walk over the imported libraries."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def shared():
    """Real collections, kept beside the checkout because their licences keep them out of it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the real collections are not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def _fresh_process_state():
    yield
    cache.clear()
    translation.deactivate()


@pytest.fixture
def owner(db):
    """The first superuser, as whom commands act."""
    return User.objects.create_superuser("owner")


@pytest.fixture
def outsider(db):
    return User.objects.create_user("outsider")


@pytest.fixture
def client_of():
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def web(owner, client_of):
    """A test client, signed in as the owner."""
    return client_of(owner)


@pytest.fixture
def load(owner, tmp_path):
    """Loads and indexes paths, or a dict of texts by id."""

    def load(documents, name="mine", **options):
        if isinstance(documents, dict):
            lines = [json.dumps({"id": id, "text": text}) for id, text in documents.items()]
            documents = tmp_path / f"{name}.jsonl"
            documents.write_text("\n".join(lines))
        with jobs.here():
            start_import(owner, name, Files([str(documents)]), **options)
        return Collection.objects.get(name=name)

    return load


@pytest.fixture
def demo(load):
    return load(files("search") / "demo", "demo")


@pytest.fixture
def run_jobs(db):
    """Runs whatever is queued, as a worker would."""

    def run():
        while queued := list(Job.objects.filter(state="queued").order_by("pk")):
            for job in queued:
                jobs.execute(job.pk)

    return run


@pytest.fixture
def cli(owner):
    """Runs a command in this process, and gives its standard output."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), stdout=out)
        return out.getvalue()

    return run


@pytest.fixture(scope="session")
def _servers(django_db_setup):
    """The server that browser tests share, while it runs."""
    servers = []
    yield servers
    for server in servers:
        server.stop()


@pytest.fixture
def no_site(_servers, transactional_db):
    """The test database, for a test that starts processes of its own."""
    while _servers:
        _servers.pop().stop()


@pytest.fixture
def site(_servers, transactional_db):
    """The address of a real server, with real workers, on the test database."""
    if not _servers:
        _servers.append(Server(on_test_database(), "--no-demo"))
    yield _servers[0].url
    eventually(is_idle)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return browser_type_launch_args | {
        "executable_path": path or missing("chromium is not on PATH"),
        "args": ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    }


@pytest.fixture
def tab(new_context, site, client_of):
    """Opens a page in a browser of its own, signed in if given a user. Script errors fail."""
    errors = []

    def open_tab(user=None, **options):
        context = new_context(base_url=site, **options)
        if user:
            name = django_settings.SESSION_COOKIE_NAME
            value = client_of(user).cookies[name].value
            context.add_cookies([{"name": name, "value": value, "url": site}])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        return page

    yield open_tab
    assert not errors
