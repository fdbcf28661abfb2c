"""Text, Markdown and HTML files, a document each."""

import re
from collections import Counter

from search.formats.source import Source

HTML_START = re.compile(
    r"\s*+<(?:!doctype\s|\?xml|!--|(?:html|head|body|meta|title|h1|p|div)[\s>])", re.I
)

_FRONT_MATTER = re.compile(r"---\n((?:[\w-]++:.*+\n|[ \t].*+\n|- .*+\n)++)---\n")
_FIRST_HEADING = re.compile(r"\s*+(?:#{1,6} (.*+)|(.++)\n=++$)", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()]*+\)")
_MARKS = re.compile(r"^#{1,6} |^```.*+$|\*\*|`", re.MULTILINE)

_UNSEEN_TAGS = ["script", "style", "noscript", "template", "svg"]
_TAG = re.compile(r"<(/?)(?!(?:p|br|hr|li|dd|dt|td|th|tr|img|meta|link|input|option)\b)(\w+)")
_PARSING_STEPS = 200_000_000  # about a second
_BLOCK_TAGS = (
    "address, article, aside, blockquote, br, button, caption, dd, details, div, dl, dt, "
    "figcaption, footer, form, h1, h2, h3, h4, h5, h6, header, hr, li, main, nav, option, p, pre, "
    "section, summary, table, td, th, title, tr"
)


def text(source: Source) -> dict[str, str]:
    return {"text": "\n".join(line.rstrip() for line in source.text().split("\n"))}


def markdown(source: Source) -> dict[str, str]:
    body, fields = source.text(), {}
    if front := _FRONT_MATTER.match(body):
        pairs = re.findall(r"^([\w-]+):(.*(?:\n[ \t-].*)*)", front[1], re.MULTILINE)
        fields = {name.lower(): value.strip().strip("\"'") for name, value in pairs}
        body = body[front.end() :]
    if "title" not in fields and (heading := _FIRST_HEADING.match(body)):
        fields["title"], body = _unmarked(heading[1] or heading[2] or ""), body[heading.end() :]
    return {**fields, "text": _unmarked(body)}


def _unmarked(markdown: str) -> str:
    return _MARKS.sub("", _LINK.sub(r"\1", markdown))


def html(source: Source) -> dict[str, str]:
    from selectolax.lexbor import LexborHTMLParser

    markup = source.text()
    _check_nesting(source, markup)
    page = LexborHTMLParser(markup)
    heading = page.css_first("head title")
    title = heading.text() if heading else ""
    page.strip_tags(_UNSEEN_TAGS)
    # The library joins blocks with nothing between them, and a line break in the source is a space.
    for block in page.css(_BLOCK_TAGS):
        block.insert_before("\u2029")
        block.insert_after("\u2029")
    blocks = page.body.text().split("\u2029") if page.body else []
    paragraphs = (" ".join(block.split()) for block in blocks)
    return {"title": title, "text": "\n\n".join(filter(None, paragraphs))}


def _check_nesting(source: Source, markup: str) -> None:
    """The parser searches its open elements at each tag, so unclosed tags cost quadratic time."""
    open_tags: Counter[str] = Counter()
    depth = deepest = 0
    for is_end, name in _TAG.findall(markup.lower()):
        step = -bool(open_tags[name]) if is_end else 1
        open_tags[name] += step
        depth += step
        deepest = max(deepest, depth)
    if deepest * markup.count("<") > _PARSING_STEPS:
        raise source.error(f"its tags are nested {deepest:,} deep, too deep for a page of its size")
