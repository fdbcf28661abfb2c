import copy
import tomllib

import pytest
from django.test import Client
from selectolax.lexbor import LexborHTMLParser

from experiments.studies import design_file, lifecycle
from experiments.studies.models import Participant
from tests.processes import ROOT

EXAMPLE = ROOT / "docs" / "example-study.toml"
SHORT = {"topics": ["2", "3"], "practice_topic": "", "questions": [], "exclude_under_judgments": 0}


@pytest.fixture
def example():
    return tomllib.loads(EXAMPLE.read_text())


@pytest.fixture
def draft(owner, demo, example):
    """The example study, with some keys changed or, given None, left out."""

    def make(**changes):
        data = {k: v for k, v in (copy.deepcopy(example) | changes).items() if v is not None}
        name, _, design = design_file.parse(data)
        return lifecycle.create(owner, name, demo, design)

    return make


@pytest.fixture
def launch(draft):
    """Two tasks and no questions, unless told otherwise."""
    return lambda **changes: lifecycle.launch(draft(**SHORT | changes))


@pytest.fixture
def assessment(draft):
    def make(**changes):
        searching = ("practice_topic", "minutes_per_task", "primary_measure", "conditions")
        data = dict.fromkeys([*searching, "exclude_under_judgments", "questions"])
        data |= {"name": "pool", "kind": "assessment", "topics": ["2", "3"], "pool_depth": 3}
        return lifecycle.launch(draft(**data | {"pool_systems": ["bm25 none"]} | changes))

    return make


class Visitor:
    """A participant's browser, which knows only the link and what the pages' forms hold."""

    def __init__(self, study, person="", query="", client=None):
        self.study, self.client = study, client or Client()
        ids = f"PROLIFIC_PID={person}&STUDY_ID=st&SESSION_ID=sub-{person}" if person else ""
        self.link = f"{study.link}?{query or ids}"
        self.get(self.link)

    def get(self, url):
        return self._show(self.client.get(url, follow=True), url)

    def post(self, url, data):
        return self._show(self.client.post(url, data, follow=True), url)

    def _show(self, response, url):
        self.response, self.html = response, response.content.decode()
        self.url = response.redirect_chain[-1][0] if response.redirect_chain else url
        self.page = LexborHTMLParser(self.html)
        self.text = " ".join(self.page.css_first("main").text().split())
        return self

    def form(self, selector="form"):
        form = self.page.css_first(selector)
        hidden = {x.attributes["name"]: x.attributes["value"] for x in form.css("[type=hidden]")}
        return form.attributes.get("action") or self.url, hidden

    def submit(self, selector="form", **fields):
        url, hidden = self.form(selector)
        return self.post(url, hidden | {k.replace("_", "-"): v for k, v in fields.items()})

    def begin(self):
        """Through consent, the instructions and Start."""
        return self.submit().submit().submit()

    def search(self, query):
        return self.submit("#next", query=query)

    @property
    def shown(self):
        return [row.attributes["data-document"] for row in self.page.css(".result")]

    def report(self, *actions):
        search = self.page.css_first("#search").attributes
        self.sent = getattr(self, "sent", 0) + 100
        body = [
            {"key": self.sent + n, "round": search["data-round"], "subject": ""} | action
            for n, action in enumerate(actions)
        ]
        return self.client.post(search["data-record"], body, content_type="application/json")

    def judge(self, marks):
        return self.report(*({"kind": "judge", "subject": k, "mark": v} for k, v in marks.items()))

    def finish(self):
        while not self.page.css_first("strong#code"):
            self.submit(**{"grade": 1} if self.page.css_first(".grading") else {})
        return self

    @property
    def row(self):
        return Participant.objects.get(pk=self.client.session[f"study:{self.study.pk}"][0])


@pytest.fixture
def visit(db):
    return Visitor
