"""The loose SGML of TREC, of which XML is a special case. No declared entity is ever expanded."""

import html
import re
from collections.abc import Iterator

from search.formats.report import quoted
from search.formats.source import Source

# A tag's attributes have values, which tells `<F P=100>` from `a <b and c> d`.
_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*+)((?:\s[^<>=]*+=[^<>]*+)?)\s*+/?>")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<[!?][A-Za-z][^<>]*+>", re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,32};")
_TREC_ENTITIES = {"&hyph;": "-", "&blank;": " "}


def elements(source: Source, name: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """The line, attributes and content of each `<name>` element, streamed."""
    boundary = re.compile(rf"<(/?){name}(\s[^<>]*+)?>", re.IGNORECASE)
    parts: list[str] = []
    attributes, held = "", ""
    line, start, length = 1, 0, 0  # start is 0 between elements
    blocks = source.blocks()
    while (block := next(blocks, None)) is not None or held:
        text, held = held + (block or ""), ""
        cut = text.rfind("<", -1000)
        if block is not None and cut >= 0 and ">" not in text[cut:]:
            text, held = text[:cut], text[cut:]
        pieces = boundary.split(text)
        for index in range(0, len(pieces), 3):
            piece = pieces[index]
            if start:
                parts.append(piece)
                length += len(piece)
                source.check_length(length, start)
            elif piece.strip():
                _report_stray(source, piece, name, line)
            line += piece.count("\n")
            if index + 1 == len(pieces):
                break
            is_end, written = pieces[index + 1], pieces[index + 2] or ""
            if is_end and not start:
                raise source.error(f"</{name}> has no <{name}> before it", line)
            if is_end:
                yield start, _attributes(attributes), "".join(parts)
                start = 0
            elif start:
                raise source.error(f"this <{name}> has no </{name}> before the next one", start)
            else:
                parts, attributes, start, length = [], written, line, 0
            line += written.count("\n")
    if start:
        raise source.error(f"this <{name}> has no </{name}>, so the file may be cut short", start)


def _report_stray(source: Source, piece: str, name: str, line: int) -> None:
    if "<!ENTITY" in piece:
        line += piece.count("\n", 0, piece.index("<!ENTITY"))
        raise source.error("declared XML entities are not expanded. Write their text out", line)
    words = re.sub(r"<[^<>]*+>|<!DOCTYPE[^<>]*+|\]>", "", _UNSEEN.sub("", piece)).strip()
    if re.search(r"\w", words):
        line += piece.count("\n", 0, max(0, piece.find(words[:10])))
        example = f"{source.place(line)} {quoted(words)}"
        source.report.count(f"Text outside any <{name}> was skipped", example)


def _attributes(written: str) -> dict[str, str]:
    return {
        name.lower(): unescaped("".join(values)) for name, *values in _ATTRIBUTE.findall(written)
    }


def tokens(content: str) -> list[tuple[bool, str, str]]:
    """For each tag: whether it closes, its name, and the text after it. The first has no name."""
    if "<!" in content or "<?" in content:
        content = _UNSEEN.sub("", _CDATA.sub(lambda match: html.escape(match[1]), content))
    first, *pieces = _TAG.split(content)
    tags = zip(pieces[::4], pieces[1::4], pieces[3::4], strict=True)
    return [(False, "", first), *((bool(end), name.lower(), text) for end, name, text in tags)]


def unescaped(text: str) -> str:
    """Only entities with their semicolon count: in a URL, `&copy=1` is no copyright sign."""
    return _ENTITY.sub(lambda match: _TREC_ENTITIES.get(match[0]) or html.unescape(match[0]), text)
