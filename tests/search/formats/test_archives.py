import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from search.formats import Dataset, limits, read_qrels

FILES = {
    "a/São Paulo.txt": "a city",
    "b.csv": "id,text\nd1,red apple\n",
    "c.html": "<p>a page</p>",
}
EXPECTED = [("a/São Paulo.txt", "a city"), ("d1", "red apple"), ("c.html", "a page")]


def tarred(files, mode="w", links=()):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as tar:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content.encode())
            tar.addfile(info, io.BytesIO(content.encode()))
        for name, target in links:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = tarfile.SYMTYPE, target
            tar.addfile(info)
    return data.getvalue()


def test_folders_and_archives_give_the_same_documents(save, texts, zipped, tmp_path):
    for name, content in FILES.items():
        save(f"folder/{name}", content)
    assert texts(tmp_path / "folder") == EXPECTED
    for data in (zipped(dict(reversed(FILES.items()))), tarred(FILES), tarred(FILES, "w:gz")):
        assert texts(save("upload", data)) == EXPECTED


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_any_file_may_be_compressed(save, texts, compress):
    assert texts(save("docs.gz", compress(b"d1\tred apple\n"))) == [("d1", "red apple")]
    assert texts(save("note.txt.gz", compress(b"words"))) == [("note.txt", "words")]
    assert read_qrels(save("qrels.gz", compress(b"1 0 d1 2\n"))) == {"1": {"d1": 2}}


def test_archives_nest_and_hold_office_files(save, texts, zipped, workbook):
    inner = zipped({"x.txt": "deep", "book.xlsx": workbook(A=[["id", "text"], ["d1", "cell"]])})
    assert texts(save("all.zip", zipped({"in.zip": inner}))) == [
        ("d1", "cell"),
        ("in.zip/x.txt", "deep"),
    ]


def test_what_is_not_a_document_is_reported(save, load, zipped):
    files = {"a.txt": "x", "__MACOSX/._a.txt": "", "p.png": b"\x89PNG\r\n", "empty.txt": ""}
    documents, notices = load(save("all.zip", zipped(files)))
    assert [d.id for d in documents] == ["a.txt"]
    assert "Hidden and system files were skipped (1): __MACOSX/._a.txt." in notices
    assert "does not read were skipped (1): all.zip/p.png." in notices
    assert "Empty files were skipped (1): all.zip/empty.txt." in notices


def test_errors_name_the_file_inside(save, load, refusal, zipped):
    path = save("all.zip", zipped({"sub/b.jsonl": '{"id": "d1", "text": "x"}\n{"id"'}))
    assert refusal(load, path).startswith("all.zip/sub/b.jsonl, line 2: not valid JSON")


def test_nothing_readable_is_a_refusal_with_its_reasons(save, load, refusal, zipped):
    message = refusal(load, save("all.zip", zipped({"p.png": b"\x89PNG\r\n"})))
    assert message.startswith("all.zip: holds no documents.")
    assert "p.png" in message


def test_no_path_leaves_the_archive_and_no_link_is_followed(save, load, tmp_path):
    secret = save("private/secret.txt", "secret")
    data = tarred({"../../up.txt": "a", f"{tmp_path}/abs.txt": "b"}, links=[("l.txt", str(secret))])
    documents, notices = load(save("in/all.tar", data))
    assert sorted(d.text for d in documents) == ["a", "b"]
    assert not any(".." in d.id or d.id.startswith("/") for d in documents)
    assert "Links and special files were skipped (1): l.txt" in notices
    assert {path.name for path in tmp_path.rglob("*.*")} == {"secret.txt", "all.tar"}


@pytest.mark.parametrize(("language", "encoding"), [("en", "utf-8"), ("ru", "cp866")])
def test_zip_names_with_no_declared_encoding(save, texts, zipped, language, encoding):
    raw = "ёлка.txt".encode(encoding)
    data = zipped({"x" * len(raw): "words"}).replace(b"x" * len(raw), raw)
    assert texts(save("all.zip", data), language=language) == [("ёлка.txt", "words")]


def test_damaged_and_missing_files_are_refused(save, load, refusal, zipped, tmp_path):
    for data in (zipped(FILES), tarred(FILES, "w:gz"), gzip.compress(b"d1\twords\n" * 999)):
        assert refusal(load, save("cut", data[:-30])).startswith("cut: cannot be read")
    assert refusal(load, tmp_path / "gone.csv") == "gone.csv: no such file or folder."


