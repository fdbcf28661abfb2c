"""The files of one import, on the user's disk or uploaded."""

import shutil
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from search import formats


@dataclass
class Files:
    """Paths that a worker can read, and the user's corrections (see `formats.Options`)."""

    documents: list[str]
    topics: str | None = None
    qrels: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    upload: str = ""  # names the folder in the storage that the paths then lie in

    @classmethod
    def uploaded(cls, documents: Iterable[UploadedFile]) -> "Files":
        files = cls([], upload=uuid.uuid4().hex)
        files.documents = [files.keep(file) for file in documents]
        return files

    def keep(self, file: UploadedFile) -> str:
        # A folder each keeps every name as it was, since a name can be a document's id.
        path = f"uploads/{self.upload}/{uuid.uuid4().hex[:12]}/{file.name}"
        return default_storage.save(path, file)

    @property
    def names(self) -> list[str]:
        return [PurePath(path).name for path in (*self.documents, self.topics, self.qrels) if path]

    @property
    def is_waiting(self) -> bool:
        """Whether this is an upload that has been neither imported nor discarded."""
        return bool(self.upload) and self._folder.is_dir()

    def dataset(self, language: str) -> formats.Dataset:
        locate = default_storage.path if self.upload else str
        topics, qrels = (path and locate(path) for path in (self.topics, self.qrels))
        options = formats.Options(language=language, **self.options)
        return formats.Dataset([locate(path) for path in self.documents], topics, qrels, options)

    def discard(self) -> None:
        if self.upload:
            shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        return Path(default_storage.path(f"uploads/{self.upload}"))
