import csv
import io
import zipfile

import ir_measures
import pytest
from python_calamine import CalamineWorkbook

from experiments.models import UploadedRun
from experiments.report import exports, latex
from experiments.report.data import Report
from search.models import QrelSet

AWKWARD = r"=1+1 $x_{1}$ & 50% \input{a} <b>"


def fetch(web, experiment, name, **query):
    response = web.get(f"/experiments/{experiment.pk}/files/{name}", query)
    assert response.status_code == 200
    return response


def table(web, experiment, name):
    return list(csv.DictReader(io.StringIO(fetch(web, experiment, name).text)))


@pytest.mark.parametrize("protocol", ["residual", "frozen"])
def test_exported_runs_and_qrels_give_the_exported_means_in_ir_measures(finished, web, protocol):
    run = UploadedRun.of("theirs", {"01": ["d100", "gone", "d051", "d169", "d007"], "99": ["d001"]})
    experiment = finished("bm25 rm3 terms=2,30", runs=[run], protocol=protocol, judge=9, rounds=2)
    report = Report.of(experiment)
    assert (len(report.measured) < 10) == (protocol == "residual")
    notices = " ".join(report.notices)
    for expected in ("01 to 1", "lacks (1): gone", "left out: 99", "no results from theirs"):
        assert expected in notices

    qrels = list(ir_measures.read_trec_qrels(io.StringIO(fetch(web, experiment, "qrels.txt").text)))
    names = exports.Exports(experiment, report).run_name
    measures = [ir_measures.AP, ir_measures.P @ 5]
    for at, row in enumerate(table(web, experiment, "means.csv")):
        run = ir_measures.read_trec_run(io.StringIO(fetch(web, experiment, names(at)).text))
        for measure, mean in ir_measures.calc_aggregate(measures, qrels, run).items():
            assert float(row[str(measure)]) == pytest.approx(mean)


def test_an_exported_run_keeps_a_relevant_document_that_the_collection_lacks(finished, web, demo):
    qrels = QrelSet.objects.filter(pk=demo.qrel_set_id)
    qrels.update(grades=demo.qrel_set.grades | {"1": {"lost": 0, "d100": 1, "gone": 1}})
    experiment = finished(runs=[UploadedRun.of("theirs", {"1": ["other", "gone", "d100"]})])
    lines = fetch(web, experiment, "0-theirs.run").text.splitlines()
    assert [line.split()[2] for line in lines] == ["not-indexed-3", "gone", "d100"]


def test_a_long_latex_table_goes_on_in_another_float(finished, web, monkeypatch):
    monkeypatch.setattr(latex, "ROWS_PER_TABLE", 2)
    text = fetch(web, finished("bm25 rm3", "vsm ide", "bim rsj"), "means.tex").text
    assert text.count(r"\begin{table}") == text.count("bm25 none (baseline)") == 2
    assert text.count(r"\label") == text.count("bim rsj") == text.count("continued") == 1


def test_a_name_stays_text_in_every_format(finished, web):
    runs = [UploadedRun.of(AWKWARD, {"1": ["d100"]}) for _ in range(2)]
    experiment = finished("bm25 rm3", runs=runs, baseline="run")
    systems = [row["system"] for row in table(web, experiment, "means.csv")]
    assert systems == [f"'{AWKWARD}", "bm25 rm3", f"'{AWKWARD} (2)"]
    book = CalamineWorkbook.from_filelike(io.BytesIO(fetch(web, experiment, "report.xlsx").content))
    first = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1]
    assert first[:3] == [AWKWARD, *map(pytest.approx, Report.of(experiment).rows[0].means)]
    escaped = r"=1+1 \$x\_\{1\}\$ \& 50\% \textbackslash{}input\{a\} \textless{}b\textgreater{}"
    for name in ("means.tex", "tests.tex"):
        assert escaped in fetch(web, experiment, name).text
        assert r"\input" not in fetch(web, experiment, name).text
    assert b"<b>" not in fetch(web, experiment, "intervals.svg").content
    assert "<b>" not in web.get(experiment.get_absolute_url()).text


def test_latex_marks_the_best_and_the_significant(finished, web):
    experiment = finished("bm25 rm3", protocol="whole", judge=10)
    baseline, rm3 = Report.of(experiment).rows
    text = fetch(web, experiment, "means.tex").text
    assert f"bm25 none (baseline) & {baseline.means[0]:.4f} & " in text
    assert rf"bm25 rm3 & \textbf{{{rm3.means[0]:.4f}}}\rlap{{$^\uparrow$}} & " in text
    assert "flatters feedback" in text
    by_precision = fetch(web, experiment, "tests.tex", measure="P@5").text
    assert f"${rm3.tests[1].difference:+.4f}$" in by_precision


def test_the_archive_holds_every_table_figure_and_run(finished, web, run_jobs):
    experiment = finished("vsm rocchio beta=0.5,1.0 chain=true,false")
    job = web.post(f"/experiments/{experiment.pk}/prepare").url
    run_jobs()
    archive = zipfile.ZipFile(io.BytesIO(b"".join(web.get(f"{job}/file").streaming_content)))
    figures = ["precision-recall", "intervals", "rounds", "gain", "sweep-1", "differences-1"]
    tables = ["means", "tests", "topics", "rounds", "precision-recall", "sweeps"]
    assert set(archive.namelist()) == {
        *(f"figures/{name}.{suffix}" for name in figures for suffix in ("svg", "pdf")),
        *(f"{name}.csv" for name in tables),
        *("runs/0-vsm-none.run", "runs/1-vsm-rocchio-beta-and-chain-tuned.run", "qrels.txt"),
        *("report.xlsx", "means.tex", "tests.tex", "method.txt", "setup.json"),
    }
    assert archive.read("figures/gain.pdf") == fetch(web, experiment, "gain.pdf").content
    sweeps = table(web, experiment, "sweeps.csv")
    assert (len(sweeps), sum(int(row["folds_that_chose_it"]) for row in sweeps)) == (4, 5)
    assert len(table(web, experiment, "topics.csv")) == 20


def test_a_large_workbook_is_made_by_a_job(finished, web, run_jobs, monkeypatch):
    monkeypatch.setattr(exports, "QUICK_CELLS", 10)
    url = finished("bm25 rm3").get_absolute_url()
    assert 'name="workbook"' in web.get(f"{url}/files/report.xlsx", follow=True).text
    job = web.post(f"{url}/prepare", {"workbook": ""}).url
    run_jobs()
    content = io.BytesIO(b"".join(web.get(f"{job}/file").streaming_content))
    assert "Values by topic" in CalamineWorkbook.from_filelike(content).sheet_names
