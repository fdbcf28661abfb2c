import io
import json
import tracemalloc

import docx
import pytest
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure

from search.formats import Dataset, limits, source

TWO = [("d1", "red apple"), ("d2", "green pear")]


@pytest.mark.parametrize(
    "content",
    [
        '{"_id": "d1", "title": "", "text": "red apple"}\n\n{"_id": "d2", "text": "green pear"}',
        '{"id": "d1", "contents": "red apple"}\r{"ID": "d2", "Text": "green pear"}\r',
        '// fruit\n[\n {"docno": "d1",\n  "body": "red apple"},\n'
        '{"docno":"d2","body":"green pear"},]',
        '{"version": 1, "docs": [{"id": "d1", "text": "red apple"}, '
        '{"id": "d2", "text": "green pear"}]}',
        '{"d1": "red apple", "d2": {"text": "green pear"}}',
        ".I d1\r\n.W\r\nred apple  \r\n.I d2\r\n.W green pear\r\n\x1a",
        ".i d1\n.w\nred apple\n.i d2\n.w\ngreen pear\n",
        "<DOC>\n<DOCNO> d1 </DOCNO>\nred apple\n</DOC>\n<DOC><DOCNO>d2</DOCNO>green pear</DOC>",
        "<doc><docno>d1</docno><text>red apple</text></doc><doc><docno>d2\ngreen pear</doc>",
        '<?xml version="1.0"?><all>\n<DOC id="d1"><P>red apple</P></DOC>\n'
        '<DOC id="d2"><![CDATA[green pear]]></DOC></all>',
    ],
)
@pytest.mark.parametrize("name", ["docs", "docs.csv"])
def test_formats_are_recognised_by_content(save, texts, name, content):
    assert texts(save(name, content)) == TWO


@pytest.mark.parametrize(
    "record",
    ['{{"id": "d{0}",\n"text": "a b {0}"}}\n', "<DOC><DOCNO>d{0}</DOCNO>\na b {0}</DOC>\n"],
)
def test_records_and_their_lines_survive_chunk_boundaries(
    save, texts, refusal, monkeypatch, record
):
    monkeypatch.setattr(source, "CHUNK", 37)
    content = "".join(record.format(number) for number in range(60))
    assert texts(save("docs", content)) == [(f"d{n}", f"a b {n}") for n in range(60)]
    message = refusal(texts, save("docs", content + record.format(7).replace("a b", "c")))
    assert (
        "docs, line 121: the id “d7” already belongs to a different document (docs, line 15)"
        in message
    )


def test_json_ids_stay_as_written_and_other_fields_are_metadata(save, load):
    lines = (
        '{"id": 1E5, "text": ["a", "b"], "tags": ["x", 2], "metadata": {"title": "t", "n": null}}'
    )
    assert load(save("docs", lines))[0] == [("1E5", "a\nb", "", {"tags": "x\n2", "title": "t"})]


def test_smart_indexes_authors_and_keywords_only_in_cacm_form(save, load):
    record = ".I 1\n.T\nA\ntitle\n.W\nwords\n.A\nDoe\n.B\n1958\n"
    assert load(save("plain", record))[0] == [
        ("1", "words", "A title", {"authors": "Doe", "source": "1958"})
    ]
    (cacm,), _ = load(save("cacm", record + ".K\nsorting\n.N\nCA58\n.X\n1\t5\t1\n"))
    assert cacm.content == "A title\nwords\n\nDoe\n\nsorting"


def test_a_stray_smart_tag_does_not_end_the_abstract(save, load):
    (document,), notices = load(save("docs", ".I 1\n.A\nDoe\n.W\none\n.A\ntwo\n"))
    assert (document.text, document.metadata) == ("one two", {"authors": "Doe"})
    assert "docs, line 6" in notices


