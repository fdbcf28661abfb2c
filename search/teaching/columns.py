"""Rankings side by side, with a line wherever two neighbours list the same document."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db.models.functions import Substr

from search.engine import Ranking
from search.models import IndexVersion
from search.sessions.snippets import heading

ROWS = 10
DEPTH = 1000  # how far down a document is followed


class Cell(NamedTuple):
    id: str
    title: str
    rank: int
    score: float
    earlier: int | None  # its rank in the column before
    mark: str  # as on the search page: "", "unsure" or a grade


class Column(NamedTuple):
    cells: list[Cell]
    # From the column before: (document, height there, height here), with 100 to a row.
    lines: list[tuple[str, int, int]]
    has_more: bool


def columns(
    version: IndexVersion, rankings: Sequence[Ranking], marks: Sequence[Mapping[str, str]]
) -> list[Column]:
    """`marks` has the judgments to show in each column."""
    ranks = [{id: rank for rank, id in enumerate(each.ids, 1)} for each in rankings]
    tops = [list(each)[:ROWS] for each in ranks]
    titles = titles_of(version, [id for top in tops for id in top])
    made = []
    for place, ranking in enumerate(rankings):
        before, here = ranks[place - 1] if place else {}, ranks[place]
        cells = [
            Cell(id, titles[id], here[id], score, before.get(id), marks[place].get(id, ""))
            for id, score in zip(tops[place], ranking.scores, strict=False)
        ]
        shared = [id for id in dict.fromkeys(tops[place - 1] + tops[place]) if id in before]
        lines = [(id, _height(before[id]), _height(here[id])) for id in shared if id in here]
        made.append(Column(cells, lines, len(ranking) > ROWS))
    return made


def titles_of(version: IndexVersion, ids: Sequence[str]) -> dict[str, str]:
    found = version.documents().filter(external_id__in=set(ids))
    rows = found.values_list("external_id", "title", Substr("text", 1, 400))
    return {id: heading(title, text) for id, title, text in rows}


def _height(rank: int) -> int:
    """Ranks below the list meet under its last row."""
    return min(rank, ROWS + 1) * 100 - 50
