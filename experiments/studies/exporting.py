"""Writing a study's tables as files."""

from collections.abc import Callable, Iterator
from pathlib import Path

from experiments.studies import assessing, codebook, lifecycle
from experiments.studies.models import Study
from experiments.studies.tables import Rows, Tables
from search import formats
from search.errors import Refusal
from search.formats.export import Table

Report = Callable[[str, float], None]


def clear(study: Study, folder: Path) -> None:
    """Make way for an export. Only an earlier one, which its codebook marks, is replaced."""
    names = [f"{name}.csv" for name in codebook.tables_of(study)] + ["study.toml", "study.xlsx"]
    names += ["qrels.txt"] if study.design.is_assessment else []
    taken = [name for name in names if (folder / name).exists()]
    if taken and not (folder / "codebook.csv").exists():
        raise Refusal(f"The export would replace {folder / taken[0]}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "codebook.csv").touch()  # at once, so that an interrupted export can be repeated
    for name in taken:
        (folder / name).unlink()


def write_csv(study: Study, mode: str, folder: Path, report: Report) -> list[Path]:
    """A file for each table, the design and, of an assessment, the qrels."""
    files = {
        f"{name}.csv": formats.csv_lines(*table) for name, table in _tables(study, mode, report)
    }
    files["study.toml"] = iter([lifecycle.as_file(study)])
    if study.design.is_assessment:
        files["qrels.txt"] = formats.qrels_lines(assessing.qrels(study, mode))
    for name, lines in files.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
    return [folder / name for name in files]


def write_xlsx(study: Study, mode: str, folder: Path, report: Report) -> Path:
    formats.write_xlsx(folder / "study.xlsx", dict(_tables(study, mode, report)))
    return folder / "study.xlsx"


def _tables(study: Study, mode: str, report: Report) -> Iterator[tuple[str, Table]]:
    names, writing = codebook.tables_of(study), 0

    def progress(share: float) -> None:
        report(f"Writing {names[writing]}", (writing + share) / len(names))

    def rows(number: int) -> Rows:
        nonlocal writing
        writing = number
        yield from getattr(tables, names[number])()

    tables = Tables(study, mode, progress)
    for number, name in enumerate(names):
        yield name, (list(codebook.COLUMNS[name]), rows(number))
    yield "codebook", (codebook.HEADER, codebook.rows(study))
