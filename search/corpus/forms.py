from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from search import formats
from search.corpus.importing import Files, start_import
from search.engine import LANGUAGES, Analyzer
from search.errors import Refusal
from search.models import Job, User


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        one = super().clean
        return [file for each in data or [None] if (file := one(each, initial))]


class UploadForm(forms.Form):
    name = forms.CharField(max_length=100)
    documents = ManyFilesField(help_text="SMART, TREC or JSON Lines, recognised by content.")
    topics = forms.FileField(required=False)
    qrels = forms.FileField(required=False, label="Judgments (qrels)")
    language = forms.ChoiceField(
        choices=[(code, name.title()) for code, name in LANGUAGES.items()], initial="en"
    )
    stopwords = forms.BooleanField(required=False, initial=True, label="Drop stop words")
    stemming = forms.BooleanField(required=False, initial=True, label="Reduce words to stems")
    fold_accents = forms.BooleanField(required=False, initial=True, label="Ignore accents")

    def start(self, user: User) -> Job | None:
        """The import's job, or None with the cause among the form's errors."""
        if not self.is_valid():
            return None
        data = self.cleaned_data
        analyzer = Analyzer(
            data["language"],
            stopwords=None if data["stopwords"] else (),
            stemming=data["stemming"],
            fold_accents=data["fold_accents"],
        )
        files = Files.uploaded(data["documents"], data["topics"], data["qrels"])
        try:
            return start_import(user, formats.clean(data["name"]), files, analyzer)
        except Refusal as refusal:
            files.discard()
            self.add_error("name", str(refusal))
            return None
