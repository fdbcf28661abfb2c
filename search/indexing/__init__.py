"""Index versions: built by jobs, stored in the database, and searched from a local cache."""

from search.indexing.opening import NotReady, current_version, open_index, searcher_for, when_ready
from search.indexing.warming import keep_warm, warm, warm_kernels

__all__ = [
    "NotReady",
    "current_version",
    "keep_warm",
    "open_index",
    "searcher_for",
    "warm",
    "warm_kernels",
    "when_ready",
]
