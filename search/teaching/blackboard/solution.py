"""A blackboard's worked solution, section by section. The figures are all the engine's."""

from dataclasses import replace
from typing import Any
from urllib.parse import quote

import numpy as np
from django.utils.translation import gettext as _
from numpy import ndarray

from search.engine import MODELS, Explanation, Ranking, vocabulary, worked
from search.engine.analysis.steps import steps
from search.engine.models import GeneralizedVectorModel, VectorModel
from search.engine.scoring import Hits
from search.sessions.page import QUERY_NOTICES, SYSTEM_NOTICES
from search.teaching import drawing, why
from search.teaching.blackboard.board import JUDGMENT, MAX_DOCUMENTS, MAX_TERMS, Board
from search.teaching.formulas import equation

Context = dict[str, Any]
STOP_WORDS_SHOWN = 12
POSTINGS_WORKED_AT_ONCE = 50


def solve(board: Board) -> Context:
    """Empty until the board has a term."""
    index, judgments, method = board.index, board.judgments, board.fields["method"]
    if not len(index.terms):
        return {}
    # Textbooks keep every term of the judged documents, and weigh only the query's by rsj.
    searchers = {
        "vsm": board.searcher("vsm", method, terms=MAX_TERMS),
        "bim": board.searcher("bim", "rsj"),
        "gvsm": board.searcher("gvsm", method, terms=MAX_TERMS),
    }
    if not board.has_weights:  # BM25 needs counts
        searchers["bm25"] = board.searcher("bm25", "rsj", terms=0)
    first, fed = (
        {
            name: each.search(board.query, given, top=MAX_DOCUMENTS)
            for name, each in searchers.items()
        }
        for given in ({}, judgments)
    )
    vsm, gvsm = searchers["vsm"].model, searchers["gvsm"].model
    assert isinstance(vsm, VectorModel)
    assert isinstance(gvsm, GeneralizedVectorModel)
    ids, terms, weights = list(index.ids), list(index.terms), worked.weight_matrix(vsm)
    queries = [each["vsm"].vector.dense(len(terms)) for each in (first, fed)]
    refined = board.searcher("bim", "rsj", pseudo=board.fields["top"]).search(board.query)
    analysed = [
        (id, steps(board.analyzer, text).tokens)
        for id, text in (*board.texts.items(), ("q", board.query))
        if board.texts
    ]
    dropped = [token.word for _id, tokens in analysed for token in tokens if not token.stem]
    return {
        "size": len(index),
        "stop_list": _stop_list(board, dropped),
        "notices": _notices(first["vsm"]),
        "ignored": first["vsm"].ignored,
        "analysed": analysed,
        "inverted": [vocabulary.entry(vsm.tf_idf, term) for term in range(len(terms))],
        "weights": drawing.matrix(terms, [*ids, "q"], np.vstack((weights, queries[0])).T),
        "rankings": [_ranked(board, "first", *each) for each in first.items()],
        "gvsm": _gvsm(gvsm, terms),
        "iterations": _iterations(first["bim"], refined),
        "ending": _notices(refined),
        "judging": [
            (id, JUDGMENT + id, str(judgments.get(id, "")), board.texts.get(id)) for id in ids
        ],
        "feedback": _feedback(board, fed, terms) if len(fed["vsm"].evidence.documents) else None,
        "plane": _plane(board, terms, weights, *queries) if len(terms) > 1 else None,
    }


def _stop_list(board: Board, dropped: list[str]) -> Context:
    """Every stop word that the board holds, and as many others as leave room for the solution."""
    used = list(dict.fromkeys(map(str.lower, dropped)))
    others = [word for word in board.analyzer.stopwords if word.lower() not in used]
    room = max(STOP_WORDS_SHOWN - len(used), 0)
    return {"used": used, "others": others[:room], "more": len(others[room:])}


def _notices(ranking: Ranking) -> list[object]:
    known = QUERY_NOTICES | SYSTEM_NOTICES
    return [known[notice.name] for notice in ranking.notices]


def _ranked(board: Board, stage: str, model: str, ranking: Ranking) -> Context:
    """All the arithmetic of a large board is megabytes, so there it waits to be opened."""
    is_small = board.index.document_frequencies.sum() <= POSTINGS_WORKED_AT_ONCE
    rows = []
    for (id, score), bar in zip(ranking, drawing.bars(ranking.scores), strict=True):
        anchor = f"{stage}-{model}-{quote(id, safe='')}"
        is_open = anchor in board.opened
        working = _working(board, ranking, id) if is_small or is_open else None
        rows.append((id, score, bar, anchor, is_open, working))
    label = _(MODELS[model].label)
    if len(ranking.evidence.documents):
        label += f" · {_(ranking.method.label)}"
    return {"model": model, "label": label, "rows": rows}


