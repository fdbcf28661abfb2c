"""The set-ups of docs/deployment.md, on loopback."""

import http.client
import os
import re
import shutil
import socket
import ssl
import subprocess

import pytest

from benchmarks.installation import Browser
from experiments import services as experiments
from experiments.design import Design
from experiments.evaluation import SimulatedSearcher
from search import formats
from search.accounts.services import sign_in_path
from search.corpus.editing import edit_documents
from search.models import Collection
from tests.processes import (
    ROOT,
    Server,
    eventually,
    free_port,
    in_home,
    irlab,
    is_idle,
    missing,
    on_test_database,
)

VISITOR = "127.0.0.77"


def test_check_deploy_is_clean(embedded, tmp_path):
    env = in_home(tmp_path) | {"IRLAB_URL": "https://irlab.example.org"}
    del env["DJANGO_ALLOW_ASYNC_UNSAFE"]  # the tests' own
    checked = irlab(env, "check", "--deploy", "--fail-level", "DEBUG")
    assert checked.returncode == 0, checked.stderr


@pytest.fixture
def nginx(embedded, spawn, tmp_path):
    """Starts the documented site before a port, with only its addresses and paths changed."""
    program = shutil.which("nginx", path=f"{os.defpath}:/usr/sbin") or missing("nginx is missing")
    certify = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    )
    files = ["-keyout", tmp_path / "privkey.pem", "-out", tmp_path / "fullchain.pem"]
    subprocess.run([*certify.split(), *files], check=True, capture_output=True)

    def start(port, upstream):
        site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]
        for documented, local in {
            "listen 80": f"listen 127.0.0.1:{free_port()}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "http://127.0.0.1:8000": f"http://127.0.0.1:{upstream}",
            "/etc/letsencrypt/live/irlab.example.org": str(tmp_path),
            "/var/log/nginx": str(tmp_path),
            "irlab.example.org": "localhost",
        }.items():
            site = site.replace(documented, local)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {tmp_path}/{kind};" for kind in kinds)
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
            f"http {{ access_log {tmp_path}/default.log; {scratch} {site} }}"
        )
        spawn([program, "-e", tmp_path / "error.log", "-c", tmp_path / "nginx.conf"])
        eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)

    return start


def test_https_through_nginx_records_no_address(nginx, owner, demo, tmp_path, cli, capfd):
    port, upstream = free_port(), free_port()
    env = on_test_database() | {"IRLAB_URL": f"https://localhost:{port}"}
    with Server(env, "--no-worker", port=upstream):
        nginx(port, upstream)
        browser = Browser(port)
        browser.headers["Origin"] = env["IRLAB_URL"]
        browser.connection = http.client.HTTPSConnection(
            "localhost",
            port,
            source_address=(VISITOR, 0),
            context=ssl.create_default_context(cafile=tmp_path / "fullchain.pem"),
        )
        assert '"ok"' in browser.get("/health")
        browser.get(sign_in_path(owner))
        browser.post(f"/collections/{demo.pk}/search", {"query": "river bank"})
        browser.judge(browser.session(), browser.results()[0], 1)
    with pytest.raises(RuntimeError, match="502"):
        browser.get("/")

    logs = "".join(path.read_text() for path in tmp_path.glob("*.log"))
    assert "POST 204" in logs
    assert VISITOR not in logs + capfd.readouterr().err
    assert "/welcome" not in logs


def test_two_workers_with_their_own_caches_share_the_work(worker, owner, demo, tmp_path):
    caches = {name: tmp_path / name for name in ("web", "first", "second")}
    for name in ("first", "second"):
        worker(IRLAB_CACHE=str(caches[name]))
    design = Design.of(["bm25 rocchio beta=1;2;3", "gvsm rocchio"], SimulatedSearcher(judge=3))

    def is_shared():
        """Until both workers are up, one may do it all. A cache shows who took part."""
        name = f"edit{demo.versions.count()}"
        edit_documents(owner, demo, [formats.Document(name, "A quokka.")])
        eventually(is_idle)
        experiment = experiments.create(owner, "", Collection.objects.get(), design)
        eventually(is_idle)
        assert experiment.state == "done"
        return all(
            any(caches[n].glob(f"*{experiment.version.uuid}/gvsm*")) for n in ("first", "second")
        )

    with Server(on_test_database() | {"IRLAB_CACHE": str(caches["web"])}, "--no-worker") as server:
        eventually(is_shared)
        browser = Browser(server.port)
        browser.get(sign_in_path(owner))
        browser.post(f"/collections/{demo.pk}/search", {"query": "quokka", "model": "gvsm"})
        assert browser.results()[0] == "edit1"
