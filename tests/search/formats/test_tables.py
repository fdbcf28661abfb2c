from datetime import date

import pytest

from search.formats import Dataset, limits

TWO = [("d1", "red apple"), ("d2", "green pear")]


@pytest.mark.parametrize("name", ["docs.csv", "docs"])
@pytest.mark.parametrize(
    "content",
    [
        "id,text\nd1,red apple\nd2,green pear",
        "ID; Text \r\nd1; red apple\r\n\r\n;;\r\nd2; green pear\r\n",
        "text|doc_id\rred apple|d1\rgreen pear|d2\r",
        '"id", "text",\n"d1", "red apple",\n"d2", "green pear",\n',
        "sep=;\nid;text\nd1;red apple\nd2;green pear\n",
        "Fruit, as of May\nTitle,My corpus\n\nid,text\nd1,red apple\nd2,green pear\n",
        "id,text\nd1,red apple\n\ufeffid,text\nd2,green pear\n",
        "Código;Resumo\nd1;red apple\nd2;green pear\n",
        "Номер\tТекст\nd1\tred apple\nd2\tgreen pear\n",
        "paper_id,plot\nd1,red apple\nd2,green pear\n",
        "d1\tred apple\nd2\tgreen pear\n",
        "My fruit\nd1\tred apple\nd2\tgreen pear\n",
        "d1,red apple\nd2,green pear\n",
    ],
)
def test_tables_as_people_save_them(save, texts, name, content):
    assert texts(save(name, content)) == TWO


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id;text\n1;"Big" risk\n', '"Big" risk'),
        ('id,text\n1,"Big, bad" risk\n', '"Big, bad" risk'),
        ('id,text\n1,"a ""b"", c"\n', 'a "b", c'),
        ('id,text\n1,a 5" disk\n', 'a 5" disk'),
        ('id,text\n1,"first\n\n1999, when it ended"\n', "first\n\n1999, when it ended"),
        ('id\ttext\n1\t"first\nsecond"\n', "first\nsecond"),
        ("1;one, two, three\n", "one, two, three"),
        ("1\tone, two; three\n", "one, two; three"),
        ('id,text\n1,"<DOC><DOCNO>9</DOCNO></DOC>"\n', "<DOC><DOCNO>9</DOCNO></DOC>"),
        ("id,text\n1," + "word " * 200_000 + "end\n", "word " * 200_000 + "end"),
    ],
    ids=lambda value: value[:30],
)
def test_cells_keep_their_text(save, texts, content, expected):
    assert texts(save("docs.csv", content)) == [("1", expected)]


def test_tsv_with_no_quoting_keeps_lone_quotes_and_tabs(save, texts):
    path = save("collection.tsv", '0\t"open\n1\tshut"\n2\ta\tb\n3\ttext\n4\t"last')
    assert texts(path) == [
        ("0", '"open'),
        ("1", 'shut"'),
        ("2", "a b"),
        ("3", "text"),
        ("4", '"last'),
    ]


@pytest.mark.parametrize("rest", ["d3,c\nd4,d\n", 'd3,"c"\nd4,d\n', 'd3,c\nd4,a disk of 5"\n', ""])
def test_an_unclosed_quote_names_its_line(save, load, refusal, rest):
    path = save("docs.csv", f'id,text\nd1,a\nd2,"open\n{rest}')
    assert refusal(load, path).startswith("docs.csv, line 3: a quote opens here")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\nd1,a\nd2,b, c\n", "docs.csv, line 3: the row “d2 b c” has 3 cells"),
        ("id,text\nd1,a\nstray\nd2,b\n", "docs.csv, line 3: the row “stray” has 1 cell"),
        ("id,text\nd1,a\n,b\n", "docs.csv, line 3: the document has no id"),
        ("\ta\n2\tb\n3\tc\n", "docs.csv, line 1: the document has no id"),
        ("id,text\n", "docs.csv: holds no documents"),
        ("", "docs.csv: the file is empty"),
    ],
)
def test_broken_tables_are_refused(save, load, refusal, content, message):
    assert refusal(load, save("docs.csv", content)).startswith(message)


def test_what_is_skipped_or_assumed_is_reported(save, load):
    _, notices = load(save("docs.csv", "My corpus\n\nid,text,year\nd1,a\nd2,,1999\n"))
    assert "Rows above the table were skipped (1): docs.csv, line 1 “My corpus”." in notices
    assert "Short rows were filled with empty cells (1): docs.csv, line 4." in notices
    assert "Empty documents were kept, though no search finds them (1): d2." in notices


def test_documents_without_ids_are_numbered(save, load):
    documents, notices = load(save("notes.csv", "text\nred, ripe apple\ngreen, hard pear\n"))
    assert [d[:2] for d in documents] == [
        ("notes:1", "red, ripe apple"),
        ("notes:2", "green, hard pear"),
    ]
    assert "no id column" in notices


