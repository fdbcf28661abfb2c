"""What people call their columns and fields, in the five languages of the interface."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, accents and punctuation: `Doc_ID` and `doc id` are one name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFD", name).casefold()) or name.strip()


def _names(words: str) -> tuple[str, ...]:
    return tuple(plain(word) for word in words.split())


# Each list is in order of preference.
_ID = "id identifier identificador código codi ид идентификатор код номер número number num no nº #"
_DOCUMENT_ID = "doc_id docno document_id corpus_id pid passage_id did doc_num"
_TOPIC_ID = "query_id qid topic_id topic_number question_id query_number"
_TOPIC = "topic tema tópico тема"
_QUERY = "query consulta запрос question pregunta pergunta вопрос"
_DOCUMENT = "document doc documento документ"
_TEXT = "text texto текст contents content contenido conteúdo contingut содержание body"

TITLE = _names("title headline título títol заголовок название heading")
DESCRIPTION = _names("description desc descripción descrição descripció описание")
NARRATIVE = _names("narrative narr narrativa")

DOCUMENT_ID = _names(f"id {_DOCUMENT_ID} {_ID} pmid key")
TEXT = _names(f"abstract resumen resumo resum аннотация {_TEXT} full_text passage")
LESSER_TEXT = DESCRIPTION + _names("summary paragraph article")  # where there is no other text

TOPIC_ID = _names(f"{_TOPIC_ID} {_ID}")
TOPIC = _names(_TOPIC)  # an id beside a query, and otherwise the query itself
QUERY = _names(f"{_QUERY} query_text {_TEXT}")

JUDGED_TOPIC = _names(f"{_TOPIC_ID} {_TOPIC} {_QUERY}")
JUDGED_DOCUMENT = _names(f"{_DOCUMENT_ID} {_DOCUMENT} id")
GRADE = _names(
    "relevance grade rel score label judgment judgement relevant rating relevancia rellevància "
    "grado grau nota релевантность оценка"
)
ITERATION = _names("iteration iter q0")

OF_DOCUMENTS = frozenset(DOCUMENT_ID + TITLE + TEXT + LESSER_TEXT)
OF_TOPICS = frozenset(TOPIC_ID + TOPIC + QUERY + TITLE + DESCRIPTION + NARRATIVE)
OF_QRELS = frozenset(JUDGED_TOPIC + JUDGED_DOCUMENT + GRADE)


def find(columns: Iterable[str], wanted: Sequence[str]) -> str:
    """The column with the most preferred of the wanted names, or nothing."""
    by_name = {plain(column): column for column in reversed(list(columns))}
    return next((by_name[name] for name in wanted if name in by_name), "")
