"""What a new installation starts with."""

from importlib.resources import files

from search.corpus.importing import Files, start_import
from search.models import User


def load(owner: User) -> None:
    """Call this inside `jobs.here()`."""
    start_import(owner, "demo", Files([str(files("search") / "demo")]))
