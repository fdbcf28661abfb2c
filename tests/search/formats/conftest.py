import io
import zipfile

import pytest
import xlsxwriter

from search.formats import Dataset, FormatError, Options


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a named file, and give its path."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def load():
    """Read paths to their end, giving the documents and the notices as one string."""

    def load(*paths, **options):
        dataset = Dataset(paths, options=Options(**options))
        return list(dataset.documents()), "\n".join(dataset.report.notices)

    return load


@pytest.fixture
def texts(load):
    """The id and text of each document."""
    return lambda *paths, **options: [(d.id, d.text) for d in load(*paths, **options)[0]]


@pytest.fixture
def refusal(tmp_path):
    """The message with which a call is refused. It never shows a path of the server."""

    def refusal(read, *arguments, **options):
        with pytest.raises(FormatError) as refused:
            read(*arguments, **options)
        assert str(tmp_path) not in str(refused.value)
        return str(refused.value)

    return refusal


@pytest.fixture
def zipped():
    def zipped(files):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return data.getvalue()

    return zipped


@pytest.fixture
def workbook():
    def workbook(top=0, left=0, **sheets):
        data = io.BytesIO()
        with xlsxwriter.Workbook(data, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(top + number, left, row)
        return data.getvalue()

    return workbook
