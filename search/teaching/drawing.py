"""The geometry of the charts. Coordinates are whole, so no language gives them a decimal comma."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
from django.utils.safestring import SafeString, mark_safe
from numpy import ndarray

from search.teaching.formulas import number

SHADES = 9


class Bar(NamedTuple):
    """Out of 1000, from an axis that leaves room for the values below 0."""

    start: int
    width: int
    is_negative: bool


def bars(values: Sequence[float]) -> list[Bar]:
    low, high = min([0, *values]), max([0, *values])
    scale = 1000 / (high - low or 1)
    return [Bar(round((min(v, 0) - low) * scale), round(abs(v) * scale), v < 0) for v in values]


def matrix(
    rows: Iterable[str], columns: Iterable[str], values: ndarray, shaded: bool = False
) -> SafeString:
    """A table of numbers or, if they lie from 0 to 1 and are `shaded`, a heat map."""

    def cell(value: float) -> str:
        if not value:
            return '<td class="zero">0</td>'
        shade = f' class="shade-{round(value * SHADES)}"' if shaded else ""
        return f"<td{shade}>{number(value)}</td>"

    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in columns)
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>{"".join(map(cell, row))}</tr>'
        for name, row in zip(rows, values.tolist(), strict=True)
    )
    table = f"<table><thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>"
    return mark_safe(f'<div class="table matrix" tabindex="0">{table}</div>')


def zipf(occurrences: ndarray, order: ndarray) -> dict[str, Any]:
    """Occurrences by rank on logarithmic axes, in a box from (70, 10) to (470, 260)."""
    ranks = np.unique(np.geomspace(1, len(order), 200).round().astype(int))
    x, y = np.log10(ranks), np.log10(occurrences[order[ranks - 1]])
    width, height = max(x[-1], 1), max(y[0], 1)

    def across(log_rank: float) -> int:
        return round(70 + 400 * log_rank / width)

    def up(log_count: float) -> int:
        return round(260 - 250 * log_count / height)

    # The law is a line of slope -1. It is laid through the middle of the curve, within the box.
    level = np.median(x + y)
    ends = max(level - height, 0), min(level, width)
    return {
        "points": " ".join(f"{across(a)},{up(b)}" for a, b in zip(x, y, strict=True)),
        "law": " ".join(f"{across(end)},{up(level - end)}" for end in ends),
        "x_ticks": [(across(power), 10**power) for power in range(int(width) + 1)],
        "y_ticks": [(up(power), 10**power) for power in range(int(height) + 1)],
    }


class Arrow(NamedTuple):
    label: str
    kind: str
    x: int
    y: int
    label_x: int
    label_y: int


def arrows(vectors: Iterable[tuple[str, str, ndarray]]) -> list[Arrow]:
    """The directions of (label, kind, vector) from an origin at (50, 450).

    Queries are drawn longer than documents. Vectors that nearly coincide share a label.
    """
    drawn: list[Arrow] = []
    labelled: dict[tuple[int, float], int] = {}
    for label, kind, (x, y) in vectors:
        if not (x or y):
            continue
        turn, length = math.atan2(y, x), {"typed": 335, "moved": 385}.get(kind, 270)
        near = (key for key in labelled if key[0] == length and abs(key[1] - turn) < 0.08)
        place = labelled.setdefault(next(near, (length, turn)), len(drawn))
        if place < len(drawn):
            drawn[place] = drawn[place]._replace(label=f"{drawn[place].label}, {label}")
        tip, text = (
            (round(50 + reach * math.cos(turn)), round(450 - reach * math.sin(turn)))
            for reach in (length, length + 8)
        )
        drawn.append(Arrow(label if place == len(drawn) else "", kind, *tip, *text))
    return drawn
