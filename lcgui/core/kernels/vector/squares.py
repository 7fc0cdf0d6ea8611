"""Lanes as a square of 4 x 4 tiles, row by row.

What depends on one axis alone is worked out for the square's *sides*, which also fill a set of
lanes: the first x of each column of tiles, the first y of each row, and then the last of each.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from lcgui.core.kernels.vector.instructions import (
    INT32,
    INT64,
    array_argument,
    call,
    intrinsic,
    loop,
    require_order,
    shape_of,
    vector_at,
)
from lcgui.core.kernels.vector.lanes import LANES, TYPE, VECTOR, emitter

SIDE = 4


def _pick(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(INT32, len(places))(places))


@intrinsic
def sides(_: Any, xs: Any, ys: Any, left: Any, top: Any, step: Any) -> Any:
    """Return the sides of tiles of `step` pixels, from the pixel centres `xs` and `ys`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, step = VECTOR(None), values[4]
        for axis in (0, 1):
            centres = array_argument(context, builder, signature, values, axis)
            end = builder.sub(centres.nitems, INT64(1))
            require_order(context, builder, INT64(0), values[2 + axis], end)
            for lane in range(2 * SIDE):
                last, tile = divmod(lane, SIDE)
                at = builder.add(values[2 + axis], builder.mul(step, INT64(tile + last)))
                at = call(builder, "llvm.smin.i64", INT64, builder.sub(at, INT64(last)), end)
                centre = builder.load(builder.gep(centres.data, [at]))
                vector = builder.insert_element(vector, centre, INT32(lane + (axis + last) * SIDE))
        return vector

    return TYPE(xs, ys, types.intp, types.intp, types.intp), emit


@intrinsic
def point(_: Any, points: Any, row: Any) -> Any:
    """Load a row of (points, 2) as sides: its x for those across, and its y for those down."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, at = array_argument(context, builder, signature, values, 0), values[1]
        at = builder.add(at, at)
        require_order(context, builder, INT64(0), at, builder.sub(array.nitems, INT64(2)))
        pair = builder.load(vector_at(builder, array.data, at, 2), align=8)
        return _pick(builder, pair, [lane // SIDE % 2 for lane in range(LANES)])

    return TYPE(points, types.intp), emit


@intrinsic
def opposite(_: Any, sides: Any) -> Any:
    """Return each side's value at the other end of its tile."""
    places = [(lane + LANES // 2) % LANES for lane in range(LANES)]
    return TYPE(sides), emitter(lambda builder, vector: _pick(builder, vector, places))


@intrinsic
def crossed(_: Any, sides: Any) -> Any:
    """Add the value at each tile's first side across to that at its first side down."""

    def build(builder: Any, vector: Any) -> Any:
        across = _pick(builder, vector, [lane % SIDE for lane in range(LANES)])
        down = _pick(builder, vector, [SIDE + lane // SIDE for lane in range(LANES)])
        return builder.fadd(across, down)

    return TYPE(sides), emitter(build)


@intrinsic
def fill(_: Any, picture: Any, left: Any, top: Any, size: Any, lanes: Any) -> Any:
    """Repeat 4 x 4 whole numbers over `size` pixels each way, as far as the picture reaches."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, (left, top, size) = (
            array_argument(context, builder, signature, values, 0),
            values[1:4],
        )
        height, width = shape_of(builder, array)
        require_order(context, builder, INT64(0), call(builder, "llvm.smin.i64", INT64, left, top))
        bottom = call(builder, "llvm.smin.i64", INT64, builder.add(top, size), height)
        right = call(builder, "llvm.smin.i64", INT64, builder.add(left, size), width)
        whole = builder.and_(right, INT64(-SIDE))
        numbers = builder.fptosi(values[4], ir.VectorType(INT32, LANES))
        numbers = builder.trunc(numbers, ir.VectorType(array.data.type.pointee, LANES))
        square = cgutils.alloca_once_value(builder, numbers)
        square = builder.bitcast(square, array.data.type)
        with loop(builder, top, bottom) as row:
            line = builder.gep(array.data, [builder.mul(row, width)])
            first = builder.mul(builder.and_(row, INT64(SIDE - 1)), INT64(SIDE))
            run = builder.load(vector_at(builder, square, first, SIDE), align=1)
            with loop(builder, left, whole, SIDE) as column:
                builder.store(run, vector_at(builder, line, column, SIDE), align=1)
            with loop(builder, whole, right) as column:
                lane = builder.sub(column, whole)
                builder.store(builder.extract_element(run, lane), builder.gep(line, [column]))

    return types.void(picture, types.intp, types.intp, types.intp, TYPE), emit
