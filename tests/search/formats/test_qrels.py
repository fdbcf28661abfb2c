import pytest

from search.formats import Dataset, Options, Report, Topic, limits, match_ids, read_qrels

CRANFIELD = "1 a 1\n1 b 2\n1 c 3\n1 d 4\n1 e -1\n"


@pytest.mark.parametrize("name", ["qrels", "qrels.csv"])
@pytest.mark.parametrize(
    "content",
    [
        "# comment\n1 0 d#1 2\r\n\r\n2  Q0  d2  0 \r\n",
        "1\t0\td#1\t2\n2\t0\td2\t0",
        "1 0\td#1\t2\n2 0\td2\t0",
        "1 d#1 2.0\n2 d2 0.0\n",
        "qid iter docno rel\n1 0 d#1 2\n2 0 d2 0\n",
        "query-id\tcorpus-id\tscore\n1\td#1\t2\n2\td2\t0\n",
        "1,d#1,2\n2,d2,0\n",
        "1, 0, d#1, 2\n2, 0, d2, 0\n",
        "My qrels\n\nGrade;Doc ID;Topic;Who\n2,0;d#1;1;Ann\n0;d2;2;Bo\n;d3;2;Bo\n",
        '{"query_id": 1, "doc_id": "d#1", "relevance": 2}\n'
        '{"query_id": 2, "doc_id": "d2", "relevance": 0}',
        '{"1": {"d#1": 2}, "2": {"d2": 0}}',
    ],
)
def test_every_form_gives_the_same_qrels(save, name, content):
    assert read_qrels(save(name, content)) == {"1": {"d#1": 2}, "2": {"d2": 0}}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1 17  0 0\n1 46  0 0\n", {"17": 1, "46": 1}),
        ("1   17   0   0.000000   \r\n", {"17": 1}),
        ("1 17\n1 46\n", {"17": 1, "46": 1}),
        ("topic,document\n1,17\n", {"17": 1}),
        ("1 0 0 0\n", {"0": 0}),
        ("1 0 <db:Paris,_Texas> -2\n", {"<db:Paris,_Texas>": -2}),
        ("1 0 http://x/a%20b 1\n", {"http://x/a%20b": 1}),
        ("1\tmy report.pdf\t1\n", {"my report.pdf": 1}),
        ("1\t0\tmy report.pdf\t1\n", {"my report.pdf": 1}),
        (CRANFIELD, {"a": 4, "b": 3, "c": 2, "d": 1, "e": 0}),
        ("1 a 1\n1 b 4\n", {"a": 1, "b": 4}),
        (CRANFIELD.replace("1 ", "1 0 "), {"a": 1, "b": 2, "c": 3, "d": 4, "e": -1}),
    ],
)
def test_each_form_means_what_its_makers_meant(save, content, expected):
    assert read_qrels(save("qrels", content)) == {"1": expected}


def test_workbook(save, workbook):
    data = workbook(A=[["topic", "document", "grade"], [1, "007", 2]], B=[["notes"]])
    assert read_qrels(save("qrels.xlsx", data)) == {"1": {"007": 2}}


def test_a_map_of_grades_takes_words_and_overrides_cranfields_scale(save):
    words = save("qrels", "topic,doc,grade\n1,a,High\n1,b,no\n1,c,1\n")
    assert read_qrels(words, grades={"high": 2, "No": 0}) == {"1": {"a": 2, "b": 0, "c": 1}}
    assert read_qrels(save("cran", CRANFIELD), grades={-1: 0})["1"] == dict(a=1, b=2, c=3, d=4, e=0)  # noqa: C408


def test_repeats_and_missing_grades_are_reported(save):
    report = Report()
    assert read_qrels(save("q.csv", "qid,docid,rel\n1,a,1\n1,a,1\n1,b,\n"), report) == {
        "1": {"a": 1}
    }
    assert report.notices == [
        "Exact repeats of a judgment were merged (1): q.csv, line 2 and q.csv, line 3.",
        "Rows with no grade were left unjudged (1): q.csv, line 4.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "1 0 a 1\n1 0 a 2\n",
            "line 2: document “a” has grade 2 for topic “1” here, and grade 1 at qrels, line 1",
        ),
        ("1 0 a 1\n1 0 b 1\n1 0 c\n", "line 3: “1 0 c” has 3 fields where other lines have 4"),
        ("1 0 a 1\n1 0 b c 1\n", "line 2: “1 0 b c 1” has 5 fields where other lines have 4"),
        ("1 0 a 0.5\n", "line 1: the grade “0.5” is not a whole number"),
        ("1 0 a 99999999999\n", "line 1: the grade 99999999999 is past the limit"),
        ("1 Q0 a 1 9.5 tag\n", "is a line of a run"),
        ("topic,document,verdict\n1,a,0\n", "name the columns"),
        ("1\tred apple\n2\tpear\n3\tfig\n", "line 1"),
        ("\n", "holds no judgments"),
    ],
)
def test_broken_qrels_are_refused(save, refusal, content, message):
    assert message in refusal(read_qrels, save("qrels", content))


