"""Bring every catalogue up to date with the source, and compile it. Needs GNU gettext.

Django's `makemessages` would put all of templates/ in one catalogue, and would miss the engine,
which declares its texts without importing Django.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.utils.translation.template import templatize

from search.engine import METHODS, MODELS

ROOT = Path(__file__).resolve().parent.parent
LANGUAGES = ("pt", "es", "ca", "ru")
STUDIES = ("experiments/studies", "templates/studies")
CATALOGUES = {  # folder: (its sources, and what to leave out of them)
    "search/locale": (("search", "templates"), STUDIES),
    "experiments/studies/locale": (STUDIES, ()),
}
KEYWORDS = (
    *("gettext_lazy", "gettext_noop", "ngettext_lazy:1,2", "pgettext:1c,2", "pgettext_lazy:1c,2"),
    *("Parameter:3", "figure:3", "fact:2", "sum_of:1", "norm_of:1"),  # the engine's
)
LAYOUT = ("--no-location", "--no-wrap")


def sources(catalogue: str) -> Iterator[str]:
    """As Python, which is what xgettext reads."""
    folders, others = CATALOGUES[catalogue]
    for path in sorted(path for folder in folders for path in (ROOT / folder).rglob("*")):
        is_own = not any(path.is_relative_to(ROOT / other) for other in others)
        if is_own and path.suffix in (".py", ".html"):
            text = path.read_text("utf-8")
            yield templatize(text) if path.suffix == ".html" else text
    if "search" in folders:
        yield from (f"gettext({each.label!r})" for each in (*MODELS.values(), *METHODS.values()))


def extract(catalogue: str, template: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        names = []
        for number, text in enumerate(sources(catalogue)):
            names.append(Path(folder, f"{number}.py"))
            names[-1].write_text(text, "utf-8")
        options = ("--from-code=UTF-8", "--force-po", *(f"--keyword={k}" for k in KEYWORDS))
        gettext_tool("xgettext", *LAYOUT, *options, "-o", template, *names)
    # A date would change every catalogue at every run.
    lines = template.read_text("utf-8").splitlines(keepends=True)
    template.write_text("".join(x for x in lines if not x.startswith('"POT-Creation')), "utf-8")


def po_file(catalogue: str, language: str) -> Path:
    return ROOT / catalogue / language / "LC_MESSAGES" / "django.po"


def gettext_tool(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def update(catalogue: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        extract(catalogue, template := Path(folder, "django.pot"))
        for language in LANGUAGES:
            po = po_file(catalogue, language)
            if not po.exists():
                po.parent.mkdir(parents=True, exist_ok=True)
                gettext_tool(
                    "msginit",
                    "--no-translator",
                    "-l",
                    f"{language}.UTF-8",
                    "-i",
                    template,
                    "-o",
                    po,
                )
            gettext_tool("msgmerge", *LAYOUT, "-q", "--no-fuzzy-matching", "-o", po, po, template)
            gettext_tool("msgattrib", *LAYOUT, "--no-obsolete", "--force-po", "-o", po, po)
            print(po.relative_to(ROOT), end=": ", flush=True)
            gettext_tool(
                "msgfmt", "--check-format", "--statistics", "-o", po.with_suffix(".mo"), po
            )


if __name__ == "__main__":
    for each in CATALOGUES:
        update(each)
