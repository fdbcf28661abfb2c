"""irlab's one public module. It loads neither Django nor Celery. See docs/python-api.md."""

from experiments.evaluation import evaluate
from search.engine import (
    Analyzer,
    Edits,
    Explanation,
    Index,
    Judgment,
    Ranking,
    Searcher,
    System,
)
from search.errors import Refusal
from search.formats import (
    Dataset,
    Document,
    Options,
    Topic,
    read_documents,
    read_qrels,
    read_run,
    read_topics,
)

__all__ = [
    "Analyzer",
    "Dataset",
    "Document",
    "Edits",
    "Explanation",
    "Index",
    "Judgment",
    "Options",
    "Ranking",
    "Refusal",
    "Searcher",
    "System",
    "Topic",
    "evaluate",
    "read_documents",
    "read_qrels",
    "read_run",
    "read_topics",
]