@pytest.mark.parametrize(
    ("ids", "known", "expected"),
    [
        (["051", "0", "x"], ["51", "000"], {"051": "51", "0": "000"}),
        (["1", "12.0"], ["MB001", "12"], {"1": "MB001", "12.0": "12"}),
        (["051"], ["51", "051"], {"051": "051"}),
        (["051"], ["51", "0051"], {}),
        (["051", "51"], ["51"], {"51": "51"}),
        (["1E5", "d01"], ["100000", "d1"], {}),
        (["Sa\u0303o"], ["São"], {"Sa\u0303o": "São"}),
    ],
)
def test_ids_match_loosely_only_when_that_is_unambiguous(ids, known, expected):
    assert match_ids(ids, iter(known)) == expected


def test_topics_are_numbered_by_position_when_the_judgments_are(save):
    topics = save("topics", "001\ta\n002\tb\n004\tc\n")
    dataset = Dataset([], topics, save("qrels", "1 0 d 1\n2 0 d 1\n3 0 d 1\n"))
    found, _ = dataset.topics_and_qrels(["d"])
    assert [t[:2] for t in found] == [("1", "a"), ("2", "b"), ("3", "c")]
    assert "numbered by position" in dataset.report.notices[0]


def test_topics_that_are_merely_out_of_order_keep_their_ids(save):
    dataset = Dataset([], save("topics", "02\tb\n01\ta\n"), save("qrels", "1 0 x 1\n2 0 y 1\n"))
    found, qrels = dataset.topics_and_qrels(["x", "y"])
    assert [t[:2] for t in found] == [("02", "b"), ("01", "a")]
    assert qrels == {"01": {"x": 1}, "02": {"y": 1}}


def test_qrels_added_later_are_fitted_to_the_collection_and_misfits_reported(save):
    known = [Topic("051", "a"), Topic("052", "b")]
    dataset = Dataset([], qrels=save("qrels", "51 0 007 1\n51 0 gone 1\n99 0 d 0\n"))
    assert list(dataset.documents()) == []
    topics, qrels = dataset.topics_and_qrels(iter(["7", "d"]), known)
    assert (topics, qrels) == (known, {"051": {"7": 1, "gone": 1}, "99": {"d": 0}})
    assert dataset.report.notices == [
        "Judged topic ids were matched to another spelling (1): 51 to 051.",
        "Judged topics that the collection lacks; their judgments were kept (1): 99.",
        "Topics with no judgments (1): 052.",
        "Judged document ids were matched to another spelling (1): 007 to 7.",
        "Judged documents that the collection lacks; their judgments were kept (1): gone.",
    ]


def test_document_ids_are_not_read_without_qrels(save):
    ids = iter(["d"])
    assert Dataset([], save("topics", "1\ta\n")).topics_and_qrels(ids) == ([Topic("1", "a")], {})
    assert list(ids) == ["d"]


@pytest.mark.parametrize("encoding", ["utf-8", "koi8_r"])
def test_corrections_for_documents_do_not_spoil_topics(save, encoding):
    options = Options(format="csv", encoding="koi8_r", id_column="ref", text_columns=["b"])
    documents = save("docs", "ref,b\nd1,поиск\n", "koi8_r")
    dataset = Dataset([documents], save("topics", ".I 1\n.W\nёлка\n", encoding), options=options)
    assert [d.text for d in dataset.documents()] == ["поиск"]
    assert dataset.topics_and_qrels([])[0] == [Topic("1", "ёлка")]


def test_a_file_past_the_limit_is_refused(save, refusal, monkeypatch):
    monkeypatch.setattr(limits, "LIST_BYTES", 100)
    assert "larger than the limit" in refusal(read_qrels, save("qrels", "1 0 a 1\n" * 20))


def test_json_keys_that_look_like_positions_are_refused_plainly(save, refusal):
    message = refusal(read_qrels, save("qrels", '{"1": {"a": 1}, "2": {"b": 0}}\n{}'))
    assert message.startswith("qrels, line 2:")


@pytest.mark.parametrize(
    "content",
    [
        "qid,docno,relevant\n1,d1,TRUE\n1,d2,False\n",
        '{"qid": [1, 1], "docno": ["d1", "d2"], "label": [true, false]}',
    ],
)
def test_true_and_false_are_grades(save, content):
    assert read_qrels(save("qrels", content)) == {"1": {"d1": 1, "d2": 0}}


def test_a_list_of_documents_is_not_one_id(save):
    path = save("qrels.jsonl", '{"qid": 1, "doc": ["d1", "d2"]}\n{"qid": 2, "doc": []}')
    assert read_qrels(path) == {"1": {"d1": 1, "d2": 1}}


def test_json_may_list_each_topics_relevant_documents(save):
    assert read_qrels(save("qrels", '{"1": [5], "2": [7]}')) == {"1": {"5": 1}, "2": {"7": 1}}
