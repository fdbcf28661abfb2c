import csv

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def test_from_the_form_to_an_exported_table(tab, owner, demo, tmp_path):
    (run := tmp_path / "theirs.run").write_text("1 Q0 d043 1 2.5 x\n1 Q0 d169 2 1.5 x\n")
    page = tab(owner)
    page.goto("/experiments")
    page.get_by_role("link", name="New experiment").click()
    systems = page.locator(".entry")
    for count in (2, 3):
        page.get_by_role("button", name="Add a system").click()
        expect(systems).to_have_count(count)
    systems.first.get_by_role("button", name="Remove").click()
    systems.first.get_by_label("Feedback method").select_option("rm3")
    expect(systems.first.locator("[name$=set-query_share]")).to_be_attached()
    systems.first.get_by_text("Sweep", exact=True).click()
    systems.first.get_by_label("Values to try").fill("terms=5,lots")
    systems.last.get_by_label("Model", exact=True).select_option("vsm")
    expect(systems.last.get_by_label("Feedback method")).to_have_value("rocchio")
    page.get_by_label("Runs made by other tools").set_input_files(run)
    page.get_by_label("Judgments per round").fill("4")
    page.get_by_role("button", name="Run the experiment").click()
    expect(page.get_by_role("alert")).to_contain_text("System 1: terms must be a whole number")

    systems.first.get_by_label("Values to try").fill("terms=5,20")
    page.get_by_role("button", name="Run the experiment").click()
    expect(page.locator(".finding")).to_contain_text("highest mean AP")
    page.wait_for_load_state()
    widths = page.locator(".plot").evaluate_all("plots => plots.map(plot => plot.naturalWidth)")
    assert len(widths) == 5
    assert all(widths)
    shown = page.locator("#means tbody tr td:first-of-type").all_inner_texts()
    with page.expect_download() as download:
        page.get_by_role("link", name="Effectiveness as CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    names = ["bm25 none", "bm25 rm3, terms tuned", "vsm rocchio", "theirs.run"]
    assert [row["system"] for row in rows] == names
    assert [f"{float(row['AP']):.4f}" for row in rows] == [cell[:6] for cell in shown]

    page.get_by_role("link", name="vsm rocchio").click()
    page.get_by_role("link", name="river bank erosion").click()
    expect(page.locator(".round h2")).to_have_text(["First ranking", "After round 1"])
    expect(page.locator(".read li")).to_have_count(8)
