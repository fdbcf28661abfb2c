"""Each model and method against its formula, written out slowly with dense matrices."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.engine import MODELS, Analyzer, Index, Judgment, Searcher, scoring
from search.engine.system import methods_for

WORDS = list("abcdefg")
PLAIN = Analyzer(stopwords=(), stemming=False)
texts = st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join)
collections = st.lists(texts, min_size=1, max_size=9)
grades = st.dictionaries(st.integers(0, 8), st.integers(-1, 2), max_size=5)
tfs = st.sampled_from(["max", "raw", "log", "augmented", "binary"])
idfs = st.sampled_from(["log", "none"])


class Literal:
    def __init__(self, documents, query):
        self.terms = sorted({word for text in documents for word in text.split()})
        self.F = np.array(
            [[text.split().count(t) for t in self.terms] for text in documents], float
        )
        self.f = np.array([query.split().count(term) for term in self.terms], float)
        self.N, self.n = len(documents), (self.F > 0).sum(0)
        self.index = Index.build(enumerate(documents), PLAIN)
        self.query = query

    def tf_idf(self, counts, tf="max", idf="log"):
        weights = np.zeros(len(counts))
        for t in np.flatnonzero(counts):
            f, most = counts[t], counts.max()
            frequency = {"max": f / most, "raw": f, "log": 1 + np.log10(f), "binary": 1}
            frequency["augmented"] = 0.5 + 0.5 * f / most
            weights[t] = frequency[tf] * (np.log10(self.N / self.n[t]) if idf == "log" else 1)
        return weights

    def W(self, *weighting):
        return np.array([self.tf_idf(row, *weighting) for row in self.F])

    def G(self, factors):
        patterns = [tuple(row > 0) for row in self.F]
        K = np.array(
            [factors[[p == minterm for p in patterns]].sum(0) for minterm in set(patterns)]
        )
        K = np.array([unit(vector) for vector in K.T]).reshape(K.T.shape)
        return K @ K.T

    def bm25(self, k1=1.2, b=0.75):
        L = self.F.sum(1, keepdims=True) / (self.F.sum(1).mean() or 1)
        below = np.where(self.F > 0, self.F + k1 * (1 - b + b * L), 1)
        return self.F * (k1 + 1) / below, np.log(1 + (self.N - self.n + 0.5) / (self.n + 0.5))

    def judged(self, grades):
        usable = [d for d in sorted(grades) if d < self.N and self.F[d].any()]
        return [d for d in usable if grades[d] >= 1], [d for d in usable if grades[d] < 1]

    def check(self, scores, terms, /, *system, grades=None, positive=False, **parameters):
        listed = (self.F[:, terms] > 0).any(1) | (positive & (scores > 0))
        ranking = Searcher(self.index, *system, **parameters).search(self.query, grades, top=99)
        expected = {str(d): scores[d] for d in np.flatnonzero(listed)}
        assert dict(ranking) == pytest.approx(expected, abs=1e-5, rel=1e-5)
        order = [(-score, int(id)) for id, score in ranking]
        assert order == sorted(order)


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def cosines(W, q, G):
    return np.array([d @ G @ q / (np.sqrt(d @ G @ d) * np.sqrt(q @ G @ q) or 1) for d in W])


def c(p, u):
    return 0 if {p, u} & {0, 1} else np.log10(p / (1 - p)) + np.log10((1 - u) / u)


@given(collections, texts, tfs, idfs)
def test_vector_model_and_gvsm_with_identity(documents, query, tf, idf):
    it = Literal(documents, query)
    scores = cosines(it.W(tf, idf), it.tf_idf(it.f, tf, idf), np.eye(len(it.terms)))
    it.check(scores, it.f > 0, "vsm", tf=tf, idf=idf)
    it.check(scores, it.f > 0, "gvsm", tf=tf, idf=idf, correlation="identity")


@given(collections, texts, tfs, idfs, st.sampled_from(["weights", "binary"]))
def test_gvsm(documents, query, tf, idf, factors):
    it = Literal(documents + documents[:2], query)
    W, q = it.W(tf, idf), it.tf_idf(it.f, tf, idf)
    G = it.G(W if factors == "weights" else (it.F > 0) * 1.0)
    options = {"positive": True, "tf": tf, "idf": idf, "factors": factors}
    it.check(cosines(W, q, G), it.f > 0, "gvsm", **options)
    it.check(W @ G @ q, it.f > 0, "gvsm", normalization="none", **options)


@given(collections, texts, st.floats(0, 3), st.floats(0, 1))
def test_bm25(documents, query, k1, b):
    it = Literal(documents, query)
    tf, idf = it.bm25(k1, b)
    it.check(tf @ (it.f * idf), it.f > 0, "bm25", "none", k1=k1, b=b)


@given(collections, texts, grades, st.sampled_from(["half", "df"]))
def test_probabilistic_model_and_rsj(documents, query, grades, smoothing):
    it = Literal(documents, query)
    V, _ = it.judged(grades)
    weights = np.zeros(len(it.terms))
    for t in np.flatnonzero(it.f):
        v, n = (it.F[V, t] > 0).sum(), it.n[t]
        extra = 0.5 if smoothing == "half" else n / it.N
        known = (v + extra) / (len(V) + 1), (n - v + extra) / (it.N - len(V) + 1)
        weights[t] = c(*known) if V else c(0.5, n / it.N)
    options = {"grades": grades, "smoothing": smoothing, "terms": 0}
    it.check((it.F > 0) @ weights, it.f > 0, "bim", "rsj", **options)
    if V:
        scores = it.bm25()[0] @ (it.f * np.maximum(weights, 1e-6))
        it.check(scores, it.f > 0, "bm25", "rsj", **options)


@given(collections, texts, grades, st.sampled_from(["rocchio", "ide", "ide-dec-hi"]))
def test_vector_feedback(documents, query, grades, method):
    it = Literal(documents, query)
    W, q, identity = it.W("max", "none"), it.tf_idf(it.f, "max", "none"), np.eye(len(it.terms))
    good, bad = it.judged(grades)
    if method == "ide-dec-hi":
        bad = sorted(bad, key=lambda d: -round(cosines(W, q, identity)[d], 6))[:1]
    beta, gamma = (0.75 / (len(good) or 1), 0.15 / (len(bad) or 1))
    beta, gamma = (beta, gamma) if method == "rocchio" else (1, 1)
    new = unit(q) + sum(beta * unit(W[d]) for d in good) - sum(gamma * unit(W[d]) for d in bad)
    new = np.where(new > 1e-9, new, 0) if (new > 1e-9).any() else q
    it.check(cosines(W, new, identity), new > 0, "vsm", method, grades=grades, idf="none")


@given(collections, texts, grades)
def test_rocchio_and_rm3_on_bm25(documents, query, grades):
    it = Literal([*documents, "a"], query)
    (tf, idf), (good, bad) = it.bm25(), it.judged(grades | {it.N - 1: 1})
    grades = grades | {it.N - 1: 1}
    mean = lambda documents: sum(unit(tf[d] * idf) for d in documents) / (len(documents) or 1)  # noqa: E731
    new = np.maximum(unit(it.f * idf) + 0.75 * mean(good) - 0.15 * mean(bad), 0)
    it.check(tf @ new, new > 0, "bm25", "rocchio", grades=grades)
    model = sum(it.F[d] / it.F[d].sum() for d in good) / len(good)
    new = 0.3 * it.f / (it.f.sum() or 1) + 0.7 * model
    it.check(tf @ (new * idf), new > 0, "bm25", "rm3", grades=grades)


@pytest.mark.parametrize(
    ("model", "method"), [(model, method) for model in MODELS for method in methods_for(model)]
)
@given(documents=collections, query=texts, grades=grades, pseudo=st.sampled_from([0, 0, 2]))
def test_every_system_is_finite_and_explains_itself(
    model, method, documents, query, grades, pseudo
):
    parameters = {} if method == "none" else {"pseudo": pseudo}
    searcher = Searcher(Index.build(enumerate(documents), PLAIN), model, method, **parameters)
    ranking = searcher.search(query, [Judgment(str(d), g, d % 2) for d, g in grades.items()])
    assert np.isfinite(ranking.scores).all()
    for id, score in ranking:
        assert ranking.explain(id).value == pytest.approx(score, abs=1e-5, rel=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_a_short_ranking_is_the_start_of_a_long_one_across_blocks(model):
    rng = np.random.default_rng(0)
    documents = [" ".join(rng.choice(WORDS, 3)) for _ in range(2 * scoring.BLOCK + 7)]
    searcher = Searcher(Index.build(enumerate(documents), PLAIN), model)
    whole = list(searcher.search("a b", top=len(documents)))
    holders = {str(d) for d, text in enumerate(documents) if {"a", "b"} & set(text.split())}
    assert holders <= dict(whole).keys()
    assert whole == sorted(whole, key=lambda hit: (-hit[1], int(hit[0])))
    left_out = [id for id, _ in whole[:40:3]]
    expected = [hit for hit in whole if hit[0] not in left_out][:25]
    assert list(searcher.search("a b", exclude=left_out, top=25)) == expected
