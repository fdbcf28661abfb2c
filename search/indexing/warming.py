"""Compiling and unpacking ahead of time, so that no search waits for either."""

import logging
import time
from contextlib import suppress

from django.db import close_old_connections

from search.engine import MODELS, Edits, Index, Searcher, System
from search.indexing import cache
from search.indexing.opening import OPEN_VERSIONS, NotReady, searcher_for
from search.models import IndexVersion

log = logging.getLogger(__name__)


def warm_kernels() -> None:
    index = Index.build(enumerate(["river bank", "bank loan", "loan rate", "river boat"]))
    for model in MODELS:
        ranking = Searcher(index, model).search(
            "bank", {"0": 1, "1": 0}, edits=Edits(["boat"]), exclude=["0"]
        )
        ranking.suggestions()
        ranking.explain("1")


def warm() -> None:
    warm_kernels()
    _open_newest(set())


def keep_warm() -> None:
    """Open each new version soon after it is built, on whichever machine that was."""
    opened: set[object] = set()
    while True:
        try:
            close_old_connections()
            _open_newest(opened)
        except Exception as error:
            log.warning("Could not open the newest indices: %s", error)
        time.sleep(1)


def _open_newest(opened: set[object]) -> None:
    ready = IndexVersion.objects.filter(state=IndexVersion.State.READY).defer("analysis")
    for version in ready.order_by("-pk")[: OPEN_VERSIONS // 2]:
        if version.uuid not in opened:
            opened.add(version.uuid)
            with suppress(NotReady):
                searcher_for(version, System())
            cache.tidy()
