"""What the user says about their files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from search.formats.shapes import FormatError

FORMATS = {
    "smart": "SMART",
    "trec": "TREC",
    "json": "JSON or JSON Lines",
    "csv": "CSV",
    "tsv": "TSV",
    "xlsx": "Excel workbook",
    "text": "Plain text",
    "markdown": "Markdown",
    "html": "HTML",
    "pdf": "PDF",
    "docx": "Word document",
}
TOPIC_FIELDS = ("title", "description", "narrative")


@dataclass(frozen=True)
class Options:
    """The collection's language, and corrections to what is recognised; empty means "find out".

    The format and the columns describe the documents or, when there are none, the topics.
    """

    language: str = "en"
    format: str | None = None
    encoding: str | None = None
    id_column: str | None = None
    title_column: str | None = None
    text_columns: Sequence[str] = ()
    topic_fields: Sequence[str] = ()
    grades: Mapping[str, int] = field(default_factory=dict)
    keep_first: bool = False  # of two documents with one id, where the default is to refuse

    def __post_init__(self) -> None:
        # JSON has no tuples and no integer keys, and a lone name is easily passed for a list.
        for name in ("text_columns", "topic_fields"):
            names = getattr(self, name) or ()
            names = [names] if isinstance(names, str | int) else names
            object.__setattr__(self, name, tuple(map(str, names)))
        for name in ("id_column", "title_column"):
            if isinstance(position := getattr(self, name), int):
                object.__setattr__(self, name, str(position))
        object.__setattr__(self, "grades", _grade_map(self.grades or {}))
        if self.format == "jsonl":
            object.__setattr__(self, "format", "json")
        if self.format and self.format not in FORMATS:
            raise FormatError(f"Unknown format “{self.format}”. Choose from {', '.join(FORMATS)}.")
        for name in self.topic_fields:
            if name not in TOPIC_FIELDS:
                choices = ", ".join(TOPIC_FIELDS)
                raise FormatError(f"Unknown topic field “{name}”. Choose from {choices}.")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise FormatError(
                f"Unknown encoding “{self.encoding}”. Try utf-8, cp1252 or cp1251."
            ) from None

    @property
    def columns(self) -> list[str]:
        """Every column that the user named."""
        return [name for name in (self.id_column, self.title_column, *self.text_columns) if name]


def parse_names(text: str) -> list[str]:
    """Columns or fields as people type them: `title, abstract`."""
    return [name.strip() for name in text.split(",") if name.strip()]


def parse_grades(text: str) -> dict[str, int]:
    """A map of grades as people type it: `high=2, none=0`."""
    pairs = [pair.rpartition("=") for pair in re.split(r"[,;\n]", text) if pair.strip()]
    if not all(old.strip() for old, _, _ in pairs):
        raise FormatError("Write the map of grades like this: high=2, low=1, none=0.")
    return _grade_map({old: new for old, _, new in pairs})


def _grade_map(grades: Mapping[str, object]) -> dict[str, int]:
    try:
        return {str(old).strip().casefold(): int(str(new)) for old, new in grades.items()}
    except ValueError:
        raise FormatError("The map of grades must give a whole number for each grade.") from None
