"""TREC documents, and topics in TREC's SGML or in XML."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from search.formats import markup
from search.formats.shapes import Record
from search.formats.source import Source
from search.formats.text import unwrapped

DOCUMENT_START = re.compile(
    r"(?:^|>)[ \t]*+<doc(?:>\s*+<|>(?=.{0,2000}?<docno)|\s++\w+=)", re.I | re.M | re.S
)
TOPIC_START = re.compile(r"(?:^|>)[ \t]*+<(top|topic|query)[\s>]", re.IGNORECASE | re.MULTILINE)

_DOCNO = re.compile(r"<docno>\s*+(.*?)(?:</docno>|$)", re.IGNORECASE | re.MULTILINE)
_TITLE_TAGS = {"title", "headline", "head", "hl", "ti", "ttl", "doctitle"}
_TEXT_TAGS = {"text", "body", "html", "lp", "leadpara", "abstract", "summary", "graphic"}
_BOOKKEEPING_TAGS = {"id", "docid", "docoldno", "dochdr", "date", "url", "author"}
_INLINE_TAGS = {"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup"}

_TOPIC_FIELDS = {
    **dict.fromkeys(["num", "number", "id", "qid", "identifier"], "id"),
    **dict.fromkeys(["title", "query", "text"], "title"),
    **dict.fromkeys(["desc", "description", "question"], "description"),
    **dict.fromkeys(["narr", "narrative"], "narrative"),
}
_LABEL = re.compile(r"\s*(?:(?:number|topic|title|description|narrative)\s*:)?", re.IGNORECASE)


def documents(source: Source) -> Iterator[Record]:
    for line, attributes, content in markup.elements(source, "DOC"):
        number = _DOCNO.search(content)  # apart from the rest, since an id may look like a tag
        if number:
            content = content[: number.start()] + content[number.end() :]
        fields = _document_fields(markup.tokens(content))
        other_id = attributes.get("id", fields.get("docid", fields.get("id")))
        id = markup.unescaped(number[1]) if number else other_id
        if id is None:
            raise source.error("this <DOC> has no <DOCNO>", line)
        yield line, {**attributes, **fields, "id": id, "text": unwrapped(fields.get("text", ""))}


def _document_fields(tokens: list[tuple[bool, str, str]]) -> dict[str, str]:
    closed = {name for is_end, name, _ in tokens if is_end}
    texts: dict[str, list[str]] = defaultdict(list)
    stack = [("", "")]  # each open tag, and the field to which its text goes
    depth: Counter[str] = Counter()
    for is_end, name, text in tokens:
        if is_end and depth[name]:
            popped = ""
            while popped != name:
                popped = stack.pop()[0]
                depth[popped] -= 1
        elif not is_end and name in closed:
            stack.append((name, _field(name, stack[-1][1], "text" in closed)))
            depth[name] += 1
        texts[stack[-1][1] or "text"] += ["" if name in _INLINE_TAGS else "\n", text]
    texts.pop("script", None)
    return {
        name: re.sub(r"\n\s*\n", "\n\n", markup.unescaped("".join(parts))).strip()
        for name, parts in texts.items()
    }


def _field(tag: str, outer: str, has_text_tag: bool) -> str:
    if tag in ("script", "style"):
        return "script"
    if tag in _TITLE_TAGS:
        return "title"
    if tag in _TEXT_TAGS:
        return "text"
    if not outer and tag in _BOOKKEEPING_TAGS:
        return tag
    return outer or (tag if has_text_tag and tag != "p" else "text")


def topics(source: Source) -> Iterator[Record]:
    """A field runs to the next tag, since the classic files close none."""
    start = TOPIC_START.search(source.head)
    for line, attributes, content in markup.elements(source, start[1].lower() if start else "top"):
        texts: dict[str, str] = defaultdict(str)
        field = "other"
        for is_end, name, text in markup.tokens(content):
            if name not in _INLINE_TAGS:
                tag = re.sub(r"^[a-z]{1,2}-", "", name)  # CLEF writes <ES-title>
                field = "other" if is_end else _TOPIC_FIELDS.get(tag, "other")
                text = " " + _LABEL.sub("", text, count=1)
            texts[field] += markup.unescaped(text)
        other = texts.pop("other")
        ids = [value for name, value in attributes.items() if _TOPIC_FIELDS.get(name) == "id"]
        id = texts.pop("id", "").strip() or next(iter(ids), "")
        yield line, {"id": id, **(texts or {"query": other})}
