"""The feedback methods. A new one is a file here and a line below."""

from search.engine.feedback.base import Evidence, Feedback
from search.engine.feedback.blend import Blend
from search.engine.feedback.rm3 import RelevanceModel
from search.engine.feedback.rsj import RelevanceWeighting
from search.engine.feedback.vector import Ide, IdeDecHi, Rocchio

METHODS: dict[str, type[Feedback]] = {
    "rocchio": Rocchio,
    "ide": Ide,
    "ide-dec-hi": IdeDecHi,
    "rsj": RelevanceWeighting,
    "rm3": RelevanceModel,
    "blend": Blend,
    "none": Feedback,
}

__all__ = ["METHODS", "Evidence", "Feedback"]
