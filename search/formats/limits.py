"""The stated limits on input. docs/formats.md lists them, and each refusal names its own."""

from search.limits import QUERY_CHARACTERS as QUERY_CHARACTERS

MB = 2**20
GB = 2**30

UPLOAD_BYTES = 10 * GB  # one upload through a page; commands read local files of any size
UNPACKED_BYTES = 50 * GB  # everything unpacked from one archive
UNPACK_RATIO = 200  # text packs about 5 to 1, so an archive past this is a bomb ...
UNPACK_FREE_BYTES = 64 * MB  # ... unless it unpacks to less than this
NESTING = 6  # layers of packing; a .tar.gz is two
FILES = 500_000
WHOLE_FILE_BYTES = 500 * MB  # what cannot be streamed: a PDF, or an Office file's XML
LIST_BYTES = 100 * MB  # a file of topics or qrels, which are held in memory
COLUMNS = 5000
SHEET_CELLS = 30_000_000
DOCUMENT_CHARACTERS = 10_000_000
ID_CHARACTERS = 500
GRADE = 1000  # in either direction

# Markup and escapes make a record longer in its file than it is as text.
RECORD_CHARACTERS = 6 * DOCUMENT_CHARACTERS


def spelt(size: int) -> str:
    """A size in bytes, as messages give it."""
    return f"{size / GB:.3g} GB" if size >= GB else f"{size / MB:.3g} MB"
