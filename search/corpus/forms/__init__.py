"""The forms that the pages and the admin share."""

from search.corpus.forms.analysis import AnalysisForm
from search.corpus.forms.contents import DocumentForm, TopicForm
from search.corpus.forms.uploads import AddFilesForm, CorrectionsForm, UploadForm

__all__ = [
    "AddFilesForm",
    "AnalysisForm",
    "CorrectionsForm",
    "DocumentForm",
    "TopicForm",
    "UploadForm",
]
