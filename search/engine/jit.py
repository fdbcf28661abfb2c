"""How the engine's loops are compiled."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Serial and free of the GIL: numba's parallel mode aborts under a threaded server."""
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)


def summing(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel whose sums may be taken in any order, so that several terms are added at once."""
    relaxed = {"reassoc", "contract"}
    return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=relaxed)(function)


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel's helper. Inlining spares the reference counting of its array arguments."""
    return numba.njit(inline="always")(function)


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    """In a kernel, `prefetch(array, place)` starts loading a cell that will be read soon."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        address = builder.bitcast(builder.gep(data, [arguments[1]]), byte)
        hint = builder.module.declare_intrinsic("llvm.prefetch", [byte], shape)
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, keep close, data

    return numba.void(array, place), generate


prefetch: Callable[..., None] = intrinsic(_prefetch)
