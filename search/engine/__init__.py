"""Analysis, the index, ranking models and feedback. Nothing here knows of Django."""

from search.engine.analysis import LANGUAGES, Analyzer
from search.engine.explanation import Explanation
from search.engine.feedback import METHODS
from search.engine.index import Index
from search.engine.models import MODELS
from search.engine.ranking import Edits, Judgment, Notice, Ranking
from search.engine.searcher import Searcher
from search.engine.system import System

__all__ = [
    "LANGUAGES",
    "METHODS",
    "MODELS",
    "Analyzer",
    "Edits",
    "Explanation",
    "Index",
    "Judgment",
    "Notice",
    "Ranking",
    "Searcher",
    "System",
]
