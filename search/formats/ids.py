"""Ids are text. This is how they are checked, matched, and written where spaces separate."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from search.formats import limits
from search.formats.report import quoted
from search.formats.source import Origin
from search.formats.text import without_controls

# `051` and `51.0` are 51, and so is `MB051`, as the qrels of TREC's Microblog track have it.
_NUMBER = re.compile(r"(?:MB)?([0-9]++)(?:\.0++)?")
_ESCAPE_CODE = r"u(000[9a-d]|001[c-f]|002[03]|005c|0085|00a0|1680|200[0-9a]|202[89f]|205f|3000)"
_ESCAPE = re.compile(rf"\\{_ESCAPE_CODE}")
_TO_ESCAPE = re.compile(rf"\s|\\(?={_ESCAPE_CODE})")


def checked_id(origin: Origin, id: str, line: int, kind: str) -> str:
    id = (id if id.isprintable() else without_controls(id)).strip()
    if not id:
        raise origin.error(f"the {kind} has no id", line)
    if len(id) > limits.ID_CHARACTERS:
        raise origin.error(
            f"the id {quoted(id)} is longer than the limit of {limits.ID_CHARACTERS} characters",
            line,
        )
    return id


def loose(id: str) -> str:
    """What two spellings of one id have in common."""
    id = unicodedata.normalize("NFKC", id)
    number = _NUMBER.fullmatch(id)
    return (number[1].lstrip("0") or "0") if number else id


def match_ids(ids: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Map each id to the known id that it names; ids that name none are left out.

    An exact match comes first. Failing that, `051` matches `51` if nothing else on either side
    could. `known` is read once, and not kept.
    """
    spellings: dict[str, set[str]] = defaultdict(set)
    for id in ids:
        spellings[loose(id)].add(id)
    candidates: dict[str, set[str]] = defaultdict(set)
    for id in known:
        if (key := loose(id)) in spellings:
            candidates[key].add(id)
    matches = {}
    for key, found in candidates.items():
        if len(found) == len(spellings[key]) == 1:
            matches[spellings[key].pop()] = found.pop()
        else:
            matches.update({id: id for id in spellings[key] & found})
    return matches


def escape(id: str) -> str:
    r"""Write white space as `\u0020`. Percent signs would not do: ids that are URLs have them."""
    return _TO_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", id)


def escape_topic(id: str) -> str:
    """A topic starts its line, where `#` would start a comment."""
    return re.sub("^#", r"\\u0023", escape(id))


def unescape(id: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), id) if "\\" in id else id