def test_a_password_is_refused(save, load, refusal):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("a.txt", "x")
        archive.infolist()[0].flag_bits |= 1
    assert "password" in refusal(load, save("all.zip", data.getvalue()))


def test_limits_on_unpacking(save, load, refusal, zipped, monkeypatch):
    monkeypatch.setattr(limits, "UNPACK_FREE_BYTES", limits.MB)
    bomb = b"a" * 2 * limits.MB
    for data in (zipped({"a": bomb}), gzip.compress(bomb), zipped({"z": gzip.compress(bomb)})):
        assert "unpacks to more than 1 MB" in refusal(load, save("bomb", data))
    nested = b"words"
    for _ in range(limits.NESTING + 1):
        nested = zipped({"in": nested})
    assert "nested deeper" in refusal(load, save("deep", nested))
    monkeypatch.setattr(limits, "FILES", 2)
    assert "more files than the limit of 2" in refusal(load, save("many", zipped(FILES)))


def test_xml_entities_are_not_expanded(save, load, refusal, zipped):
    secret = save("secret.txt", "secret")
    declaration = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>\n'
    trec = save("docs.xml", declaration + "<DOC><DOCNO>1</DOCNO>&e;</DOC>")
    assert "entities are not expanded" in refusal(load, trec)
    word = save("a.docx", zipped({"word/document.xml": declaration + "<d><p><t>&e;</t></p></d>"}))
    assert refusal(load, word) == "a.docx: not a readable Word document."


def test_a_beir_archive_brings_topics_and_its_test_split(save, zipped):
    header = "query-id\tcorpus-id\tscore\n"
    files = {
        "set/README.md": "# About",
        "set/corpus.jsonl": '{"_id": "d1", "text": "x"}',
        "set/queries.jsonl": '{"_id": "q1", "text": "y"}',
        "set/qrels/dev.tsv": header + "q1\td1\t1\n",
        "set/qrels/test.tsv": header + "q1\td1\t2\n",
    }
    path = save("set.zip", zipped(files))
    dataset = Dataset([path])
    assert [d.id for d in dataset.documents()] == ["d1"]
    topics, qrels = dataset.topics_and_qrels(["d1"])
    assert ([t[:2] for t in topics], qrels) == ([("q1", "y")], {"q1": {"d1": 2}})
    notices = "\n".join(dataset.report.notices)
    assert "set.zip/set/qrels/dev.tsv" in notices
    assert "set.zip/set/README.md" in notices
    given = Dataset([path], qrels=save("mine", "q1 0 d1 3\n"))
    assert given.topics_and_qrels(["d1"])[1] == {"q1": {"d1": 3}}


def test_prose_that_is_named_like_topics_is_still_a_document(save, texts, zipped):
    files = {"qrels.txt": "What they are.", "query-expansion.txt": "How it works."}
    assert texts(save("notes.zip", zipped(files))) == list(files.items())


CLASSIC = {
    "set.all": ".I 1\n.W\nwing lift\n.I 2\n.W\nheat flow\n",
    "set.qry": ".I 1\n.W\nlift\n",
    "setqrel": "1 1 2\n",
    "setqrel.readme": "How the judgments were made.\n",
}


def test_a_test_collection_reads_alike_as_an_archive_and_as_files_picked_together(save):
    picked = [save(name, content) for name, content in CLASSIC.items()]
    for paths in ([save("set.tar.gz", tarred(CLASSIC, "w:gz"))], picked):
        dataset = Dataset(paths)
        ids = [document.id for document in dataset.documents()]
        topics, qrels = dataset.topics_and_qrels(ids)
        assert (ids, [t.query for t in topics], qrels) == (["1", "2"], ["lift"], {"1": {"1": 2}})
        assert "Notes on a test collection were skipped (1)" in " ".join(dataset.report.notices)


def test_a_readme_among_other_notes_and_a_lone_file_of_queries_are_documents(save, texts, zipped):
    notes = save("notes.zip", zipped({"README.md": "first", "b.md": "second"}))
    assert texts(notes) == [("README.md", "first"), ("b.md", "second")]
    assert texts(save("queries.csv", "id,text\n1,lift\n")) == [("1", "lift")]


def test_a_stray_file_beside_smart_documents_is_named(save, load, zipped):
    files = {"set.all": CLASSIC["set.all"], "common_words": "a\nthe\n"}
    assert "one document each (1): set.zip/common_words" in load(save("set.zip", zipped(files)))[1]
