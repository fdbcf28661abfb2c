"""The search page's requests, against a bare one, through a real server."""

from collections import defaultdict
from collections.abc import Callable
from statistics import median

from benchmarks.installation import Installation
from benchmarks.timing import show, timed, verdict

TARGETS = {"judge": 2, "search": 5, "refine": 7}


def compare(installation: Installation, queries: list[str]) -> None:
    """On the installation's first collection. Search and refine are sent as the page sends them."""
    times: dict[str, list[float]] = defaultdict(list)

    def clock(name: str, request: Callable[..., object], *arguments: object) -> None:
        times[name].append(timed(lambda: request(*arguments))[1])

    with installation.serving("benchmarks.bare") as port:
        browser = installation.researcher(port)
        for first, query in zip(queries[::2], queries[1::2], strict=True):
            clock("new session", browser.post, "/collections/1/search", {"query": first})
            session = browser.session()
            clock("search", browser.post, session, {"query": query}, True)
            for document in browser.results()[:5]:
                clock("bare", browser.post, "/bare", {})
                clock("judge", browser.judge, session, document, 1)
            clock("refine", browser.post, session, {"query": query}, True)
    show("First request after the start, ms", {name: all[0] for name, all in times.items()}, 1000)
    medians = {name: median(all) for name, all in times.items()}
    show("Median request, ms", medians, 1000)
    for name, most in TARGETS.items():
        verdict(f"{name} / bare", medians[name] / medians["bare"], most=most)
