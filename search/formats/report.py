"""What reading found, changed and left out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from textwrap import shorten

EXAMPLES = 5
LISTED_FILES = 200


@dataclass
class FileReport:
    name: str
    holds: str = "documents"
    format: str = ""
    encoding: str = ""
    columns: list[str] = field(default_factory=list)
    id_column: str = ""
    title_column: str = ""
    text_columns: list[str] = field(default_factory=list)


class Report:
    """Its size is bounded: a finding is counted, and only its first examples are kept."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.files: list[FileReport] = []
        self.file_count = 0
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, list[str]] = {}

    def add_file(self, file: FileReport) -> None:
        self.file_count += 1
        if len(self.files) < LISTED_FILES or file.holds != "documents":
            self.files.append(file)

    def say(self, sentence: str) -> None:
        self._examples.setdefault(sentence, [])

    def count(self, finding: str, example: str) -> None:
        self._counts[finding] += 1
        examples = self._examples.setdefault(finding, [])
        if len(examples) < EXAMPLES:
            examples.append(example)

    def count_all(self, finding: str, examples: Iterable[str]) -> None:
        for example in examples:
            self.count(finding, example)

    @property
    def notices(self) -> list[str]:
        return [self._sentence(finding) for finding in self._examples]

    def _sentence(self, finding: str) -> str:
        count, examples = self._counts[finding], self._examples[finding]
        if not count:
            return finding
        more = f" and {count - len(examples):,} more" if count > len(examples) else ""
        return f"{finding} ({count:,}): {'; '.join(examples)}{more}."


def listed(names: Sequence[str]) -> str:
    """Some users' names, such as a table's columns, fit to stand in a message."""
    return ", ".join(quoted(name)[1:-1] for name in names[:20]) + ", …" * (len(names) > 20)


def quoted(text: str) -> str:
    """The start of a user's text, fit to stand in a message."""
    start = "".join(c if c.isprintable() else " " for c in text[:200])
    return f"“{shorten(start, 60, placeholder='…').lstrip('…') or start[:60].strip()}”"
