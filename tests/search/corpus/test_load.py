import pytest
from django.core.management import CommandError

from search.engine import Analyzer
from search.models import Collection, Job
from tests.search.corpus.reading import contents, texts


def report():
    return " ".join(Collection.objects.get(name="mine").report)


def test_preview_prints_what_was_found_and_loads_nothing(cli, save):
    path = save("docs.csv", "ref;body;year\na;The rivers;1999\nb;;2000\n")
    out = cli("load", "mine", "--preview", path, "--id-column", "year")
    for line in (
        "docs.csv: documents, csv, utf-8",
        "  columns: ref, body, year",
        "  id column: year",
        "Document 1999\n  text: The rivers\n  ref: a\n  terms: river\n",
        "Empty documents were kept, though no search finds them (1): 2000.",
        "mine: 2 documents, 0 topics, 0 judgments. Nothing was loaded.",
    ):
        assert line in out
    assert not Collection.objects.exists()
    assert not Job.objects.exists()


def test_every_correction_is_an_option(cli, save):
    table = save("t.md", "ref,name,body,note\nb,Ёлка,лес,шум\nb,x,y,z\n", "mac-cyrillic")
    cli(
        *("load", "mine", table, "--format", "csv", "--encoding", "mac-cyrillic", "--keep-first"),
        *("--id-column", "ref", "--title-column", "2", "--text-columns", "body,note"),
        *("--topics", save("topics", "<top><num>1<title>tree<desc>a fir</top>")),
        *("--qrels", save("qrels", "1 0 b -1\n"), "--grades=-1=2", "--topic-fields", "description"),
    )
    documents, topics, qrels = contents()
    assert documents == [("b", "лес\n\nшум", "Ёлка", {})]
    assert (topics[0].query, qrels) == ("a fir", {"1": {"b": 2}})


def test_every_analysis_option_is_kept_until_it_is_mentioned(cli, save, small):
    def analysis(*options):
        cli("load", "mine", "--append", *options)
        return Collection.objects.get().index.analysis

    own = analysis(
        *("--no-stemming", "--keep-accents", "--keep-case", "--no-normalize", "--pairs", 2),
        *("--stopwords", save("stop", "boat\n"), "--phrases", save("phrases", "river bank\n")),
    )
    switches = dict.fromkeys(["stemming", "fold_accents", "lowercase", "normalize"], False)
    assert (
        own == Analyzer(stopwords=["boat"], phrases=["river bank"], pairs=2, **switches).settings()
    )
    assert analysis("--language", "de") == own | {"language": "de"}
    usual = analysis(
        *("--language", "es", "--stemming", "--no-keep-accents", "--no-keep-case", "--normalize"),
        *("--pairs", 0, "--stopwords", "default", "--phrases", "none"),
    )
    assert usual == Analyzer("es").settings()
    assert analysis("--language", "ru") == Analyzer("ru").settings()


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ([], "id,text\nd9,new\n", "--append or --replace"),
        (["--append"], "id,text\nd9,new\nd1,other\n", "different document with the id “d1”"),
        (["--replace"], 'id,text\nd9,new\nd8,"open\nd7,x\n', "line 3"),
        (["--append", "--topics"], "1\tother\n", "different topic with the id “1”"),
        (["--append", "--qrels"], "1 0 d1 0\n", "grades document “d1” 1 for topic “1”"),
        (["--append", "--pairs", "-1"], "id,text\nd9,new\n", "--pairs takes"),
        (["--append", "--as", "outsider"], "id,text\nd9,new\n", "is taken"),
    ],
)
def test_a_refused_load_changes_nothing(cli, save, small, outsider, option, content, cause):
    small.shared_with.add(outsider)
    before = contents()
    with pytest.raises(CommandError, match=cause):
        cli("load", "mine", *option, save("file.csv" if "," in content else "file", content))
    assert contents() == before
    cli("load", "mine", "--append", save("next.csv", "id,text\nd4,next\n"))
    assert list(texts()) == ["d1", "d2", "d3", "d4"]