def test_trec_news_fields(save, load):
    (document,), _ = load(
        save(
            "ap",
            "<DOC><DOCNO>AP-1</DOCNO><FILEID>x9</FILEID><HEADER><TI>Big</TI></HEADER><HEAD>news</HEAD>"
            "<TEXT><!-- PJG --><P>AT&amp;T x&hyph;ray</P><P>a <b and c> d&copy=1</P></TEXT>"
            "<TEXT><F P=100>more</F><script>no()</script></TEXT></DOC>",
        )
    )
    assert document.title == "Big news"
    assert document.text == "AT&T x-ray\n\na <b and c> d&copy=1\n\nmore"
    assert document.metadata == {"fileid": "x9"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"id": "a", "text": "x"}\n{"id": "b", "text": }\n', "docs, line 2: not valid JSON"),
        ('{"id": "a", "text": "x\n{"id": "b", "text": "y"}\n', "docs, line 1: not valid JSON"),
        ('{"id": "a", "text": "x"}\n{"text": "y"}\n', "docs, line 2: the document has no id"),
        ('{"id": "a", "text": "x"}\nnull\n', "docs, line 2: “null” stands where"),
        ('[{"id": "a", "text": "x"},\n', "docs, line 2: the array has no closing ]"),
        ('{"id": "a", "text": ' + "[" * 10_000, "docs, line 1: the JSON is nested too deeply"),
        ('{"id": "a"}', "docs: none of its columns (id) holds text"),
        (".I 1\n.W\nx\n.I\n.W\ny\n", "docs, line 4: the document has no id"),
        (
            "<DOC><DOCNO>1</DOCNO>\n<DOC><DOCNO>2</DOCNO></DOC>",
            "docs, line 1: this <DOC> has no </",
        ),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC>x</DOC>", "docs, line 2: this <DOC> has no <DOCNO>"),
        ("<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><DOCNO>2", "docs, line 2: this <DOC> has no </DOC>"),
        ("<top><num>1<title>x</top>", "docs: holds topics, not documents"),
        (f"{'9' * 501}\ttext", "docs, line 1: the id"),
        (b"\x89PNG\r\n\x1a\n", "docs: not in a format that irlab reads"),
        (b"%PDF-1.4 cut short", "docs: not a readable PDF"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_broken_files_name_file_line_and_cause(save, load, refusal, content, message):
    options = {"format": "tsv"} if content[:3] == "999" else {}
    assert refusal(load, save("docs", content), **options).startswith(message)


def test_repeats_are_merged_and_conflicts_name_both_places(save, load, refusal):
    first = save("a.csv", "id,text\nd1,x\nd2,y\nd1,x\n")
    documents, notices = load(first)
    assert [d.id for d in documents] == ["d1", "d2"]
    assert "merged (1): d1 (a.csv, line 2 and a.csv, line 4)" in notices
    second = save("b.jsonl", '{"id": "d2", "text": "other"}')
    assert refusal(load, first, second).startswith(
        "b.jsonl, line 1: the id “d2” already belongs to a different document (a.csv, line 3)"
    )
    documents, notices = load(first, second, keep_first=True)
    assert [d.text for d in documents] == ["x", "y"]
    assert "left out because an earlier one has their id (1): d2" in notices


def test_html_is_its_visible_text(save, load):
    page = (
        "<!DOCTYPE html><title>A &amp; B</title><style>p{}</style><h1>One</h1><p>t<b>w</b>o\nwords"
        "<br>three</p><script>no()</script><table><tr><td>four<td>five</table>"
    )
    assert load(save("page", page))[0] == [
        ("page", "One\n\ntwo words\n\nthree\n\nfour\n\nfive", "A & B", {})
    ]


def test_markdown_loses_its_marks(save, load):
    text = "---\nauthor: Ann\n---\n# Wings\n\nSee **[lift](http://x/y)**.\n\n.I 1\n.W\n"
    assert load(save("a.md", text))[0] == [
        ("a.md", "See lift.\n\n.I 1\n.W", "Wings", {"author": "Ann"})
    ]


def test_word_files_include_their_tables(save, load):
    file, data = docx.Document(), io.BytesIO()
    file.add_heading("Informação", 0)
    file.add_paragraph("one\t").add_run("two")
    file.add_table(1, 2).cell(0, 1).text = "three"
    file.save(data)
    assert load(save("report", data.getvalue()))[0] == [
        ("report", "one two\n\nthree", "Informação", {})
    ]


def test_pdfs_give_their_text_or_are_reported(save, load):
    def pdf(text):
        figure, data = Figure(), io.BytesIO()
        figure.text(0.1, 0.5, text)
        FigureCanvasPdf(figure).print_pdf(data, metadata={"Title": "Microsoft Word - a.doc"})
        return data.getvalue()

    documents, notices = load(save("report.pdf", pdf("open café")), save("scan.pdf", pdf("")))
    assert documents == [("report.pdf", "open café", "", {}), ("scan.pdf", "", "", {})]
    assert "PDFs with no text, which may be scans that need OCR (1): scan.pdf" in notices


@pytest.mark.parametrize(
    "layout",
    [
        "{}",
        "d1\t{}",
        '{{"id": "d1", "text": "{}"}}',
        ".I 1\n.W\n{}",
        "<DOC><DOCNO>1</DOCNO>{}</DOC>",
    ],
)
@pytest.mark.parametrize("words", [300, 100_000])
def test_a_document_past_the_limit_is_refused(save, load, refusal, monkeypatch, layout, words):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 6000)
    assert "longer than the limit" in refusal(load, save("docs", layout.format("word " * words)))


