"""The number of SQL queries must not grow with results, rounds or participants."""

from contextlib import contextmanager

from django.db import connection


@contextmanager
def counting(counts, name):
    """Keeps the SQL of the last block of each name."""
    sql = counts[name] = []
    with connection.execute_wrapper(lambda run, *query: sql.append(query[0]) or run(*query)):
        yield


def sizes(counts):
    return {name: len(sql) for name, sql in counts.items()}


def take_part(visit, study, person, query, rounds, marks):
    counts = {}
    with counting(counts, "link"):
        who = visit(study, person)
    for step in ("consent", "instructions", "start"):
        with counting(counts, step):
            who.submit()
    who.search(query)
    for _ in range(rounds):
        with counting(counts, "judge"):
            assert who.judge(dict.fromkeys(who.shown[:marks], 1)).status_code == 204
        with counting(counts, "refine"):
            who.search(query)
    with counting(counts, "resume"):
        shown = len(who.get(who.link).shown)
    with counting(counts, "finish"):
        who.submit()
    who.submit().search(query)
    with counting(counts, "ending"):
        assert "C0MPLETE" in who.submit().text
    return shown, sizes(counts)


def test_a_participants_requests(launch, visit):
    study = launch(conditions=[{"name": "only", "feedback": "none"}])
    visit(study, "warms-the-caches").begin().search("water").finish()
    few, small = take_part(visit, study, "ann", "maya fender guitar", rounds=1, marks=1)
    for number in range(3):
        visit(study, f"p{number}").begin()
    many, large = take_part(visit, study, "bob", "water", rounds=4, marks=5)
    assert small == large
    assert 0 < few < many == 10


def test_an_assessors_requests(assessment, visit):
    found = []
    for depth in (2, 10):
        study, counts = assessment(name=f"to {depth}", pool_depth=depth), {}
        for number in range(depth // 2):
            who = visit(study, f"p{number}").submit()
            if number < 2:
                with counting(counts, "deal"):
                    who.submit()
                with counting(counts, "grade"):
                    assert "1 of" in who.submit(grade=1).text
        found.append(sizes(counts))
    assert found[0] == found[1]


def test_each_step_takes_one_commit_however_many_its_questions(launch, visit):
    likert = [{"key": f"q{n}", "text": "?"} for n in range(10)]
    ann, counts = visit(launch(questions=likert), "ann").submit(), {}
    while not ann.page.css_first("strong#code"):
        url, hidden = ann.form()
        with counting(counts, "step"):
            ann.client.post(url, hidden | {f"answer-q{n}": 3 for n in range(10)})
        sql = counts["step"]
        assert len(sql) <= 13
        assert sum(each.startswith("SAVEPOINT") for each in sql) == 1
        assert sql[-1].startswith("RELEASE")
        ann.get(url)


def test_a_researchers_pages_and_export(launch, visit, web, cli, tmp_path):
    study, found = launch(), []
    for people in (["a"], ["b", "c", "d"]):
        for person in people:
            visit(study, person).begin().search("jaguar").search("cat").finish()
        counts = {}
        with counting(counts, "export"):
            cli("study", "export", study.name, tmp_path, "--no-xlsx")
        for page in ("", "/participants", "/results", "/data", "/payments"):
            with counting(counts, page):
                assert web.get(f"/studies/{study.pk}{page}").status_code == 200
        found.append(sizes(counts))
    assert found[0] == found[1]