def test_appending_the_same_files_again_adds_nothing(cli, small, tmp_path):
    before = contents()
    lists = "--topics", tmp_path / "q.tsv", "--qrels", tmp_path / "qrels"
    cli("load", "mine", "--append", tmp_path / "docs.csv", *lists)
    assert (contents(), small.versions.count(), small.topic_sets.count()) == (before, 1, 1)
    assert "Documents that the collection already had (3)" in report()


def test_replacing_documents_keeps_topics_and_qrels_and_checks_them_again(cli, save, small):
    _, topics, qrels = contents()
    cli("load", "mine", "--replace", save("new.csv", "id,text\nd1,stream\n"))
    assert contents() == ([("d1", "stream", "", {})], topics, qrels)
    assert "keeps its judgments" in report()
    assert (
        "Judged documents that the collection lacks; their judgments were kept (1): d2" in report()
    )


def test_replacing_documents_and_topics_sets_the_old_judgments_aside(cli, save, small):
    documents, topics = save("new.csv", "id,text\nd1,wing\n"), save("topics", "1\tlift\n")
    cli("load", "mine", "--replace", documents, "--topics", topics)
    assert contents()[2] == {}
    assert "set aside" in report()
    assert small.qrel_sets.get().grades["1"] == {"d1": 1}  # for whatever used them


def test_replacing_topics_or_qrels_alone_keeps_the_rest(cli, save, small):
    documents, _, qrels = contents()
    cli("load", "mine", "--replace", "--topics", save("topics", "1\tstream\n2\tdebt\n"))
    assert (contents()[0], contents()[1][0].query, contents()[2]) == (documents, "stream", qrels)
    cli("load", "mine", "--replace", "--qrels", save("other", "002 0 d3 1\n"))
    assert contents()[2] == {"2": {"d3": 1}}


@pytest.mark.parametrize("order", [("--topics", "--qrels"), ("--qrels", "--topics")])
def test_topics_are_numbered_by_position_whichever_comes_first(cli, save, order):
    files = {
        "--topics": save("topics", "001\ta river\n004\tthe sea\n"),
        "--qrels": save("qrels", "1 0 d1 1\n2 0 d1 1\n"),
    }
    cli("load", "mine", save("docs.csv", "id,text\nd1,river\n"))
    for option in order:
        cli("load", "mine", "--append", option, files[option])
    assert [topic.id for topic in contents()[1]] == ["1", "2"]


@pytest.mark.parametrize("target", ["folder", "packed.zip"])
def test_an_export_loads_back_the_same(cli, save, tmp_path, target):
    table = 'id,title,text,zeta,a,text length\n"d 1",T,"two\nlines",z,é,9\n007,,,,,\n'
    topics = save("topics", "<top><num>051<title>tree<desc>a fir<narr>not an oak</top>")
    qrels = save("qrels.csv", "topic,document,grade\n51,d 1,-2\n51,007,3\n9,gone,1\n")
    cli("load", "mine", save("docs.csv", table), "--topics", topics, "--qrels", qrels)
    cli("export", "mine", tmp_path / target)
    cli("load", "back", tmp_path / target)
    assert contents("back") == contents()
    assert list(contents("back")[0][0].metadata) == ["zeta", "a", "text length"]
    with pytest.raises(CommandError, match="exists"):
        cli("export", "mine", tmp_path / target)


def test_an_export_by_page_loads_back_the_same(web, run_jobs, upload, small):
    job = web.post(f"/collections/{small.pk}/export").url
    run_jobs()
    upload(name="back", documents=("mine.zip", web.get(f"{job}/file").getvalue()))
    assert contents("back") == contents()


def test_run_learns_from_judgments_that_number_the_topics_by_position(cli, save):
    documents = save("docs.tsv", "d1\triver bank\nd2\tbank loan\nd3\tloan shark\n")
    cli("load", "mine", documents, "--topics", save("topics", "001\tbank\n004\tloan\n"))
    run = cli("run", "mine", "--feedback", "none", "--judgments", save("j", "1 0 d1 1\n2 0 d2 1\n"))
    assert [line.split()[:3] for line in run.splitlines()] == [["1", "Q0", "d2"], ["2", "Q0", "d3"]]