@pytest.mark.parametrize("layout", ["lines", "array"])
def test_memory_does_not_grow_with_the_file(save, layout):
    def peak(count):
        records = [json.dumps({"id": f"d{n}", "text": "word " * 40}) for n in range(count)]
        path = save("docs", "\n".join(records) if layout == "lines" else f"[{','.join(records)}]")
        tracemalloc.start()
        try:
            assert sum(1 for _ in Dataset([path]).documents()) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(16_000) < 1.2 * peak(4_000)


def test_progress_follows_the_reading(save):
    dataset = Dataset([save("docs.tsv", "".join(f"{n}\t{'word ' * 200}\n" for n in range(2000)))])
    seen = [dataset.progress for _ in dataset.documents()]
    assert seen == sorted(seen)
    assert seen[0] < 0.25
    assert seen[1000] == pytest.approx(0.5, abs=0.2)
    assert dataset.progress == 1


def test_html_nested_without_end_is_refused(save, load, refusal):
    assert "nested 50,000 deep" in refusal(load, save("page.html", "<div>" * 50_000))


def test_lines_broken_for_a_terminal_become_paragraphs(save, texts):
    wrapped, paragraphs = "one\ntwo\n  three\nfour\n\nfive", "one two\n  three four\n\nfive"
    assert texts(save("a", f".I 1\n.W\n{wrapped}\n")) == [("1", paragraphs)]
    assert texts(save("b", f"<DOC><DOCNO>1</DOCNO>{wrapped}</DOC>")) == [("1", paragraphs)]
    long = "word " * 30 + "end\nnext"
    assert texts(save("c", f".I 1\n.W\n{long}\n")) == [("1", long)]


def test_a_doc_may_name_itself_in_an_id_element(save, texts):
    path = save("a.xml", "<docs><doc><id>7</id><text>a &amp; b</text></doc></docs>")
    assert texts(path) == [("7", "a & b")]


def test_xml_of_an_unknown_kind_loses_no_text_and_is_reported(save, load):
    xml = '<?xml version="1.0"?><items><item><title>Otters</title>swim</item></items>'
    [document], notices = load(save("a.xml", xml))
    assert document.text.split() == ["Otters", "swim"]
    assert "a.xml was read as one document" in notices


def test_a_document_a_line(save, texts):
    path = save("notes.txt", "cats purr, mostly\ndogs bark\n")
    assert texts(path, format="tsv") == [("notes:1", "cats purr, mostly"), ("notes:2", "dogs bark")]


def test_text_after_a_long_blank_start_is_not_taken_for_an_empty_file(save, texts):
    assert texts(save("a.txt", "\n" * 300_000 + "at last")) == [("a.txt", "at last")]


@pytest.mark.parametrize(
    "content",
    [
        '{"id": {"0": "d1", "1": "d2"}, "text": {"0": "red apple", "1": "green pear"}}',
        '{"id": ["d1", "d2"], "text": ["red apple", "green pear"]}',
        '{"columns": ["id", "text"], "data": [["d1", "red apple"], ["d2", "green pear"]]}',
        '{"id": "fruit", "title": "My fruit", "documents": LIST}',
        '{"responseHeader": {"status": 0}, "response": {"numFound": 2, "docs": LIST}}',
    ],
)
def test_data_frames_and_titled_lists_in_json_give_each_document(save, texts, content):
    entries = json.dumps([{"id": id, "text": text} for id, text in TWO])
    assert texts(save("docs.json", content.replace("LIST", entries))) == TWO


def test_a_column_may_be_given_by_a_position_that_is_a_number(save, texts):
    path = save("docs.csv", "text,id\nd1,red apple\nd2,green pear\n")
    assert texts(path, id_column=1, text_columns=[2]) == TWO


def test_a_key_that_json_repeats_loses_no_document(save, texts, refusal):
    content = '{"d1": "red apple", "d2": "green pear", "d1": "%s"}'
    assert texts(save("docs.json", content % "red apple")) == TWO
    assert "“d1” has two different values" in refusal(texts, save("docs.json", content % "fig"))
