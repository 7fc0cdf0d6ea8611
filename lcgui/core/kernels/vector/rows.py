"""Loops over one row of numbers, which LLVM vectorises.

Each runs over the length that all its rows have. Kernels use them at many places, and as
intrinsics they take far less time to compile than as Python functions.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from lcgui.core.kernels.vector.instructions import INT64, array_argument, call, intrinsic, loop

_FUSED, _ANY_ORDER = ["contract"], ["contract", "reassoc"]


def _over_rows(result: Any, kinds: tuple, build: Callable[..., Any]) -> Any:
    """Type and emit a loop over arguments that are contiguous rows, or numbers.

    `build(builder, total, *values)` gets each argument's value as float64. If the `result` is a
    number it returns the next total, and otherwise the next value of the first row.
    """
    arrays = [number for number, kind in enumerate(kinds) if isinstance(kind, types.Array)]
    if any((kinds[number].ndim, kinds[number].layout) != (1, "C") for number in arrays):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = {at: array_argument(context, builder, signature, values, at) for at in arrays}
        length = rows[0].nitems
        for at in arrays[1:]:
            length = call(builder, "llvm.smin.i64", INT64, length, rows[at].nitems)
        total = cgutils.alloca_once_value(builder, ir.DoubleType()(0))
        with loop(builder, INT64(0), length) as i:
            places = {at: builder.gep(row.data, [i], inbounds=True) for at, row in rows.items()}
            items = (
                (builder.load(places[at]), kind.dtype) if at in rows else (values[at], kind)
                for at, kind in enumerate(kinds)
            )
            numbers = [context.cast(builder, *item, types.float64) for item in items]
            value = build(builder, builder.load(total), *numbers)
            if result == types.void:
                item = context.cast(builder, value, types.float64, kinds[0].dtype)
                builder.store(item, places[0])
            else:
                builder.store(value, total)
        return None if result == types.void else builder.load(total)

    return result(*kinds), emit


@intrinsic
def fill(_: Any, out: Any, value: Any) -> Any:
    """Set `out[:] = value`."""
    return _over_rows(types.void, (out, value), lambda builder, total, old, new: new)


@intrinsic
def copy(_: Any, out: Any, a: Any) -> Any:
    """Set `out[:] = a`."""
    return _over_rows(types.void, (out, a), lambda builder, total, old, new: new)


@intrinsic
def add_scaled(_: Any, out: Any, factor: Any, a: Any) -> Any:
    """Add `factor * a` to `out`."""

    def build(builder: Any, _: Any, old: Any, factor: Any, a: Any) -> Any:
        return builder.fadd(old, builder.fmul(factor, a, flags=_FUSED), flags=_FUSED)

    return _over_rows(types.void, (out, factor, a), build)


@intrinsic
def dot(_: Any, a: Any, b: Any) -> Any:
    """Return the sum of `a * b`, in any order."""

    def build(builder: Any, total: Any, a: Any, b: Any) -> Any:
        return builder.fadd(total, builder.fmul(a, b, flags=_ANY_ORDER), flags=_ANY_ORDER)

    return _over_rows(types.float64, (a, b), build)


@intrinsic
def add_up(_: Any, a: Any) -> Any:
    """Return the sum of `a`, in any order."""
    return _over_rows(
        types.float64, (a,), lambda builder, total, a: builder.fadd(total, a, flags=_ANY_ORDER)
    )
