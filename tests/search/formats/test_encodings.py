import json
import os
import subprocess
import sys

import pytest

from search.formats import Options, read_text, read_words, source

RUSSIAN = (
    "Поиск документов начинается с запроса, а затем читатель отмечает найденное, и система "
    "уточняет запрос по этим отметкам, пока порядок результатов не перестанет меняться."
)


@pytest.fixture(params=[7, 2**17], ids=["tiny chunks", "whole"])
def any_chunk(request, monkeypatch):
    monkeypatch.setattr(source, "CHUNK", request.param)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["“café”", "año", "à la carte", "informação", "col·lecció £5"])
@pytest.mark.parametrize("layout", ["id,text\r\nd1,{}\r\n", '{{"id": "d1", "text": "{}"}}'])
def test_western_text_is_the_same_in_every_encoding(save, texts, layout, text, encoding):
    assert texts(save("docs", layout.format(text), encoding)) == [("d1", text)]


@pytest.mark.parametrize("language", ["ru", "en"])
@pytest.mark.parametrize("text", ["поиск документов", "Ёлка", RUSSIAN])
def test_russian_in_cp1251_reads_whatever_the_language(save, load, text, language):
    documents, notices = load(save("docs.tsv", f"d1\t{text}", "cp1251"), language=language)
    assert documents[0].text == text
    assert "read as cp1251 (1): docs.tsv" in notices


@pytest.mark.parametrize(
    ("language", "encoding", "text"),
    [
        ("ru", "koi8_r", RUSSIAN),
        ("ru", "cp866", RUSSIAN),
        ("tr", "cp1254", "ağaç ışık"),
        ("el", "cp1253", "αναζήτηση"),
        ("hi", "utf-8", "खोज"),
    ],
)
def test_the_language_narrows_the_code_pages(save, language, encoding, text):
    assert read_text(save("a.txt", text, encoding), language) == text


def test_a_first_accent_deep_in_the_file_still_decides(save):
    text = "plain words\n" * 30_000 + "café"
    assert read_text(save("a.txt", text, "cp1252")) == text


def test_characters_and_line_ends_may_straddle_chunks(save, any_chunk):
    text = "a é华😀é华😀\r\nб\rв\n" * 5
    for encoding in ("utf-8", "utf-16"):
        assert read_text(save("a.txt", text, encoding)) == "a é华😀é华😀\nб\nв\n" * 5


def test_damaged_utf8_names_its_line_and_can_be_forced(save, load, refusal):
    path = save("docs.tsv", "1\tcafé\n2\tñandú\n".encode() + b"3\tbad \xe9\n")
    assert refusal(load, path).startswith("docs.tsv, line 3: not valid utf-8 text")
    assert load(path, encoding="latin-1")[0][2].text == "bad é"


def test_utf16_without_a_mark_needs_its_encoding(save, texts, refusal):
    path = save("docs.csv", "id,text\nd1,café\n", "utf-16-le")
    assert "choose its encoding" in refusal(texts, path)
    assert texts(path, encoding="utf-16-le") == [("d1", "café")]


def test_what_a_database_refuses_is_removed_and_reported(save, load):
    record = {"id": "d1\0", "title": "a\nb", "text": "x\0y \x1b[31mred\x1b[0m \ud800", "k\0": "v\0"}
    documents, notices = load(save("docs.jsonl", json.dumps(record)))
    assert documents == [("d1", "x y red", "a b", {"k": "v"})]
    assert "control characters removed (1): d1" in notices


def test_accents_are_composed_and_no_break_spaces_are_spaces(save, texts):
    assert texts(save("docs.tsv", "d1\tcafe\u0301\xa0noir")) == [("d1", "café noir")]


def test_names_and_text_do_not_depend_on_the_locale(save):
    folder = save("docs/ёлка.txt", "“café”", "cp1252").parent
    code = "import sys, search.formats as f; print(ascii(next(f.read_documents(sys.argv[1]))[:2]))"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = {**os.environ, **locale, "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", code, folder], env=environment)
    assert printed.decode().strip() == ascii(("ёлка.txt", "“café”"))


def test_word_lists_lose_comments_blanks_and_repeats(save):
    path = save("stop.txt", "# mine\r\nà | to\r\n\r\n new  york \r\nà\r\nc# # a language", "cp1252")
    assert read_words(path, "pt") == ["à", "new york", "c#"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "Unknown encoding"),
        ({"encoding": "zlib"}, "Unknown encoding"),
        ({"format": "doc"}, "Unknown format"),
        ({"topic_fields": ["body"]}, "Unknown topic field"),
        ({"grades": {"a": "high"}}, "whole number"),
    ],
)
def test_bad_options_are_refused(refusal, options, cause):
    assert cause in refusal(Options, **options)


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [
        ("windows-1250", "cp1250", "Łódź"),
        ("KOI8-R", "koi8_r", "Ёлка"),
        ("ISO-8859-1", "cp1252", "“café”"),
        ("windows-1250", "utf-8", "Łódź"),
        ("rot13", "cp1252", "café"),
        ("unheard-of", "cp1252", "café"),
    ],
)
def test_a_page_that_is_not_unicode_is_read_as_it_declares(save, texts, declared, saved, text):
    page = f'<html><head><meta charset="{declared}"></head><body>{text}</body></html>'
    assert texts(save("a.html", page, saved)) == [("a.html", text)]


@pytest.mark.parametrize("encoding", ["mac_roman", "cp1252"])
@pytest.mark.parametrize("text", ["“café”", "informação útil", "l’été à Paris", "it’s – cliché"])
def test_western_text_reads_alike_from_windows_and_from_a_mac(save, encoding, text):
    assert read_text(save("notes", text, encoding)) == text


def test_windows_punctuation_is_not_taken_for_a_macs_letters(save):
    text = "Smith‡ and Lee† say it’s ‹new›—“really”…"
    assert read_text(save("notes", text, "cp1252")) == text


def test_a_bad_byte_is_placed_among_old_mac_line_ends(save, refusal):
    assert "line 3" in refusal(read_text, save("notes", "éé\rà\r".encode() + b"\xff"))