def test_other_columns_are_metadata_and_the_choice_is_shown(save):
    dataset = Dataset([save("docs.csv", "id;Title;text;year;note\n007;T;words;1999;\n", "utf-16")])
    (document,) = dataset.documents()
    assert document == ("007", "words", "T", {"year": "1999"})
    assert document.content == "T\nwords"
    (file,) = dataset.report.files
    assert (file.name, file.format, file.encoding) == ("docs.csv", "csv", "utf-16")
    assert file.columns == ["id", "Title", "text", "year", "note"]
    assert (file.id_column, file.title_column, file.text_columns) == ("id", "Title", ["text"])


def test_columns_can_be_corrected(save, load, refusal):
    path = save("docs.txt", "id,ref,name,a,b\n1,r9,T,x,y\n")
    documents, _ = load(path, id_column="REF", title_column="3", text_columns=["a", "b"])
    assert documents == [("r9", "x\n\ny", "T", {"id": "1"})]
    message = refusal(load, path, format="csv", text_columns=["body"])
    assert message == "docs.txt: there is no column “body”. Its columns are id, ref, name, a, b."


def test_prose_with_commas_is_not_a_table(save, load):
    text = "Dear reader, hello\nIn 1999, all was well\nThe end, at last"
    documents, notices = load(save("letter.txt", text))
    assert [d[:2] for d in documents] == [("letter.txt", text)]
    assert "read as one document" in notices


def test_workbooks_keep_cells_as_typed_and_say_which_sheets_were_left(save, load, workbook):
    header = ["ID", "Text", "Date"]
    data = workbook(
        top=1,
        left=1,
        Notes=[["Read me"], ["Made in May"]],
        First=[["Fruit"], [], header, [12, "red apple", date(2020, 5, 1)], [], ["007", 1.5]],
        Second=[header, ["1E5", "green pear"]],
    )
    documents, notices = load(save("book", data))
    assert documents == [
        ("12", "red apple", "", {"Date": "2020-05-01"}),
        ("007", "1.5", "", {}),
        ("1E5", "green pear", "", {}),
    ]
    assert "Sheets with other columns were skipped (1): book, sheet Notes." in notices


def test_workbook_errors_name_sheet_and_row(save, load, refusal, workbook):
    data = workbook(top=2, A=[["id", "text"], ["d1", "a"]], B=[["id", "text"], [], ["d1", "b"]])
    message = refusal(load, save("book.xlsx", data))
    assert "book.xlsx, sheet B, row 5" in message
    assert "book.xlsx, sheet A, row 4" in message


def test_a_workbook_with_no_header_may_start_anywhere(save, texts, workbook):
    assert texts(save("book.xlsx", workbook(top=3, left=2, A=TWO))) == TWO


def test_a_stray_far_cell_is_refused_before_the_sheet_is_allocated(save, load, refusal, workbook):
    rows = [["id", "text"], *[[]] * 5000, [None] * 16_000 + ["stray"]]
    message = refusal(load, save("book.xlsx", workbook(A=rows)))
    assert f"{limits.SHEET_CELLS:,} cells" in message


@pytest.mark.parametrize(
    "text",
    [
        "Each record has an\nid, title, text\nand nothing else.\nThat is all.",
        "Steps\n1.\tmix\n2.\tbake\n3.\teat",
        "Name:\tAnn\nTown:\tVic\nJob:\tcook",
        "Two\twords",
        "To search, write\n<query> and then words.",
    ],
)
def test_notes_in_a_folder_are_not_mistaken_for_other_formats(save, texts, text):
    assert texts(save("notes/a.txt", text).parent) == [("a.txt", text)]


def test_too_many_columns_are_refused(save, load, refusal):
    header = "id,text," + ",".join(f"c{n}" for n in range(limits.COLUMNS))
    assert "more columns than the limit" in refusal(load, save("docs.csv", f"{header}\n1,a"))


def test_a_quote_that_a_later_row_happens_to_close_is_reported(save, load):
    _, notices = load(save("a.csv", 'id,text\nash,"open\nelm,a tree\noak,planks of 5"\nyew,bows\n'))
    assert "check their quotes (1): a.csv, line 2" in notices


def test_a_row_that_an_unquoted_comma_may_have_shifted_is_named(save):
    dataset = Dataset([save("docs.csv", "id,text,note\nd1,red,x\nd2,green, ripe pear,\nd3,fig,\n")])
    assert len(list(dataset.documents())) == 3
    [notice] = dataset.report.notices
    assert "a separator too many" in notice
    assert "line 3" in notice
