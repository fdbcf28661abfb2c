"""The ranking models. A new one is a file here and a line below."""

from search.engine.models.base import Model
from search.engine.models.bim import BinaryIndependenceModel
from search.engine.models.bm25 import BM25
from search.engine.models.gvsm import GeneralizedVectorModel
from search.engine.models.vsm import VectorModel

MODELS: dict[str, type[Model]] = {
    "bm25": BM25,
    "vsm": VectorModel,
    "bim": BinaryIndependenceModel,
    "gvsm": GeneralizedVectorModel,
}
