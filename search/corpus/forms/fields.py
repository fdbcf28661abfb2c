from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from search import formats
from search.errors import Refusal


class TextField(forms.CharField):
    """Typed text is stored as a file's would be: composed, with no CRLF or control character."""

    def __init__(self, *, rows: int = 0, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}) if rows else None, **options)
        self.tidy = formats.clean if rows else formats.one_line

    def to_python(self, value: Any) -> str:
        return self.tidy(super().to_python(value) or "")


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        one = super().clean
        return [file for each in data or [None] if (file := one(each, initial))]


@contextmanager
def refusals_as_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise forms.ValidationError(str(refusal)) from None
