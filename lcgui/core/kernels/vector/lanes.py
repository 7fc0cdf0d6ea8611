"""Sixteen float64 values that a kernel treats as one, held in the processor's vector registers.

The neighbour loops are too short and too branchy for LLVM to vectorise unaided. The operations
here are plain LLVM, so they compile for any processor, and round just as NumPy's do. Wherever
lanes are expected, a number stands for sixteen of itself. Every comparison with NaN is false, so
NaN can pad a list to a whole number of lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from lcgui.core.kernels.vector.instructions import (
    INT64,
    array_argument,
    call,
    intrinsic,
    repeated,
    require_order,
    sum_by_halves,
    vector_at,
)

LANES = 16
VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


TYPE = _Lanes()


def _widened(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == TYPE:
        return value
    return repeated(builder, context.cast(builder, value, kind, types.float64), LANES)


def emitter(build: Callable[..., Any]) -> Callable[..., Any]:
    """Turn `build(builder, *vectors)` into one of numba's code generators."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return build(builder, *(_widened(context, builder, *pair) for pair in pairs))

    return emit


def _define(operation: Callable[..., Any], build: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda a, b: TYPE if TYPE in (a, b) else None)
    for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(operation, *pair)(emitter(build))


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, at = array_argument(context, builder, signature, values, 0), values[1]
    require_order(context, builder, INT64(0), at, builder.sub(array.nitems, INT64(LANES)))
    return vector_at(builder, array.data, at, LANES)


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """Load the values from flat position `at` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, signature, values), align=1)
        return (builder.uitofp if array.dtype == types.uint8 else builder.fpext)(loaded, VECTOR)

    return TYPE(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Store the lanes from flat position `at` of a contiguous float64 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _widened(context, builder, values[2], lanes)
        builder.store(vector, _address(context, builder, signature, values), align=8)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """Put the number in every lane."""
    return TYPE(number), emitter(lambda _, vector: vector)


@intrinsic
def positions(_: Any) -> Any:
    """Return the lanes' numbers, 0 to 15."""
    return TYPE(), emitter(lambda _: VECTOR([float(lane) for lane in range(LANES)]))


@intrinsic
def term(_: Any, gap: Any, l1: Any) -> Any:
    """Return what a difference adds to a distance: its size under L1, its square under L2."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        value, name = values[0], f"llvm.fabs.v{LANES}f64" if gap == TYPE else "llvm.fabs.f64"
        size = call(builder, name, value.type, value)
        return builder.select(values[1], size, builder.fmul(value, value))

    return gap(gap, types.boolean), emit


def _choose(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Choose `then` in the lanes where a < b, and `otherwise` in the rest."""
    return TYPE(a, b, then, otherwise), emitter(_choose)


@intrinsic
def lower(_: Any, a: Any, b: Any) -> Any:
    """Return each lane's minimum; b where a is NaN."""
    return TYPE(a, b), emitter(lambda builder, a, b: _choose(builder, a, b, a, b))


@intrinsic
def higher(_: Any, a: Any, b: Any) -> Any:
    """Return each lane's maximum; b where a is NaN."""
    return TYPE(a, b), emitter(lambda builder, a, b: _choose(builder, b, a, a, b))


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """Sum the lanes by halves, in the same order on every processor."""
    return types.float64(lanes), emitter(sum_by_halves)


def _marker(comparison: str) -> Callable[..., Any]:
    def build(builder: Any, a: Any, b: Any) -> Any:
        marks = builder.bitcast(builder.fcmp_ordered(comparison, a, b), ir.IntType(LANES))
        return builder.zext(marks, INT64)

    return emitter(build)


@intrinsic
def less(_: Any, a: Any, b: Any) -> Any:
    """Return an integer with a bit set for each lane where a < b."""
    return types.int64(a, b), _marker("<")


@intrinsic
def at_most(_: Any, a: Any, b: Any) -> Any:
    """Return an integer with a bit set for each lane where a <= b."""
    return types.int64(a, b), _marker("<=")


@intrinsic
def first_bit(_: Any, bits: Any) -> Any:
    """Return the position of the lowest bit that is set."""
    defined = cgutils.true_bit
    return types.int64(bits), lambda _, builder, __, values: builder.cttz(values[0], defined)
