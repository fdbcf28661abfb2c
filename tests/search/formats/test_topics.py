import pytest

from search.formats import Report, Topic, limits, read_topics

TREC = """<top>
<head> Tipster Topic Description
<num> Number:  051
<dom> Domain: Economics
<title> Topic:  Wing   lift
<desc> Description:
How is it measured?
<narr> Narrative:
Tunnels &amp; flight.
<con> Concept(s): air
</top>"""


@pytest.mark.parametrize("name", ["topics", "topics.csv"])
@pytest.mark.parametrize(
    "content",
    [
        "1\tred apple\n2\tgreen pear\n",
        "1,red apple\r\n2,green pear",
        "1 red apple\n\n2 green pear\n",
        "1:red apple\n2:green pear\n",
        "red apple\ngreen pear\n",
        "My topics\n\nQID;Query\n1;red apple\n2;green pear\n",
        "topic,query\n1,red apple\n2,green pear\n",
        "id,topic\n1,red apple\n2,green pear\n",
        "Número,Consulta\n1,red apple\n2,green pear\n",
        '{"_id": "1", "text": "red apple"}\n{"_id": 2, "text": "green pear"}',
        '[{"query_id": 1, "title": "red apple"}, {"query_id": 2, "title": "green pear"}]',
        '{"1": "red apple", "2": "green pear"}',
        ".I 1\n.W\nred\napple\n.N\na note\n.I 2\n.W\ngreen pear\n",
        "<TOP><NUM>1</NUM><TITLE>red apple</TITLE></TOP><top><num>2<ES-title>green pear</top>",
        '<t><topic number="1"><query>red apple</query><subtopic number="9">x</subtopic></topic>'
        "<topic number='2'>green <b>pear</b></topic></t>",
        "<parameters><query><number>1</number><text>red apple</text></query>"
        '<query id="2"><![CDATA[green pear]]></query></parameters>',
    ],
)
def test_every_form_gives_the_same_topics(save, name, content):
    topics = read_topics(save(name, content))
    assert [t[:2] for t in topics] == [("1", "red apple"), ("2", "green pear")]


def test_workbook(save, workbook):
    data = workbook(A=[["Topics"], [], ["ID", "Title", "Description"], [1, "wing", "Why?"]])
    assert read_topics(save("topics.xlsx", data)) == [Topic("1", "wing", "wing", "Why?")]


def test_trec_fields_are_kept_apart_and_chosen(save):
    path = save("topics", TREC)
    parts = "Wing lift", "How is it measured?", "Tunnels & flight."
    assert read_topics(path) == [Topic("051", "Wing lift", *parts)]
    chosen = read_topics(path, topic_fields=["title", "description"])
    assert chosen == [Topic("051", "Wing lift How is it measured?", *parts)]


def test_topics_without_titles_use_their_description_and_say_so(save):
    report = Report()
    (topic,) = read_topics(save("topics", "<top><num> Number: 201\n<desc> Why?\n</top>"), report)
    assert topic.query == "Why?"
    assert "description as the query (1): 201" in report.notices[0]


def test_a_chosen_field_that_is_missing_is_reported(save):
    report = Report()
    (topic,) = read_topics(save("topics", "1\twing\n"), report, topic_fields=["narrative"])
    assert topic.query == "wing"
    assert "no narrative" in report.notices[0]


def test_columns_can_be_corrected(save):
    path = save("topics.csv", "n,short,long\nq1,wing,lift of a wing\n")
    assert read_topics(path, id_column="n", text_columns=["long"]) == [
        Topic("q1", "lift of a wing")
    ]


def test_exact_repeats_are_merged(save):
    report = Report()
    assert len(read_topics(save("topics", "1\ta\n1\ta\n"), report)) == 1
    assert "merged (1): 1 (topics, line 1 and topics, line 2)" in report.notices[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "1\ta\n1\tb\n",
            "line 2: the id “1” already belongs to a different topic (topics, line 1)",
        ),
        ("1 a b\n2 c d\ne f\n", "line 3: “e f” has no id"),
        ("<top><title>a</top>", "line 1: the topic has no id"),
        ("1\t\n2\t\n", "no topic has a query"),
        ("1 0 d1 1\n1 0 d2 0\n", "line 2: the id “1” already belongs"),
        ("<DOC><DOCNO>1</DOCNO></DOC>", "holds TREC documents, not topics"),
        ("", "holds no topics"),
        ("1\t" + "x" * (limits.QUERY_CHARACTERS + 1), "line 1: the query is longer than the limit"),
    ],
    ids=lambda value: repr(value[:25]),
)
def test_broken_topics_are_refused(save, refusal, content, message):
    assert message in refusal(read_topics, save("topics", content))


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("Query\nwing lift\ndrag\n", ["1", "2"]),
        ("qid query\n5 wing lift\n6 drag\n", ["5", "6"]),
        ("# my topics\nwing lift\ndrag\n", ["1", "2"]),
        ("5.1 wing lift\n5.2 drag\n", ["5.1", "5.2"]),
        ('{"qid": {"0": 5, "1": 6}, "query": {"0": "wing lift", "1": "drag"}}', ["5", "6"]),
        ("5,wing lift\n", ["5"]),
    ],
)
def test_neither_a_heading_nor_an_id_becomes_a_query(save, content, ids):
    found = read_topics(save("topics.txt", content))
    assert [topic[:2] for topic in found] == list(zip(ids, ["wing lift", "drag"], strict=False))


def test_a_first_topic_is_no_header_just_because_the_others_hold_numbers(save):
    found = read_topics(save("topics.tsv", "alpha\twing lift\nbeta\tboeing 747\n"))
    assert [topic.id for topic in found] == ["alpha", "beta"]
