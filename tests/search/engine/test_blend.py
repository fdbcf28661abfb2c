import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.evaluation import Trial, compare, simulate
from search.engine import Index, Searcher, System
from search.engine.feedback import blend, latent
from search.engine.feedback.neighbours import neighbour_means
from search.engine.feedback.profiles import profiles
from search.formats import Dataset

JUDGMENTS = {"d0": 1, "d5": 1, "d1": 0, "d2": 0}


def themed_documents():
    """Document n is about theme n % 5: four of its theme's twelve words, and six of any."""
    draw = random.Random(0)
    for n in range(200):
        words = [12 * (n % 5) + draw.randrange(12) for _ in range(4)] + draw.choices(range(60), k=6)
        yield f"d{n}", " ".join(f"w{word}" for word in words)


@pytest.fixture(scope="module")
def index():
    return Index.build(themed_documents())


def test_is_the_default():
    assert str(System()) == "bm25 blend"


def test_without_judgments_it_is_bm25_and_builds_nothing(index, monkeypatch):
    monkeypatch.setattr(latent, "_build", None)
    ranking = Searcher(index, seed=99).search("w1 w2", top=50)
    assert list(ranking) == list(Searcher(index, "bm25", "none").search("w1 w2", top=50))


def test_each_signal_finds_more_of_the_theme(index):
    def found(**settings):
        searcher, count = Searcher(index, dimensions=5, **settings), 0
        for n in range(20):
            ranking = searcher.search(f"w{12 * (n % 5)}", {f"d{n}": 1}, exclude=[f"d{n}"], top=30)
            count += (ranking.documents % 5 == n % 5).sum()
        return count

    assert found(subject=0, neighbours=0) < min(found(subject=0), found(neighbours=0))


def test_strong_neighbours_count_for_more_than_in_a_mean(index, monkeypatch):
    soft = dict(Searcher(index).search("w1 w2", JUDGMENTS, exclude=JUDGMENTS, top=200))
    monkeypatch.setattr(blend, "SHARPNESS", 1e-6)
    plain = dict(Searcher(index).search("w1 w2", JUDGMENTS, exclude=JUDGMENTS, top=200))
    assert all(soft[id] > plain[id] for id in plain)


def test_beats_rm3_on_a_real_collection(shared):
    documents, *judged = (
        shared / "collections/med" / f"MED.{end}" for end in ("ALL", "QRY", "REL")
    )
    dataset = Dataset([documents], *judged)
    index = Index.build((each.id, each.content) for each in dataset.documents())
    topics, qrels = dataset.topics_and_qrels(index.ids)
    queries = {topic.id: topic.query for topic in topics}
    trial = Trial(
        {m: simulate(Searcher(index, "bm25", m), queries, qrels) for m in ("rm3", "blend")}
    )
    low, _ = compare(trial.evaluate("AP"), "rm3")["blend"].interval
    assert low > 0


def test_a_non_relevant_judgment_alone_lowers_that_document_and_its_like():
    texts = ["jaguar car engine", "jaguar car wheel", "jaguar cat jungle prey", "car road", "cat"]
    searcher = Searcher(Index.build(zip("abcde", texts, strict=True)))
    before, after = (searcher.search("jaguar car", judged) for judged in ({}, {"a": 0}))
    assert before.ids[0] == "a"
    assert after.ids.index("a") > after.ids.index("c")
    query = searcher.search("jaguar wheel engine", {"a": 0}).query
    assert query["wheel"] > query["engin"] > 0


@pytest.mark.parametrize("settings", [{}, {"rerank": 20}, {"pseudo": 3}])
def test_explanations_add_up_to_the_score(index, settings):
    ranking = Searcher(index, **settings).search("w1 w2", JUDGMENTS, top=200)
    assert ranking.scores == sorted(ranking.scores, reverse=True)
    for id, score in list(ranking)[::9]:
        explanation = ranking.explain(id)
        assert explanation.value == pytest.approx(score, rel=1e-5)
        assert explanation.value == pytest.approx(sum(part.value for part in explanation.children))
    assert [part.value > 0 for part in ranking.explain(ranking.ids[0]).children] == [True] * 3


def test_depth_and_exclusion_change_no_score(index):
    searcher = Searcher(index, rerank=20)
    whole = list(searcher.search("w1 w2", JUDGMENTS, top=200))
    hidden = [*JUDGMENTS, whole[7][0]]
    for top in (3, 60):
        ranking = searcher.search("w1 w2", JUDGMENTS, exclude=hidden, top=top)
        assert list(ranking) == [pair for pair in whole if pair[0] not in hidden][:top]


