import io
import re
import zipfile

import xlsxwriter
from playwright.sync_api import expect

from search.engine import MODELS
from search.formats import limits
from search.models import Collection, Job, Round

expect.set_options(timeout=30_000)


def mixed_zip(path):
    with xlsxwriter.Workbook(sheet := io.BytesIO()) as book:
        rows = book.add_worksheet()
        rows.write_row(0, 0, ["id", "text"])
        rows.write_row(1, 0, ["007", "Otters build holts"])
    with zipfile.ZipFile(word := io.BytesIO(), "w") as parts:
        parts.writestr(
            "word/document.xml",
            '<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            "<body><p><r><t>Herons wade</t></r></p></body></document>",
        )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("notes/my café.txt", "The “café” by the river".encode("cp1252"))
        archive.writestr("page.html", "<html><title>Boats</title><p>Barges carry coal</p></html>")
        archive.writestr("table.csv", 'id;text\nd#3;"Big" risk\n'.encode("utf-16"))
        archive.writestr("sheet.xlsx", sheet.getvalue())
        archive.writestr("essay.docx", word.getvalue())
        archive.writestr("photo.png", b"\x89PNG\r\n\x1a\n" + bytes(100))
    return path


def start_upload(page, name, **files):
    page.goto("/collections/new")
    page.get_by_label("Name", exact=True).fill(name)
    for field, path in files.items():
        page.set_input_files(f"[name={field}]", path)
    page.get_by_role("button", name="Upload").click()


def finish_upload(page):
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#overview")).to_contain_text(re.compile(r"Terms\s*\d"))


def test_a_zip_of_mixed_files_is_uploaded_edited_and_searched(tab, owner, tmp_path):
    page = tab(owner)
    start_upload(page, "mixed", documents=mixed_zip(tmp_path / "mixed.zip"))
    expect(page.locator(".figures")).to_contain_text(re.compile(r"Documents\s*5"))
    expect(page.locator(".report")).to_contain_text("photo.png")
    page.get_by_label("Encoding").press("Enter")  # previews again, and does not import
    expect(page.locator(".figures")).to_be_visible()
    assert not Collection.objects.exists()
    finish_upload(page)

    page.get_by_role("link", name="Documents").click()
    page.get_by_role("link", name="The “café” by the river").click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Text").fill("A kingfisher\nover the weir")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".prose")).to_contain_text("kingfisher")
    expect(page.locator("progress")).to_have_count(0)

    page.get_by_role("link", name="Search", exact=True).click()
    page.get_by_label("Query", exact=True).fill("kingfishers")
    page.keyboard.press("Enter")
    expect(page.locator(".result")).to_have_attribute("data-document", "notes/my café.txt")


def test_too_large_an_upload_is_refused_before_it_is_sent(tab, owner, tmp_path):
    with (huge := tmp_path / "huge.txt").open("wb") as sparse:
        sparse.truncate(limits.UPLOAD_BYTES + 1)
    page = tab(owner)
    start_upload(page, "huge", documents=huge)
    huge.unlink()
    expect(page.get_by_text("An upload can have 10 GB")).to_be_visible()
    assert not Job.objects.exists()


def test_cranfield_from_its_original_files_under_each_model(tab, owner, shared):
    folder, page = shared / "collections" / "cranfield", tab(owner)
    files = {"documents": "cran.all.1400", "topics": "cran.qry", "qrels": "cranqrel"}
    start_upload(page, "cranfield", **{field: folder / name for field, name in files.items()})
    expect(page.locator(".figures")).to_contain_text(re.compile(r"1,400\s*Topics\s*225"))
    expect(page.locator(".report")).to_contain_text("numbered by position")
    finish_upload(page)

    collection = Collection.objects.get()
    relevant = {id for id, grade in collection.qrels()["3"].items() if grade}
    for model, declared in MODELS.items():
        page.goto(f"/collections/{collection.pk}/search")
        page.get_by_label("Or pick a topic").select_option("3")  # which its file calls 004
        page.get_by_label("Model", exact=True).select_option(model)
        expect(page.get_by_label("Feedback method")).to_have_value(declared.default_feedback)
        page.get_by_role("button", name="Search", exact=True).click()
        expect(page.locator(".result.current")).to_be_visible()
        judged = [id for id, _ in Round.objects.latest("pk").shown[:5]]
        assert relevant & set(judged)
        page.keyboard.type("".join("1" if id in relevant else "0" for id in judged))
        page.get_by_role("button", name="Refine", exact=True).click()
        expect(page.locator(".judged li")).to_have_count(5)
        refined = Round.objects.latest("pk")
        assert (refined.number, refined.system["model"]) == (2, model)
        assert not {id for id, _ in refined.shown} & set(judged)