def _working(board: Board, ranking: Ranking, id: str) -> Context:
    tree = ranking.explain(id)
    return why.score(_from_given_weights(tree) if board.has_weights else tree)


def _from_given_weights(node: Explanation) -> Explanation:
    """A weight that was typed has no tf and idf behind it."""
    if node.formula == "tf * idf":
        return replace(node, formula="", children=())
    return replace(node, children=tuple(map(_from_given_weights, node.children)))


def _gvsm(model: GeneralizedVectorModel, terms: list[str]) -> Context:
    assert model.correlations
    found, every = worked.minterms(model.correlations), np.arange(len(terms))
    names = [f"m{number}" for number in range(1, len(found.documents) + 1)]
    members = [f"{m} ({', '.join(ids)})" for m, ids in zip(names, found.documents, strict=True)]
    factors = np.column_stack((found.factors, found.lengths))
    return {
        "minterms": drawing.matrix(terms, members, found.patterns.T),
        "factors": drawing.matrix(terms, [*names, _("length")], factors),
        "vectors": drawing.matrix(terms, names, found.vectors),
        "g": drawing.matrix(terms, terms, model.among(every, every), shaded=True),
    }


def _iterations(first: Ranking, refined: Ranking) -> list[Context]:
    """The first estimates, and then each refinement."""
    rounds = [
        _estimates(
            first, refined.method.explain_query(first.typed, evidence), hits, evidence.relevant
        )
        for evidence, _query, hits in refined.iterations
    ]
    return [_estimates(first, first.origins(), first.hits, first.evidence.relevant), *rounds]


def _estimates(
    ranking: Ranking, weights: dict[int, Explanation], hits: Hits, v: ndarray
) -> Context:
    index = ranking.method.index
    return {
        "v": index.ids.take(v),
        "terms": [
            (
                index.terms[term],
                {node.symbol: node.value for node in c.walk()},
                [equation(node) for node in (*c.children, c)],
            )
            for term, c in weights.items()
        ],
        "ranking": list(zip(index.ids.take(hits.documents), hits.scores.tolist(), strict=True)),
    }


def _feedback(board: Board, rankings: dict[str, Ranking], terms: list[str]) -> Context:
    moved, bim = rankings["vsm"], rankings["bim"]
    parts = zip(terms, worked.rocchio_parts(moved).tolist(), strict=True)
    return {
        "method": moved.method.label,
        "settings": moved.method.settings,
        "parts": [(term, *row) for term, row in parts if any(row)],
        "notices": _notices(moved),
        "estimates": _estimates(bim, bim.origins(), bim.hits, bim.evidence.relevant),
        "rankings": [_ranked(board, "fed", *each) for each in rankings.items()],
    }


def _plane(
    board: Board, terms: list[str], weights: ndarray, typed: ndarray, moved: ndarray
) -> Context:
    """Two chosen terms: at first the query's heaviest, then those of the most documents."""
    likely = np.lexsort((-np.count_nonzero(weights, axis=0), -typed))
    chosen = [terms.index(term) for axis in "xy" if (term := board.fields[axis]) in terms]
    axes = list(dict.fromkeys([*chosen, *likely.tolist()]))[:2]
    judgments, kinds = board.judgments, {1: "relevant", 0: "nonrelevant", None: "document"}
    queries = [("q", "typed", typed[axes]), *([("q′", "moved", moved[axes])] if judgments else [])]
    documents = [
        (id + {1: " ✓", 0: " ✗", None: ""}[judgments.get(id)], kinds[judgments.get(id)], row[axes])
        for id, row in zip(board.index.ids, weights, strict=True)
    ]
    vectors = [*documents, *queries]
    table = [[*vector, *(worked.angle(vector, q) for *_, q in queries)] for *_, vector in vectors]
    x, y = (terms[axis] for axis in axes)
    heads = [x, y, *(f"∠ {name} (°)" for name, *_ in queries)]
    return {
        "axes": [("x", x), ("y", y)],
        "x": x,
        "y": y,
        "terms": terms,
        "arrows": drawing.arrows(vectors),
        "table": drawing.matrix([name for name, *_ in vectors], heads, np.array(table)),
    }
