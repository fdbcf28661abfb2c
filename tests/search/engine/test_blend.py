import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.evaluation import Trial, compare, simulate
from search.engine import Index, Searcher, System
from search.engine.feedback import latent
from search.engine.feedback.neighbours import neighbour_means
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


def test_the_projection_is_the_truncated_svd(index):
    stored = latent.recipe(5, 0).build(index)
    places, terms, weights = Searcher(index).model.unit_vectors(np.arange(len(index)))
    matrix = np.zeros((len(index), len(stored["axes"])))
    matrix[places, stored["rows"][terms]] = weights
    exact = np.linalg.svd(matrix, compute_uv=False)[:5]
    assert np.linalg.norm(matrix @ stored["axes"], axis=0) == pytest.approx(exact, rel=0.01)
    assert stored["axes"].T @ stored["axes"] == pytest.approx(np.eye(5), abs=1e-4)


def test_a_sampled_projection_is_bounded_and_repeats_under_its_seed(index, monkeypatch):
    monkeypatch.setattr(latent, "SAMPLE_CELLS", 500)
    monkeypatch.setattr(latent, "MOST_TERMS", 40)
    first, again, other = (latent.recipe(8, seed).build(index)["axes"] for seed in (1, 1, 2))
    assert first.shape == (40, 8)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_neighbour_means_match_a_dense_computation(index):
    model, documents = Searcher(index).model, np.arange(40)
    places, terms, weights = model.unit_vectors(documents)
    dense = np.zeros((40, len(index.terms)))
    dense[places, terms] = weights
    cosines = dense @ dense.T - np.eye(40)
    links = np.where(cosines >= np.sort(cosines)[:, [-3]], cosines**2, 0)
    links += links.T
    values = np.random.default_rng(0).random(40)
    means = neighbour_means(latent.unit_rows(model, documents), values, 3)
    assert means == pytest.approx(links @ values / links.sum(axis=1), rel=1e-5)
