"""Bytes to text, and text to what a database and a spreadsheet can hold."""

import codecs
import re
import unicodedata
from collections.abc import Sequence

# The code pages in which people save each language. Unrestricted, detection misreads short files.
_WESTERN = ("cp1252",)
_CODE_PAGES = {
    "ar": ("cp1256",),
    "cs": ("cp1250", "iso8859_2"),
    "el": ("cp1253", "iso8859_7"),
    "eo": ("iso8859_3",),
    "et": ("cp1257",),
    "fa": ("cp1256",),
    "hu": ("cp1250", "iso8859_2"),
    "ja": ("cp932", "euc_jp"),
    "ko": ("cp949",),
    "lt": ("cp1257",),
    "pl": ("cp1250", "iso8859_2"),
    "ro": ("cp1250", "iso8859_16"),
    "ru": ("cp1251", "koi8_r", "cp866"),
    "sr": ("cp1251", "cp1250"),
    "tr": ("cp1254",),
    "yi": ("cp1255",),
    "zh": ("gb18030", "big5"),
}
_ENOUGH_TO_TELL = 100  # letters, below which a language's first code page is the better bet
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_DECLARATION = re.compile(rb"""<(?:meta|\?xml)[^<>]*?(?:charset|encoding)=["']?([\w-]+)""", re.I)
_DECLARABLE = ("cp125", "cp866", "iso8859", "koi8", "gb", "big5", "shift_jis", "euc")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m|\ufeff")
_WRAPPED_LINE = 100  # characters
_WRAP = re.compile(r"\n(?<!\n\n)(?=\S)")
_PILE_OF_MARKS = re.compile(r"[^\w\x00-\x7f]{100}")  # ordering such a pile takes quadratic time
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def code_pages(language: str) -> Sequence[str]:
    return _CODE_PAGES.get(language, _WESTERN)


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte order mark declares."""
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)


def declared_code_page(start: bytes) -> str | None:
    """What an HTML or XML file says of itself. Browsers read Latin-1 as cp1252, and so do we."""
    declared = _DECLARATION.search(start) if start.lstrip().startswith(b"<") else None
    try:
        name = codecs.lookup(declared[1].decode()).name if declared else ""
    except LookupError:
        return None
    if name in ("iso8859-1", "ascii"):
        return "cp1252"
    return name if name.startswith(_DECLARABLE) else None


def encoding_of(sample: bytes, pages: Sequence[str]) -> str:
    """UTF-8, even if damaged, so that the damage is named; or else the likeliest code page.

    UTF-8 is not left to the library, which takes one real paragraph in thirty for a code page.
    """
    text = sample.decode("utf-8", "replace")
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    if 2 * broken < len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    if pages is _WESTERN and _is_cyrillic(sample):  # the language was left at its default
        pages = _CODE_PAGES["ru"]
    elif pages is _WESTERN and _is_mac_roman(sample):
        return "mac_roman"
    if len(pages) == 1 or sum(byte > 127 for byte in sample) < _ENOUGH_TO_TELL:
        return pages[0]
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=list(pages), threshold=10).best()
    return match.encoding if match else pages[0]


def _is_cyrillic(sample: bytes) -> bool:
    """Western words have an accent or two; Russian ones have no ASCII letter at all."""
    runs = [len(run) for run in re.findall(rb"[\xc0-\xff]+", sample)]
    return 2 * sum(run for run in runs if run >= 3) > sum(runs)


def _is_mac_roman(sample: bytes) -> bool:
    """Excel's “Macintosh CSV”: its small accented letters are cp1252's signs and capitals."""
    in_words = re.findall(
        rb"[a-z][\x88\x8d-\x90\x9d\x9f]|[a-z][\x87\x89-\x8c\x98\x9b][a-z]", sample
    )
    return len(in_words) > len(re.findall(rb"[\xe0-\xfc]", sample))


def has_controls(text: str) -> bool:
    return not text.isprintable() and _CONTROL.search(text) is not None


def without_controls(text: str) -> str:
    """With spaces for control characters, which PostgreSQL and XLSX may refuse."""
    if not has_controls(text):
        return text
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _CONTROL.sub(" ", _COLOUR_CODE.sub("", text))


def clean(text: str) -> str:
    """Composed, trimmed, and with plain spaces for control characters and no-break spaces."""
    if not text.isprintable():
        text = without_controls(text).replace("\xa0", " ")
    if not unicodedata.is_normalized("NFC", text):
        text = unicodedata.normalize("NFC", _PILE_OF_MARKS.sub(r"\g<0> ", text))
    return text.strip()


def unwrapped(text: str) -> str:
    """Text that was broken into short lines, as paragraphs. An indent or a gap starts one."""
    if "\n" not in text or max(map(len, text.split("\n"))) > _WRAPPED_LINE:
        return text
    return _WRAP.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(clean(text).split())
