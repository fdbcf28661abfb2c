"""irlab as the README installs and shows it."""

import os
import re
import shlex
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

from benchmarks.installation import Browser
from tests.processes import ROOT, eventually, in_home


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def test_the_wheel_serves_from_outside_the_checkout(embedded, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed := tmp_path / "installed")
    [entry_points] = installed.glob("*.dist-info/entry_points.txt")
    assert "irlab = irlab.cli:main" in entry_points.read_text()
    assert (installed / "search/locale/ru/LC_MESSAGES/django.mo").exists()
    assert not (installed / "tests").exists()

    (tmp_path / "search.py").write_text("raise SystemExit('a file of the user, not of irlab')")
    env = in_home(tmp_path / "home") | {"PYTHONPATH": str(installed)}
    serve = [sys.executable, "-P", "-m", "irlab", "serve", "--port", "0"]
    with subprocess.Popen(
        serve, env=env, cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            server.stdout.readline()
            link = urlsplit(server.stdout.readline().split()[-1])
            browser = Browser(link.port)
            browser.get(link.path)
            assert ":root" in browser.get("/static/css/irlab.css")
            browser.post("/collections/1/search", {"query": "river bank"})
            assert len(browser.results()) == 10
            browser.post("/collections/1/export", {})
            job = browser.path
            eventually(lambda: f"{job}/file" in browser.get(job))  # so a worker did it
        finally:
            server.terminate()
    assert list(installed.rglob("*.nbi"))  # the kernels were compiled there, not in the checkout


def test_the_python_examples_run_without_django(embedded, tmp_path):
    code = [*examples("README.md", "python"), *examples("docs/python-api.md", "python")]
    check = "import sys; assert not {'django', 'celery'} & set(sys.modules)"
    assert len(code) > 2
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(
        [sys.executable, "-c", "\n".join([*code, check])], check=True, cwd=tmp_path, env=env
    )


def test_the_documented_commands_run(demo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = examples("README.md", "console") + examples("docs/commands.md", "console")
    lines = "".join(blocks).splitlines()
    assert lines
    for line in lines:
        command, _, file = line.removeprefix("$ irlab ").partition(" > ")
        output = cli(*shlex.split(command))
        assert output
        (tmp_path / (file or "output")).write_text(output)
