"""How the engine's loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Serial and free of the GIL: numba's parallel mode aborts under a threaded server."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel's helper. Inlining spares the reference counting of its array arguments."""
    return numba.njit(inline="always")(function)
