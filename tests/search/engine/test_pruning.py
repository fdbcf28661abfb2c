"""Setting terms aside must never change a ranking. It needs more documents than one block."""

import numpy as np
import pytest

from search.engine import MODELS, Analyzer, Index, Searcher
from search.engine.matrix import Vector
from search.engine.scoring import BLOCK

SIZE = 4 * BLOCK + 100


@pytest.fixture(scope="module")
def index():
    rng = np.random.default_rng(1)
    texts = (
        " ".join(f"w{n % 400}" for n in rng.zipf(1.3, rng.integers(1, 12))) for _ in range(SIZE)
    )
    return Index.build(enumerate(texts), Analyzer(stemming=False))


@pytest.mark.parametrize("name", [name for name in MODELS if name != "gvsm"])
@pytest.mark.parametrize("top", [1, 10, 200])
def test_the_top_is_the_head_of_every_documents_score(index, name, top):
    model, rng = Searcher(index, name).model, np.random.default_rng(top)
    common = np.argsort(-index.document_frequencies)[:60].astype(np.int32)
    for _ in range(25):
        terms = rng.choice(common, rng.integers(1, 25), replace=False)
        weights = rng.choice([-0.5, 0.05, 0.3, 1, 1, 4], len(terms))
        query = Vector(terms, weights)
        everything = model.rank(query, SIZE)  # its pool never fills, so nothing is set aside
        exclude = np.sort(rng.choice(everything.documents[:20], 5, replace=False))
        kept = ~np.isin(everything.documents, exclude)

        hits = model.rank(query, top, exclude)

        assert hits.documents.tolist() == everything.documents[kept][:top].tolist()
        assert hits.scores.tolist() == everything.scores[kept][:top].tolist()
        assert hits.scores == pytest.approx(model.scores(query, hits.documents), rel=1e-5, abs=1e-5)
