"""Collections named in the ir_datasets catalogue, which the `datasets` extra installs."""

import re
from collections.abc import Iterator
from typing import Any

from search.formats.options import Options
from search.formats.report import Report
from search.formats.shapes import FormatError, Record
from search.formats.source import Origin

_PARTS = {"documents": "docs", "topics": "queries", "qrels": "qrels"}


def may_be_name(name: object) -> bool:
    """Such as `beir/scifact/test`, and unlike `/data/docs` or `docs.csv`."""
    pattern = r"\w[\w-]*(/[\w.-]+)*(?<!\.csv|\.tsv|\.txt|\.zip)(?<!\.jsonl)"
    return isinstance(name, str) and re.fullmatch(pattern, name) is not None


class Catalogued:
    def __init__(self, name: str, report: Report) -> None:
        self._name, self._report = name, report
        self._read = self._total = 0
        try:
            import ir_datasets

            self._dataset = ir_datasets.load(name)
        except ImportError:
            raise FormatError(
                f"{name}: no such file or folder. If it is a name in ir_datasets, "
                "install irlab with its “datasets” extra."
            ) from None
        except KeyError:
            raise FormatError(f"{name}: no such file, folder or name in ir_datasets.") from None

    @property
    def progress(self) -> float:
        return min(1.0, self._read / self._total) if self._total else 0.0

    def has(self, holds: str) -> bool:
        return bool(getattr(self._dataset, f"has_{_PARTS[holds]}")())

    def open(self, holds: str, options: Options) -> tuple[Origin, Iterator[Record]]:
        origin = Origin(self._name, options, self._report)
        origin.where = f"{self._name}, entry"
        origin.found.holds, origin.found.format = holds, "ir_datasets"
        self._report.add_file(origin.found)
        if not self.has(holds):
            raise origin.error(f"has no {holds}")
        return origin, self._records(origin, _PARTS[holds])

    def _records(self, origin: Origin, part: str) -> Iterator[Record]:
        try:
            self._total = self._dataset.docs_count() if part == "docs" else 0
            for position, entry in enumerate(getattr(self._dataset, f"{part}_iter")(), 1):
                self._read = position
                yield position, _fields(entry)
        except (OSError, RuntimeError) as error:  # a failed download, or a licensed file
            raise origin.error(f"ir_datasets could not get it ({error})") from None


def _fields(entry: Any) -> dict[str, Any]:
    """Web collections hold raw pages as bytes, and know how to get their text."""
    fields = {k: v for k, v in entry._asdict().items() if not isinstance(v, bytes)}
    if len(fields) < len(entry) and hasattr(entry, "default_text"):
        fields["text"] = entry.default_text()
    return fields
