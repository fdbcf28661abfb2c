"""Index versions unpacked on this machine's disk. It is disposable, and repairs itself."""

import json
import logging
import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from search import engine
from search.disk import require_room
from search.engine.derived import Arrays, open_arrays, save_arrays
from search.models import IndexVersion

log = logging.getLogger(__name__)
# Cached arrays are laid out as this very code reads them, whatever its version number says.
ENGINE = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(engine.__path__[0]).rglob("*.py")))))


class Cache:
    """Folders of arrays, each sealed with the size and time of its files."""

    def __init__(self, version: IndexVersion) -> None:
        self.folder = settings.INDEX_CACHE / _name(version.uuid)
        self._mapped: dict[str, list[int]] = {}

    def get(self, key: str) -> Arrays | None:
        try:
            seal = json.loads((self.folder / key / "seal").read_text())
            stamps = {str(self.folder / key / name): stamp for name, stamp in seal.items()}
            if any(_stamp(path) != stamp for path, stamp in stamps.items()):
                return None
            arrays = open_arrays(self.folder / key)
        except (OSError, ValueError):
            return None
        self._mapped |= stamps
        return arrays

    def put(self, key: str, arrays: Arrays) -> Arrays:
        """Gives the arrays mapped from disk or, if the disk is full, as they came."""
        folder = self.folder / key
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / "lock"):
                if not self.get(key):
                    shutil.rmtree(folder, ignore_errors=True)
                    require_room(self.folder, sum(array.nbytes for array in arrays.values()))
                    save_arrays(arrays, folder)
                    seal = {path.name: _stamp(path) for path in folder.iterdir()}
                    (folder / "seal").write_text(json.dumps(seal))
        except OSError as error:
            log.warning("The index cache could not be written: %s", error)
        return self.get(key) or arrays

    def is_intact(self) -> bool:
        """Whether mapped files can still be read. A deleted one can; an overwritten one cannot."""
        for path, stamp in list(self._mapped.items()):
            with suppress(FileNotFoundError):
                if _stamp(path) != stamp:
                    return False
        return True


def tidy() -> None:
    """Delete what belongs to pruned or deleted versions, or to another engine."""
    folders = list(settings.INDEX_CACHE.glob("index-*"))  # first: a new build must not be caught
    kept = IndexVersion.objects.exclude(state=IndexVersion.State.PRUNED)
    names = set(map(_name, kept.values_list("uuid", flat=True)))
    for folder in folders:
        if folder.name not in names:
            shutil.rmtree(folder, ignore_errors=True)


def _name(uuid: object) -> str:
    return f"index-{ENGINE:08x}-{uuid}"


def _stamp(path: Path | str) -> list[int]:
    status = os.stat(path)  # noqa: PTH116 (runs on every search, where pathlib is slow)
    return [status.st_size, status.st_mtime_ns]
