"""One input file, wherever it lies, read in bounded pieces."""

import codecs
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO

from search.formats import limits
from search.formats.options import Options
from search.formats.report import FileReport, Report
from search.formats.shapes import FormatError
from search.formats.text import code_pages, declared_code_page, encoding_of, marked_encoding

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

CHUNK = 2**17
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


class Origin:
    """Where records come from, as messages and the report name it."""

    def __init__(self, name: str, options: Options, report: Report) -> None:
        self.name = name
        self.path = name  # inside its folder or archive; the id of a file that is one document
        self.is_member = False  # of a folder or an archive, so the user did not pick it
        self.options = options
        self.report = report
        self.found = FileReport(name)
        self.where = f"{name}, line"

    def place(self, line: int) -> str:
        return place(self.where, line)

    def error(self, cause: str, line: int = 0) -> FormatError:
        return FormatError(f"{self.place(line) if line else self.name}: {cause}.")


def place(where: str, line: int) -> str:
    """Line 0 stands for the whole file."""
    return f"{where} {line}" if line else where.removesuffix(", line")


class Source(Origin):
    """A file on disk or in an archive. It can be opened any number of times."""

    def __init__(
        self, name: str, size: int, opener: Opener, options: Options, report: Report
    ) -> None:
        super().__init__(name, options, report)
        self.size = size
        self.code_pages = code_pages(options.language)
        self.is_on_disk = False
        self.byte_limit = 0  # set by readers that hold all of it in memory
        self._opener = opener
        self._stream: IO[bytes] | None = None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    @property
    def fraction_read(self) -> float:
        if self._stream is None or self._stream.closed or not self.size:
            return 1.0
        return self._stream.tell() / self.size

    @contextmanager
    def damage_named(self) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, NotImplementedError) as error:
            cause = getattr(error, "strerror", None) or error
            raise self.error(f"cannot be read ({cause})") from None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.damage_named(), self._opener() as self._stream:
            yield self._stream

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Seeking back in a packed stream unpacks it again, so such a file is copied out first."""
        if self.is_on_disk:
            with self.open() as stream:
                yield stream
            return
        with self.damage_named(), SpooledTemporaryFile(8 * limits.MB) as copy:
            for chunk in self.chunks():
                copy.write(chunk)
            copy.seek(0)
            yield copy

    def chunks(self) -> Iterator[bytes]:
        with self.open() as stream:
            while chunk := stream.read(CHUNK):
                if self.byte_limit and max(self.size, stream.tell()) > self.byte_limit:
                    limit = limits.spelt(self.byte_limit)
                    raise self.error(f"larger than the limit of {limit} for a file of its kind")
                yield chunk

    def data(self, byte_limit: int) -> bytes:
        self.byte_limit = byte_limit
        return b"".join(self.chunks())

    @cached_property
    def magic(self) -> bytes:
        with self.open() as stream:
            return stream.read(1024)

    @cached_property
    def head(self) -> str:
        """The start of the text, from which the format is recognised."""
        return next(self.blocks(), "")

    def blocks(self) -> Iterator[str]:
        """The text in pieces, with every kind of line end as a newline."""
        encoding = marked_encoding(self.magic) or self.options.encoding
        decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        self.found.encoding = encoding or "utf-8"
        line = 1
        for chunk in chain(self._samples(), [b""]):
            # ASCII is the same in every candidate, so the choice waits for the first other byte.
            if not encoding and not chunk.isascii():
                declared = declared_code_page(self.magic)
                encoding = encoding_of(chunk, [declared] if declared else self.code_pages)
                self.found.encoding = encoding
                decoder = codecs.getincrementaldecoder(encoding)()
            try:
                block = newlines.decode(decoder.decode(chunk, not chunk), not chunk)
            except UnicodeError as error:
                line += len((chunk[: getattr(error, "start", 0)] + b".").splitlines()) - 1
                raise self.error(
                    f"not valid {encoding} text. Choose its encoding, or save it as UTF-8", line
                ) from None
            line += block.count("\n")
            if block:
                yield block.replace("\ufeff", "")  # joined files have marks in the middle too

    def _samples(self) -> Iterator[bytes]:
        """Chunks that end between characters where they can, so that each can be judged alone."""
        held = b""
        for chunk in self.chunks():
            cut = chunk.rfind(b" ") + 1 if len(chunk) == CHUNK else 0
            cut = cut or len(chunk)
            yield held + chunk[:cut]
            held = chunk[cut:]
        if held:
            yield held

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, without its end."""
        return enumerate(chain.from_iterable(self._line_batches()), 1)

    def _line_batches(self) -> Iterator[list[str]]:
        unfinished: list[str] = []
        line = 1
        for block in self.blocks():
            *lines, last = block.split("\n")
            if lines:
                lines[0] = "".join([*unfinished, lines[0]])
                unfinished.clear()
                line += len(lines)
                yield lines
            unfinished.append(last)
            self.check_length(sum(map(len, unfinished)), line)
        if last := "".join(unfinished):
            yield [last]

    def text(self) -> str:
        blocks, length = [], 0
        for block in self.blocks():
            blocks.append(block)
            length += len(block)
            self.check_length(length, 0)
        return "".join(blocks)

    def check_length(self, length: int, line: int) -> None:
        """Stop gathering a record that has outgrown any document."""
        if length > limits.RECORD_CHARACTERS:
            raise self.error(TOO_LONG, line)


TOO_LONG = f"longer than the limit of {limits.DOCUMENT_CHARACTERS:,} characters for a document"
