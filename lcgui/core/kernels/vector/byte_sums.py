"""Sums of the differences between rows of bytes, and of their squares, in whole numbers.

The loop is spelt out in LLVM, in the forms that it turns into the processor's instructions for
summing byte differences and for multiplying and adding pairs. Left to vectorise a plain loop, it
finds neither, and is eight times slower.
"""

from itertools import product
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
    repeated,
    require_order,
    shape_of,
    split,
    vector_at,
)
from lcgui.core.kernels.vector.products import VECTOR_BYTES

LEAST_FEATURES = 64
MOST_FEATURES = 1 << 15
"""The most features whose squared differences fit in 32 bits."""
SIDE = 4 if VECTOR_BYTES == 64 else 3
"""How many queries, and how many points, a block has. All its sums fit in registers."""


def _block(l1: bool, side: int) -> Any:
    """Make an intrinsic that sums features `start` to `stop` for `side` rows from q and from j.

    Past the end of an array, its last row is repeated.
    """
    width = VECTOR_BYTES if l1 else VECTOR_BYTES // 2
    narrow, wide = ir.VectorType(ir.IntType(8), width), ir.VectorType(INT32, width)
    running = wide if l1 else ir.VectorType(INT32, width // 2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start, stop = values[4:]

        def rows(argument: int) -> list[Any]:
            array = array_argument(context, builder, signature, values, argument)
            count, features = shape_of(builder, array)
            first, last = values[argument + 1], builder.sub(count, INT64(1))
            require_order(context, builder, INT64(0), first, last)
            require_order(context, builder, INT64(width), stop, features)
            wanted = (builder.add(first, INT64(i)) for i in range(side))
            clipped = (call(builder, "llvm.smin.i64", INT64, row, last) for row in wanted)
            return [builder.gep(array.data, [builder.mul(row, features)]) for row in clipped]

        sides = rows(0), rows(2)
        sums = [cgutils.alloca_once_value(builder, running(None)) for _ in range(side**2)]

        def add(at: Any, wanted: Any = None) -> None:
            def read(row: Any) -> Any:
                loaded = builder.load(vector_at(builder, row, at, width), align=1)
                if wanted is not None:
                    loaded = builder.select(wanted, loaded, narrow(None))
                return builder.zext(loaded, wide)

            pairs = product(*([read(row) for row in some] for some in sides))
            for slot, pair in zip(sums, pairs, strict=True):
                gaps = builder.sub(*pair)
                if l1:
                    terms = call(builder, f"llvm.abs.v{width}i32", wide, gaps, cgutils.true_bit)
                else:
                    terms = builder.add(*split(builder, builder.mul(gaps, gaps), 1))
                builder.store(builder.add(builder.load(slot), terms), slot)

        # The last load ends with the row, and leaves out the features that it shares with others.
        last = builder.sub(stop, INT64(width))
        shared = builder.and_(builder.sub(start, stop), INT64(width - 1))
        seen = repeated(builder, builder.trunc(shared, narrow.element), width)
        with loop(builder, start, last, width) as at:
            add(at)
        add(last, builder.icmp_unsigned(">=", narrow(list(range(width))), seen))
        fold = f"llvm.vector.reduce.add.v{running.count}i32"
        totals = context.get_value_type(signature.return_type)(None)
        for at, slot in enumerate(sums):
            total = call(builder, fold, INT32, builder.load(slot))
            totals = builder.insert_value(totals, total, at)
        return totals

    @intrinsic
    def block(_: Any, queries: Any, q: Any, points: Any, j: Any, start: Any, stop: Any) -> Any:
        result, at = types.UniTuple(types.uint32, side**2), types.intp
        return result(queries, at, points, at, at, at), emit

    return block


l1_block, l2_block = _block(True, SIDE), _block(False, SIDE)
l1_pair, l2_pair = _block(True, 1), _block(False, 1)
