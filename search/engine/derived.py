"""Arrays worked out from an index once and then reused, and how arrays are kept on disk."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from search.engine.index import Index

Arrays = dict[str, np.ndarray]


class Derived:
    """A recipe, `build(index, **parameters)`, named by its kind and parameters.

    `index.derived(recipe)` gives its arrays. The web app has a job build a `costly` one, and
    keeps it in the database.
    """

    def __init__(
        self, kind: str, build: Callable[..., Arrays], *, costly: bool = False, **parameters: Any
    ) -> None:
        self.costly = costly
        self.key = ",".join([kind, *(f"{k}={v}" for k, v in sorted(parameters.items()))])
        self._build, self._parameters = build, parameters

    def build(self, index: "Index") -> Arrays:
        return self._build(index, **self._parameters)


def save_arrays(arrays: Arrays, folder: Path) -> None:
    """Write a new folder, whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch, "arrays")
        draft.mkdir()
        for name, array in arrays.items():
            np.save(draft / f"{name}.npy", array, allow_pickle=False)
        draft.rename(folder)


def open_arrays(folder: Path) -> Arrays:
    # Copy-on-write, because numba would compile every kernel again for read-only arrays.
    return {path.stem: np.asarray(np.load(path, mmap_mode="c")) for path in folder.glob("*.npy")}
