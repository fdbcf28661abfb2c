"""The values that readers give and writers take."""

from typing import Any, NamedTuple

from search.errors import Refusal

Qrels = dict[str, dict[str, int]]
Run = dict[str, list[tuple[str, float]]]

# What a format's reader yields: the line on which an entry starts, and its cells or named fields.
Row = tuple[int, list[str]]
Record = tuple[int, dict[str, Any]]


class FormatError(Refusal):
    """A file that cannot be read. The message names the file, the line and the cause."""


def content(title: str, text: str) -> str:
    """The text that is indexed for a document."""
    return f"{title}\n{text}" if title else text


class Document(NamedTuple):
    id: str
    text: str
    title: str = ""
    metadata: dict[str, str] = {}  # shared between documents that have none: never change it

    @property
    def content(self) -> str:
        return content(self.title, self.text)


class Topic(NamedTuple):
    id: str
    query: str
    title: str = ""
    description: str = ""
    narrative: str = ""
