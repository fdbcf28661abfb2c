from dataclasses import replace
from typing import Any

from django import forms
from django.conf import settings

from search import formats
from search.corpus.files import Files
from search.corpus.forms.analysis import AnalysisForm
from search.corpus.forms.fields import ManyFilesField, TextField, refusals_as_errors
from search.corpus.importing import target
from search.corpus.intake import Mode
from search.corpus.uploads import Upload
from search.formats import limits
from search.models import Collection, User

DOCUMENTS = (
    "Spreadsheets, JSON, SMART, TREC, PDF, Word, HTML or text. Put a folder in a zip. A test "
    "collection brings its topics and judgments along."
)
CORRECTIONS = (
    *("format", "encoding", "id_column", "title_column", "text_columns"),
    *("topic_fields", "grades", "keep_first"),
)


def _mode_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="What to do with them",
        widget=forms.RadioSelect,
        initial=Mode.APPEND.value,
        choices=[
            (Mode.APPEND.value, "Append to what the collection has"),
            (Mode.REPLACE.value, "Replace the documents, topics or judgments that I give"),
        ],
    )


class ListsForm(forms.Form):
    topics = forms.FileField(required=False)
    qrels = forms.FileField(required=False, label="Judgments (qrels)")

    # For static/js/upload.js, which refuses too large an upload before it is sent.
    limit = property(lambda self: limits.UPLOAD_BYTES)
    limit_in_words = property(lambda self: limits.spelt(limits.UPLOAD_BYTES))
    file_limit = property(lambda self: settings.DATA_UPLOAD_MAX_NUMBER_FILES)

    def with_lists(self, files: Files) -> Files:
        topics, qrels = (
            f and files.keep(f) for f in map(self.cleaned_data.get, ("topics", "qrels"))
        )
        return replace(files, topics=topics or files.topics, qrels=qrels or files.qrels)

    def free_name(self, user: User) -> str:
        with refusals_as_errors():
            return target(user, self.cleaned_data["name"], Mode.NEW).name


class UploadForm(ListsForm, AnalysisForm):
    name = TextField(max_length=100)
    documents = ManyFilesField(help_text=DOCUMENTS, allow_empty_file=True)
    field_order = ("name", "documents")

    def __init__(self, data: Any, files: Any, user: User) -> None:
        super().__init__(data, files)
        self.user = user

    def clean_name(self) -> str:
        return self.free_name(self.user)

    def save(self) -> Upload:
        data = self.cleaned_data
        files = self.with_lists(Files.uploaded(data["documents"]))
        return Upload(self.user, data["name"], files, data["analyzer"])


class AddFilesForm(ListsForm):
    documents = ManyFilesField(help_text=DOCUMENTS, allow_empty_file=True, required=False)
    mode = _mode_field()
    field_order = ("documents",)

    def __init__(self, data: Any, files: Any, collection: Collection) -> None:
        super().__init__(data, files)
        self.collection = collection

    def clean(self) -> None:
        if not self.errors and not self.files:
            raise forms.ValidationError("Choose documents, topics or judgments to upload.")

    def save(self) -> Upload:
        data, collection = self.cleaned_data, self.collection
        files = self.with_lists(Files.uploaded(data["documents"]))
        return Upload(collection.owner, collection.name, files, mode=Mode(data["mode"]))


class CorrectionsForm(ListsForm, AnalysisForm):
    """Everything about an upload that can be changed without sending its documents again."""

    name = TextField(max_length=100)
    mode = _mode_field()
    format = forms.ChoiceField(
        required=False, choices=[("", "As recognised"), *formats.FORMATS.items()]
    )
    encoding = TextField(required=False)
    id_column = TextField(required=False)
    title_column = TextField(required=False)
    text_columns = TextField(
        required=False, help_text="Names or numbers, with commas between. The rest is metadata."
    )
    topic_fields = forms.MultipleChoiceField(
        required=False,
        label="A topic’s query is made of its",
        widget=forms.CheckboxSelectMultiple,
        choices=[(name, name) for name in formats.TOPIC_FIELDS],
    )
    grades = TextField(required=False, label="Map of grades", help_text="Such as high=2, none=0")
    keep_first = forms.BooleanField(
        required=False, label="Keep the first of two documents with one id"
    )

    def __init__(self, data: Any, files: Any, upload: Upload) -> None:
        options = upload.files.options
        initial = options | {
            "name": upload.name,
            "mode": upload.mode.value,
            "text_columns": ", ".join(options.get("text_columns", ())),
            "grades": ", ".join(f"{old}={new}" for old, new in options.get("grades", {}).items()),
        }
        super().__init__(data, files, initial=initial, analyzer=upload.analyzer)
        self.upload = upload
        for name in ["mode"] if upload.mode == Mode.NEW else ["name", *AnalysisForm.base_fields]:
            del self.fields[name]
        for name in ("encoding", "id_column", "title_column", "text_columns"):
            choices = "encodings" if name == "encoding" else "columns"
            self.fields[name].widget.attrs |= {"list": choices, "placeholder": "As recognised"}
        self.fields["topics"].label = "Another file of topics"
        self.fields["qrels"].label = "Another file of judgments"

    def clean_name(self) -> str:
        return self.free_name(self.upload.owner)

    def clean_text_columns(self) -> list[str]:
        return formats.parse_names(self.cleaned_data["text_columns"])

    def clean_grades(self) -> dict[str, int]:
        with refusals_as_errors():
            return formats.parse_grades(self.cleaned_data["grades"])

    def clean_encoding(self) -> str | None:
        with refusals_as_errors():
            return formats.Options(encoding=self.cleaned_data["encoding"]).encoding

    def save(self) -> Upload:
        data, old = self.cleaned_data, self.upload
        options = {name: data[name] for name in CORRECTIONS if data[name]}
        files = replace(self.with_lists(old.files), options=options)
        name, mode = data.get("name", old.name), Mode(data.get("mode", old.mode))
        return Upload(old.owner, name, files, data.get("analyzer"), mode)
