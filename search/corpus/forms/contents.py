from typing import Any

from django import forms

from search import formats
from search.corpus.forms.fields import TextField
from search.formats import limits
from search.models import Collection, Topic

METADATA = "metadata:"


def check_new_document(collection: Collection, id: str) -> None:
    if collection.documents().filter(external_id=id).exists():
        raise forms.ValidationError(f"The collection has a document with the id “{id}”.")


def check_length(document: formats.Document) -> None:
    if sum(map(len, (document.title, document.text, *document.metadata.values()))) > (
        limit := limits.DOCUMENT_CHARACTERS
    ):
        raise forms.ValidationError(f"A document can have {limit:,} characters at most.")


class DocumentForm(forms.Form):
    """Adds a document or, given one, edits it. Judgments name it by its id, so that stays."""

    id = TextField(max_length=limits.ID_CHARACTERS)
    title = TextField(required=False)
    text = TextField(rows=14, required=False)
    new_name = TextField(required=False, label="New field")
    new_value = TextField(required=False, label="Its value")

    def __init__(self, data: Any, collection: Collection, old: formats.Document | None) -> None:
        super().__init__(data, initial=old._asdict() if old else None)
        self.collection, self.old = collection, old
        if old:
            del self.fields["id"]
        for name, value in old.metadata.items() if old else ():
            rows = min(value.count("\n") + len(value) // 80 + 1, 6)
            field = TextField(rows=rows, required=False, label=name, initial=value)
            self.fields[METADATA + name] = field

    @property
    def metadata_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.fields if name.startswith(METADATA)]

    def clean_id(self) -> str:
        check_new_document(self.collection, self.cleaned_data["id"])
        return self.cleaned_data["id"]

    def clean(self) -> None:
        data = self.cleaned_data
        if data["new_value"] and not data["new_name"]:
            self.add_error("new_name", "Give the field a name.")
        elif METADATA + data["new_name"] in self.fields:
            self.add_error("new_name", "The document has this field already.")
        if not self.errors:
            check_length(self.document)

    @property
    def document(self) -> formats.Document:
        data = self.cleaned_data
        pairs = [(str(field.label), data[field.name]) for field in self.metadata_fields]
        pairs.append((data["new_name"], data["new_value"]))
        id = self.old.id if self.old else data["id"]
        return formats.Document(id, data["text"], data["title"], {k: v for k, v in pairs if v})


class TopicForm(forms.Form):
    id = TextField(max_length=limits.ID_CHARACTERS)
    query = TextField(
        rows=2, max_length=limits.QUERY_CHARACTERS, help_text="This is what is searched for."
    )
    title = TextField(required=False)
    description = TextField(rows=3, required=False)
    narrative = TextField(rows=5, required=False, help_text="What counts as relevant.")

    def __init__(self, data: Any, collection: Collection, old: formats.Topic | None) -> None:
        super().__init__(data, initial=old._asdict() if old else None)
        self.collection, self.old = collection, old
        if old:
            del self.fields["id"]

    def clean_id(self) -> str:
        id = self.cleaned_data["id"]
        if Topic.objects.filter(topic_set=self.collection.topic_set_id or 0, external_id=id):
            raise forms.ValidationError(f"The collection has a topic with the id “{id}”.")
        return id

    @property
    def topic(self) -> formats.Topic:
        data = self.cleaned_data
        parts = (formats.one_line(data[name]) for name in formats.Topic._fields[1:])
        return formats.Topic(self.old.id if self.old else data["id"], *parts)