def test_identical_documents_tie_in_collection_order():
    twins = [(f"twin{n}", "w1 w2 w3 w40") for n in range(15)]
    ranking = Searcher(Index.build([*themed_documents(), *twins])).search("w1", JUDGMENTS, top=300)
    listed = [(id, score) for id, score in ranking if id.startswith("twin")]
    assert [id for id, _ in listed] == [id for id, _ in twins]
    assert len({score for _, score in listed}) == 1


@given(
    st.lists(st.lists(st.sampled_from(["x", "y", "z", "w"]), max_size=4), min_size=1, max_size=9),
    st.dictionaries(st.integers(0, 8).map(str), st.integers(-1, 2)),
    st.sampled_from(["x", "x y", "unknown", ""]),
)
def test_scores_are_finite_on_tiny_collections(texts, judgments, query):
    index = Index.build((str(n), " ".join(words)) for n, words in enumerate(texts))
    ranking = Searcher(index).search(query, judgments)
    assert all(map(math.isfinite, ranking.scores))
    holders = {str(n) for n, words in enumerate(texts) if ranking.query.keys() & set(words)}
    assert set(ranking.ids) == holders


def dense_profiles(index):
    places, terms, counts = index.by_document.cells(np.arange(len(index)))
    dense = np.zeros((len(index), len(index.terms)))
    dense[places, terms] = np.sqrt(counts) * Searcher(index).model.idf[terms]
    return dense / np.linalg.norm(dense, axis=1, keepdims=True)


def dense_axes(stored):
    return stored["axes"][stored["rows"]] * stored["units"][:, None]


def test_the_space_is_the_truncated_svd_fading_out(index):
    axes, matrix = dense_axes(latent.recipe(10, 0).build(index)), dense_profiles(index)
    assert axes.T @ axes == pytest.approx(np.diag(np.arange(10, 0, -1) / 10), abs=0.01)
    strengths = np.linalg.norm(matrix @ axes, axis=0) / np.linalg.norm(axes, axis=0)
    assert strengths[:5] == pytest.approx(np.linalg.svd(matrix, compute_uv=False)[:5], rel=0.03)


def test_affinities_match_a_dense_computation(index, monkeypatch):
    monkeypatch.setattr(latent, "MOST_TERMS", 40)  # so that some terms are outside the space
    stored, query = latent.recipe(10, 0).build(index), index.count("w1 w2 w2 w30 w41")
    vectors, _ = profiles(index, Searcher(index).model.idf, np.arange(len(index)))
    cosines, represented = latent.LatentSpace(stored).affinities(query, vectors)
    points = dense_profiles(index) @ dense_axes(stored)
    target = query.unit().dense(len(index.terms)) @ dense_axes(stored)
    lengths = np.linalg.norm(points, axis=1) * np.linalg.norm(target)
    assert cosines == pytest.approx(points @ target / lengths, abs=1e-5)
    assert represented == pytest.approx(target @ target, rel=1e-5)


def test_a_sampled_projection_is_bounded_and_repeats_under_its_seed(index, monkeypatch):
    monkeypatch.setattr(latent, "SAMPLE_CELLS", 500)
    monkeypatch.setattr(latent, "MOST_TERMS", 40)
    first, again, other = (latent.recipe(8, seed).build(index)["axes"] for seed in (1, 1, 2))
    assert first.shape == (40, 8)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("size", [5, 40, 199])
def test_neighbour_means_match_a_dense_computation(size):
    # Every other document shares one more word, since common terms take a path of their own.
    index = Index.build(
        (id, text + " common" * (n % 2)) for n, (id, text) in enumerate(themed_documents())
    )
    dense = dense_profiles(index)[:size]
    cosines = dense @ dense.T - np.eye(size)
    links = np.where(cosines >= np.sort(cosines)[:, [-3]], cosines**2, 0)
    links += links.T
    values = np.random.default_rng(0).random(size)
    vectors, _ = profiles(index, Searcher(index).model.idf, np.arange(size))
    means = neighbour_means(vectors, values, 3)
    assert means == pytest.approx(links @ values / links.sum(axis=1), rel=1e-5)


def test_a_relevant_document_of_a_few_words_has_less_say_than_a_full_one():
    index = Index.build([("short", "car"), ("full", "cat jungle prey night"), ("other", "zoo")])
    query = Searcher(index).search("zoo", {"short": 1, "full": 1}).query
    full = math.hypot(*(query[term] for term in query.keys() - {"car", "zoo"}))
    assert full / query["car"] == pytest.approx(math.sqrt(2))
