import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.engine import LANGUAGES, Analyzer, Index, Searcher, index
from search.errors import Refusal


def finds(language, query, text):
    built = Index.build([("it", text), ("other", "zzz")], Analyzer(language))
    return Searcher(built).search(query).ids == ["it"]


@pytest.mark.parametrize(
    ("language", "query", "text"),
    [
        ("en", "running", "She RUNS."),
        ("en", "cafe", "“café”"),
        ("fr", "oeuvres", "l'Œuvre"),
        ("tr", "ışık", "IŞIK"),
        ("en", "fine", "ﬁne"),
        ("en", "java", "Java™"),
        ("en", "hyphenation", "hy\xadphenation"),
        ("en", "minas", "PUC-Minas"),
        ("pt", "informacao", "informação"),
        ("pt", "informacao", unicodedata.normalize("NFD", "informação")),
        ("pt", "informações", "informacao"),
        ("pt", "agradavel", "agradáveis agradável"),
        ("es", "tecnologia", "tecnologías"),
        ("es", "vivir", "vivió"),
        ("es", "té", "el té verde"),
        ("ca", "espai", "l'espai"),
        ("ca", "espai", "l’espai"),
        ("ca", "col.lecció", "col·lecció"),
        ("ca", "colleccio", "coŀlecció"),
        ("ru", "система", "нет систем"),
        ("ru", "Ёлка", "елка"),
        ("ru", "карибский", "Кари́бский"),
        ("ru", "документ", "поиск документов"),
        ("en", "华山", "华山是旅游景点"),
        ("hi", "किताब", "यह किताब है"),
    ],
)
def test_finds(language, query, text):
    assert finds(language, query, text)


@pytest.mark.parametrize(
    ("language", "query", "text"),
    [
        ("es", "año", "ano"),
        ("ru", "йод", "иод"),
        ("ca", "lecció", "col·lecció"),
        ("sv", "år", "ar"),
    ],
)
def test_keeps_apart(language, query, text):
    assert not finds(language, query, text)


def test_each_step_can_be_switched_off():
    text = "The Cafés ﬁx"
    assert Analyzer()(text) == ["cafe", "fix"]
    assert Analyzer(stopwords=())(text) == ["the", "cafe", "fix"]
    assert Analyzer(stemming=False)(text) == ["cafes", "fix"]
    assert Analyzer(fold_accents=False)(text) == ["café", "fix"]
    assert Analyzer(lowercase=False)(text) == ["Cafe", "fix"]
    assert Analyzer(lowercase=False, normalize=False)(text) == ["Cafe", "ﬁx"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_its_stemmer(language):
    assert Analyzer(language)("1984") == ["1984"]


def test_phrases_and_frequent_pairs_become_terms():
    documents = enumerate(["vector space models", "the vector spaces", "space vector", "red fox"])
    documents = list(documents)
    phrases = Index.build(documents, Analyzer(phrases=["Vector space model"]))
    assert [term for term in phrases.terms if " " in term] == ["vector space model"]
    pairs = Index.build(documents, Analyzer(pairs=2, phrases=["red foxes"]))
    assert [term for term in pairs.terms if " " in term] == ["red fox", "vector space"]
    ranking = Searcher(pairs).search("vector space")
    assert ranking.ids[-1] == "2"
    assert ranking.ignored == []


def test_spans_point_into_the_text_as_written():
    text = "Ёлки, l’espai и 华山"
    spans = {term: text[start:end] for start, end, term in Analyzer("ru").spans(text)}
    assert (spans["елк"], spans["espai"], spans["华山"]) == ("Ёлки", "espai", "华山")


@given(
    st.lists(st.text("abl .,'-\n\0é́ñЁ华山·’\xa0\xadİß1_", max_size=30), max_size=8),
    st.sampled_from(["en", "ca", "ru"]),
    st.sampled_from([0, 1]),
)
def test_indexing_counts_what_the_analyzer_gives(texts, language, pairs):
    analyzer = Analyzer(language, pairs=pairs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(index, "BATCH_CHARACTERS", 20)
        built = Index.build(enumerate(texts), analyzer)
    for number, text in enumerate(texts):
        terms, counts = built.by_document.row(number)
        assert dict(zip(built.terms.take(terms), counts, strict=True)) == Counter(analyzer(text))


def test_an_index_takes_a_dict_and_the_cells_of_a_data_frame():
    built = Index.build({"a1": "river", 2: None, "c3": float("nan"), "d4": 1984})
    assert list(built.ids) == ["a1", "2", "c3", "d4"]
    assert list(built.terms) == ["1984", "river"]


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        (["ab", "cd"], "pair, not 'ab'"),
        ([{"id": "a", "text": "river"}], "pair, not {'id'"),
        ([("a", "title", "text")], "pair, not"),
        ([(float("nan"), "river")], "'river' has no id"),
        ([("a", ["river", "bank"])], "“a” is of type list"),
    ],
)
def test_what_is_not_an_id_with_a_text_is_refused(documents, cause):
    with pytest.raises(Refusal, match=cause):
        Index.build(documents)
