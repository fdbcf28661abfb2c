"""TREC runs: `topic Q0 document rank score tag`."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from search.formats.ids import escape, escape_topic, unescape
from search.formats.report import quoted
from search.formats.shapes import FormatError, Run
from search.formats.source import Source

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# Words may follow the tag, but a number there is the score, pushed along by a space in an id.
_SCORE_AND_TAG = re.compile(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?\s+\S")


def read(source: Source) -> Run:
    """Each topic's documents in trec_eval's order: by score, then by id, both descending."""
    scores: dict[str, dict[str, float]] = {}
    current, ranking = None, {}
    for number, line in source.lines():
        try:
            topic, _, document, _, written, tag = _cells(line)
            score = float(written)
        except ValueError:
            if line.strip(" \t\x1a")[:1] in "#":
                continue
            raise _malformed(source, line, number) from None
        if topic != current:
            if topic[0] == "#":
                continue
            current, ranking = topic, scores.setdefault(topic, {})
        if tag[0] < ":" and _SCORE_AND_TAG.match(tag):
            cause = rf"{quoted(line)} has too many fields. Write a space in an id as \u0020"
            raise source.error(cause, number)
        if document in ranking:
            raise _repeated(source, topic, document, number)
        if math.isnan(score):
            raise _malformed(source, line, number)
        ranking[document] = score
    if not scores:
        raise source.error("holds no results")
    return {unescape(topic): _ranked(scores.pop(topic)) for topic in list(scores)}


def _cells(line: str) -> list[str]:
    """Between tabs, an id may hold spaces."""
    if line.count("\t") == 5 and all(cells := [cell.strip() for cell in line.split("\t")]):
        return cells
    return line.split(None, 5)


def _ranked(scores: dict[str, float]) -> list[tuple[str, float]]:
    ranked = sorted(zip(scores.values(), scores, strict=True), reverse=True)
    return [(unescape(id) if "\\" in id else id, score) for score, id in ranked]


def _malformed(source: Source, line: str, number: int) -> FormatError:
    cells = _cells(line)
    if len(cells) < 6:
        return source.error(f"{quoted(line)} is not “topic Q0 document rank score tag”", number)
    return source.error(f"the score {quoted(cells[4])} is not a number", number)


def _repeated(source: Source, topic: str, document: str, number: int) -> FormatError:
    first = next(n for n, line in source.lines() if _cells(line)[:3:2] == [topic, document])
    cause = f"document “{document}” is ranked for topic “{topic}” here and on line {first}"
    return source.error(cause, number)


def run_lines(topic: str, ids: Sequence[str], scores: "ArrayLike", tag: str) -> Iterator[str]:
    """One topic's lines. Scores strictly decrease, so that every evaluator keeps this order."""
    start, end = escape_topic(topic), escape(tag) or "irlab"
    joined = "".join(ids)
    if escape(joined) != joined:
        ids = [escape(id) for id in ids]
    for rank, (id, score) in enumerate(zip(ids, _strictly_decreasing(scores), strict=True), 1):
        yield f"{start} Q0 {id} {rank} {score:.9g} {end}\n"


def _strictly_decreasing(scores: "ArrayLike") -> list[float]:
    """Lower each tie to the next float32, which is the precision that trec_eval 9 reads."""
    import numpy as np

    sign = 2**31
    bits = np.asarray(scores, dtype=np.float32).view(np.uint32).astype(np.int64)
    ordinals = np.where(bits < sign, bits, sign - bits)  # neighbouring floats differ by one
    steps = np.arange(len(ordinals))
    ordinals = np.minimum.accumulate(ordinals + steps) - steps
    bits = np.where(ordinals >= 0, ordinals, sign - ordinals)
    return bits.astype(np.uint32).view(np.float32).tolist()
