"""A throwaway irlab for benchmarks, and a small HTTP client for it."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

ROOT = Path(__file__).parents[1]


class Installation:
    def __init__(self, home: Path, database_url: str = "") -> None:
        own = {"IRLAB_HOME": str(home), "DATABASE_URL": database_url, "REDIS_URL": ""}
        self.env = os.environ | own | {"IRLAB_URL": "", "IRLAB_CACHE": "", "IRLAB_FILES": ""}

    def start(self, *arguments: object, module: str = "irlab", **options: Any) -> subprocess.Popen:
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(command, cwd=ROOT, env=self.env, text=True, **options)

    def run(self, *arguments: object) -> str:
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        output, errors = process.communicate()
        if process.returncode:
            raise SystemExit(errors)
        return output

    def measure(self, *arguments: object) -> tuple[float, float]:
        """A command's seconds, and its peak memory in GB."""
        start = time.perf_counter()
        process = self.start(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        peak = 0
        while process.poll() is None:
            # Not rusage, which would count the memory of the process that started it.
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.02)
        if process.returncode:
            raise SystemExit(f"irlab {arguments[0]} failed")
        return time.perf_counter() - start, peak / 2**20

    @contextmanager
    def serving(self, module: str = "irlab") -> Iterator[int]:
        """Gives the loopback port."""
        server = self.start(
            "serve", "--port", 0, "--no-demo", module=module, stdout=subprocess.PIPE
        )
        try:
            yield int(re.search(r":(\d+)/", server.stdout.readline())[1])
        finally:
            server.terminate()
            server.wait()

    def researcher(self, port: int) -> "Browser":
        browser = Browser(port)
        browser.get(urlsplit(self.run("invite", "admin").strip()).path)
        return browser


class Browser:
    """Cookies and redirects on one persistent loopback connection."""

    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.cookies: dict[str, str] = {}
        self.headers: dict[str, str] = {}
        self.path = self.page = ""

    def get(self, path: str) -> str:
        return self._send("GET", path, None, {})

    def post(self, path: str, fields: dict[str, Any], htmx: bool = False) -> str:
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        headers |= {"HX-Request": "true"} if htmx else {}
        return self._send("POST", path, urlencode(fields, True), headers)

    def judge(self, session: str, document: str, grade: int, key: str = "") -> str:
        """Gives the key of the judgment, once the server has acknowledged it."""
        key = key or uuid.uuid4().hex
        action = {"key": key, "round": 1, "kind": "judge", "subject": document, "mark": grade}
        self._send(
            "POST", f"{session}/record", json.dumps([action]), {"Content-Type": "application/json"}
        )
        return key

    def session(self) -> str:
        return re.search(r"/sessions/\d+", self.page)[0]

    def results(self) -> list[str]:
        return re.findall(r'class="result"[^>]* data-document="([^"]+)"', self.page)

    def _send(self, method: str, path: str, body: str | None, headers: dict[str, str]) -> str:
        headers = (
            self.headers
            | headers
            | {
                "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
                "X-CSRFToken": self.cookies.get("irlab_csrf", ""),
            }
        )
        self.connection.request(method, path, body and body.encode(), headers)
        response = self.connection.getresponse()
        text = response.read().decode(errors="replace")
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: morsel.value for name, morsel in SimpleCookie(header).items()}
        if response.status in (302, 303):
            return self.get(response.headers["Location"])
        if response.status not in (200, 204):
            raise RuntimeError(f"{method} {path} gave {response.status}")
        if text:
            self.path, self.page = path, text
        return text
