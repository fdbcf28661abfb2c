"""Text to terms."""

from search.engine.analysis.analyzer import Analyzer
from search.engine.analysis.languages import LANGUAGES, default_stopwords

__all__ = ["LANGUAGES", "Analyzer", "default_stopwords"]
