"""Two hundred participants in a study, while a million documents are imported and indexed."""

import random
import re
import subprocess
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from benchmarks.corpora import queries_from, texts_of
from benchmarks.installation import Browser, Installation
from benchmarks.timing import show, timed, verdict

PEOPLE, LONE_ACTIONS = 200, 300
STUDY = """
name = "crowd"
collection = "small"
design = "between"
topics = ["1"]
minutes_per_task = 120
consent = "This is a benchmark."
conditions = [
    {name = "blend", model = "bm25", feedback = "blend"},
    {name = "rocchio", model = "vsm", feedback = "rocchio"},
]
"""
STORED = "from search.models import Judgment as J; print(*J.objects.values_list('key', flat=True))"


class Participant:
    """Comes by the study's link. Four actions in five are judgments, and the fifth is a round."""

    def __init__(self, port: int, link: str, number: int, queries: list[str]) -> None:
        self.browser, self.dice, self.queries = Browser(port), random.Random(number), queries
        self.acknowledged: list[str] = []
        self.browser.get(f"{link}?PROLIFIC_PID=p{number}&STUDY_ID=s&SESSION_ID=s{number}")
        while "/sessions/" not in self.browser.path:  # consent, the instructions and Start
            hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.browser.page)
            self.browser.post(self.browser.path, dict(hidden))
        self.session, self.query = self.browser.session(), self.dice.choice(queries)
        self.search()

    def act(self) -> None:
        if self.unjudged and self.dice.random() < 0.8:
            grade = self.dice.randrange(2)
            self.acknowledged.append(self.browser.judge(self.session, self.unjudged.pop(), grade))
        else:
            self.search()

    def search(self) -> None:
        if self.dice.random() < 0.2:
            self.query = self.dice.choice(self.queries)
        self.browser.post(self.session, {"query": self.query}, htmx=True)
        self.unjudged = self.browser.results()[::-1]


def measure(installation: Installation, small: Path, large: Path, home: Path) -> None:
    queries = queries_from(texts_of(small))
    home.mkdir(exist_ok=True)
    (topics := home / "topics.tsv").write_text(f"1\t{queries[0]}\n")
    (study := home / "study.toml").write_text(STUDY)
    installation.run("load", "small", small, "--topics", topics)
    installation.run("study", "create", study)
    link = urlsplit(installation.run("study", "launch", "crowd").strip()).path

    with installation.serving() as port:
        lone = [Participant(port, link, number, queries) for number in (-1, -2)]  # one a condition
        alone = []
        for turn in range(LONE_ACTIONS):
            time.sleep(0.05)
            alone.append(timed(lone[turn % 2].act)[1])
        crowd = [Participant(port, link, number, queries) for number in range(PEOPLE)]
        times, errors = _during_a_load(installation, large, crowd)

    stored = Counter(installation.run("shell", "-v0", "-c", STORED).split())
    keys = Counter(key for each in lone + crowd for key in each.acknowledged)
    print(f"{keys.total():,} judgments were acknowledged. Errors: {errors[:3]}")
    verdict("errors", len(errors), most=0)
    verdict(
        "judgments not stored exactly once", ((keys - stored) + (stored - keys)).total(), most=0
    )
    for phase, seconds in {"alone": alone, **times}.items():
        percentiles = {f"p{p}": np.percentile(seconds, p) for p in (50, 95, 99)}
        show(f"{phase}, {len(seconds):,} actions, ms", percentiles, 1000)
        for p, most in ((95, 5), (99, 50)) if seconds is not alone else ():
            verdict(f"p{p} / alone", percentiles[f"p{p}"] / np.percentile(alone, p), most=most)


def _during_a_load(
    installation: Installation, large: Path, crowd: list[Participant]
) -> tuple[dict[str, list[float]], list[Exception]]:
    times: dict[str, list[float]] = defaultdict(list)
    errors: list[Exception] = []
    phase, stop = "import", threading.Event()

    def take_part(participant: Participant) -> None:
        pause = participant.dice.uniform(0, 3)
        while not stop.wait(pause):
            try:
                times[phase].append(timed(participant.act)[1])
            except (OSError, RuntimeError) as error:
                errors.append(error)
            pause = participant.dice.uniform(2, 4)

    with ThreadPoolExecutor(len(crowd)) as threads:
        loading = installation.start("load", "large", large, stderr=subprocess.PIPE)
        running = [threads.submit(take_part, participant) for participant in crowd]
        for stage in loading.stderr:
            phase = "rebuild" if stage.startswith("Indexing documents") else phase
        stop.set()
    for each in running:
        each.result()
    if loading.wait():
        raise SystemExit(f"irlab load failed: {stage}")
    return times, errors
