"""Folders and archives, walked down to their files.

Nothing is unpacked under a name taken from an archive, so no path can leave its folder.
"""

import bz2
import gzip
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from search.formats import limits
from search.formats.companions import without_extras
from search.formats.options import Options
from search.formats.report import Report
from search.formats.shapes import FormatError
from search.formats.source import Opener, Source
from search.formats.text import clean

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_OFFICE_PARTS = {"word/document.xml": "docx", "xl/workbook.xml": "xlsx"}
_OTHER_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}
_HIDDEN = re.compile(r"(^|/)(\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
_NOT_FILES = "Links and special files were skipped"

Member = tuple[str, int, Opener]
T = TypeVar("T")


class Walk:
    """The files under some paths, in order of name, within the limits on unpacking."""

    def __init__(self, paths: list[Path], options: Options, report: Report) -> None:
        self._paths, self._options, self._report = paths, options, report
        self._files = 0
        self._room = self._allowed = 0  # bytes that the archive on disk may still unpack to
        self._current: tuple[Source, float, float] | None = None

    @property
    def progress(self) -> float:
        if self._current is None:
            return 0.0
        source, start, share = self._current
        return min(1.0, start + share * source.fraction_read)

    def __iter__(self) -> Iterator[Source]:
        sources = [source for path in self._paths for source in self._on_disk(path)]
        if len(self._paths) > 1:  # such as `folder/*`, which should read as the folder does
            sources = list(without_extras(sources))
        yield from self._each(sources, 0, 1, 0)

    def _on_disk(self, path: Path) -> list[Source]:
        name = _name(path.absolute().name)
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            raise FormatError(f"{name}: no such file or folder.")
        if path.is_dir():
            sources = self._members(name, "", self._folder(path, name))
        elif path.is_file():
            size = path.stat().st_size
            sources = [Source(name, size, partial(_open, path), self._options, self._report)]
        else:
            raise FormatError(f"{name}: a pipe or a device cannot be read. Save it as a file.")
        for source in sources:
            source.is_on_disk = True
        return sources

    def _folder(self, root: Path, name: str) -> Iterator[Member]:
        def refuse(error: OSError) -> None:
            folder = _name(Path(error.filename).name)
            raise FormatError(f"{name}: the folder {folder} cannot be read ({error.strerror}).")

        for folder, subfolders, files in os.walk(root, onerror=refuse):
            links = [sub for sub in subfolders if Path(folder, sub).is_symlink()]
            for path in (Path(folder, file) for file in files + links):
                inside = path.relative_to(root).as_posix()
                if path.is_file():
                    yield inside, path.stat().st_size, partial(_open, path)
                else:
                    self._report.count(_NOT_FILES, _name(inside))

    def _members(self, container: str, prefix: str, members: Iterator[Member]) -> list[Source]:
        sources = []
        for raw_name, size, opener in members:
            self._count_file(container)
            parts = re.split(r"[/\\]", _name(raw_name))
            inside = "/".join(part for part in parts if part not in ("", ".", ".."))
            if _HIDDEN.search(inside):
                self._report.count("Hidden and system files were skipped", inside)
                continue
            source = Source(f"{container}/{inside}", size, opener, self._options, self._report)
            source.path, source.is_member = prefix + inside, True
            sources.append(source)
        return sorted(without_extras(sources), key=lambda source: source.path)

    def _each(
        self, sources: list[Source], start: float, share: float, depth: int
    ) -> Iterator[Source]:
        total = sum(source.size for source in sources) or 1
        sources.reverse()
        while sources:  # let go of each file, and the text it has cached, once it is read
            source = sources.pop()
            if not depth:
                room = max(limits.UNPACK_FREE_BYTES, limits.UNPACK_RATIO * source.size)
                self._room = self._allowed = min(room, limits.UNPACKED_BYTES)
            part = share * source.size / total
            yield from self._unpack(source, start, part, depth)
            start += part

    def _unpack(self, source: Source, start: float, share: float, depth: int) -> Iterator[Source]:
        if depth > limits.NESTING:
            raise source.error(f"archives are nested deeper than the limit of {limits.NESTING}")
        self._current = source, start, share
        prefix = f"{source.path}/" if source.is_member else ""
        for signature, decompress in _COMPRESSIONS.items():
            if re.match(signature, source.magic):
                inner = _Decompressed(source, decompress, self._spend)
                yield from self._unpack(inner, start, share, depth + 1)
                return
        if source.magic.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            with source.seekable() as stream, zipfile.ZipFile(stream) as archive:
                self._spend(source, sum(info.file_size for info in archive.infolist()))
                source.found.format = _office_format(source, archive)
                if not source.found.format:
                    members = self._members(source.name, prefix, self._zip(source, archive))
                    yield from self._each(members, start, share, depth + 1)
                    return
        elif source.magic[257:263] in (b"ustar\0", b"ustar "):
            with (
                source.seekable() as stream,
                tarfile.open(fileobj=stream, mode="r:", encoding="utf-8") as tar,
            ):
                members = self._members(source.name, prefix, self._tar(source, tar))
                yield from self._each(members, start, share, depth + 1)
                return
        yield source

    def _zip(self, source: Source, archive: zipfile.ZipFile) -> Iterator[Member]:
        for info in archive.infolist():
            if info.flag_bits & 0x1:
                raise source.error("protected by a password. Pack it again without one")
            if info.external_attr >> 28 == 0xA:
                self._report.count(_NOT_FILES, _name(info.filename))
            elif not info.filename.endswith(("/", "\\")):
                name = _zip_name(info, self._options.language)
                yield name, info.file_size, partial(archive.open, info)

    def _tar(self, source: Source, tar: tarfile.TarFile) -> Iterator[Member]:
        for info in tar:
            if info.isfile() and not info.issparse():
                yield info.name, info.size, partial(tar.extractfile, info)  # type: ignore[misc]
                continue
            self._count_file(source.name)
            if not info.isdir():
                self._report.count(_NOT_FILES, _name(info.name))

    def _count_file(self, container: str) -> None:
        self._files += 1
        if self._files > limits.FILES:
            raise FormatError(f"{container}: more files than the limit of {limits.FILES:,}.")

    def _spend(self, source: Source, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise source.error(
                f"unpacks to more than {limits.spelt(self._allowed)}, the limit for an archive "
                "of its size. Unpack it yourself if it is sound"
            )


class _Decompressed(Source):
    """The file inside a gzip, bzip2 or xz stream. Its size is known only by reading it."""

    def __init__(
        self,
        packed: Source,
        decompress: Callable[[IO[bytes]], Any],
        spend: Callable[[Source, int], None],
    ) -> None:
        @contextmanager
        def opener() -> Iterator[IO[bytes]]:
            with packed.open() as stream, decompress(stream) as unpacked:
                yield unpacked

        super().__init__(packed.name, 0, opener, packed.options, packed.report)
        self.path = re.sub(r"(?i)\.(gz|bz2|xz)$", "", packed.path)
        self.is_member = packed.is_member
        self._packed, self._spend = packed, spend

    @property
    def fraction_read(self) -> float:
        return self._packed.fraction_read

    def chunks(self) -> Iterator[bytes]:
        position = 0
        for chunk in super().chunks():
            position += len(chunk)
            if position > self.size:
                self._spend(self, position - self.size)
                self.size = position
            yield chunk


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _office_format(source: Source, archive: zipfile.ZipFile) -> str:
    """Office files are zip archives too. Gives nothing for an ordinary archive."""
    names = set(archive.namelist())
    for part, format in _OFFICE_PARTS.items():
        if part in names:
            xml = sum(i.file_size for i in archive.infolist() if "/media/" not in i.filename)
            if xml > limits.WHOLE_FILE_BYTES:
                limit = limits.spelt(limits.WHOLE_FILE_BYTES)
                raise source.error(f"unpacks to more than the limit of {limit} for an Office file")
            return format
    return "binary" if names & _OTHER_OFFICE_PARTS else ""


def _zip_name(info: zipfile.ZipInfo, language: str) -> str:
    """macOS writes UTF-8 names without saying so, and Windows uses its DOS code page."""
    if info.flag_bits & 0x800:
        return info.filename
    raw = info.filename.encode("cp437")
    name = raw.decode("utf-8", "surrogateescape")
    return name if name.isprintable() else raw.decode("cp866" if language == "ru" else "cp850")


def _name(name: str) -> str:
    """The same name under any locale, and on macOS, which keeps accents apart."""
    return clean(name.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))


@contextmanager
def unpiped(path: Path | str) -> Iterator[Path]:
    """The path, or a copy of what comes through it if it is a pipe: readers open files twice."""
    path = Path(path)
    if not (os.path.exists(path) and path.is_fifo()):  # noqa: PTH110
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with path.open("rb") as pipe, Path(folder, path.name).open("wb") as copy:
            shutil.copyfileobj(pipe, copy)
        yield Path(copy.name)


def read_one(path: Path | str, read: Callable[[Source], T], options: Options, report: Report) -> T:
    """Read the single file at a path, which may be packed."""
    name = _name(Path(path).name)
    results: list[T] = []
    with unpiped(path) as file:
        for source in Walk([file], options, report):
            if results or file.is_dir():
                raise FormatError(f"{name}: one file is needed here, not a folder or several.")
            results.append(read(source))
    if not results:
        raise FormatError(f"{name}: holds no files.")
    return results[0]
