"""Exact distances between rows of bytes, in whole numbers.

The loop is spelt out in LLVM, in the forms that it turns into the processor's instructions for
summing byte differences and for multiplying and adding pairs. Left to vectorise a plain loop, it
finds neither, and is eight times slower.
"""

from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from lcgui.core.kernels.lanes import call, intrinsic, outer, split

LEAST_FEATURES = 64
_SIDE = 4
"""So many queries meet so many points at once, so that each load serves four pairs."""
_STRETCH = 1 << 15
"""The most features whose squared differences fit in 32 bits."""


def _block(l1: bool) -> Any:
    """Sums over features `start` to `stop` for 4 x 4 pairs from (q, j). The last row repeats."""
    width = LEAST_FEATURES if l1 else LEAST_FEATURES // 2
    word, index = ir.IntType(32), ir.IntType(64)
    narrow, wide = ir.VectorType(ir.IntType(8), width), ir.VectorType(word, width)
    running = wide if l1 else ir.VectorType(word, width // 2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def rows(argument: int) -> list[Any]:
            array = context.make_array(signature.args[argument])(context, builder, values[argument])
            count, features = cgutils.unpack_tuple(builder, array.shape)
            last = builder.sub(count, index(1))
            wanted = (builder.add(values[argument + 1], index(i)) for i in range(_SIDE))
            clipped = (call(builder, "llvm.smin.i64", index, row, last) for row in wanted)
            return [builder.gep(array.data, [builder.mul(row, features)]) for row in clipped]

        sides, (start, stop) = (rows(0), rows(2)), values[4:]
        sums = [cgutils.alloca_once_value(builder, running(None)) for _ in range(_SIDE**2)]

        def add(at: Any, wanted: Any = None) -> None:
            def read(row: Any) -> Any:
                address = builder.bitcast(builder.gep(row, [at]), narrow.as_pointer())
                loaded = builder.load(address, align=1)
                if wanted is not None:
                    loaded = builder.select(wanted, loaded, narrow(None))
                return builder.zext(loaded, wide)

            pairs = product(*([read(row) for row in side] for side in sides))
            for slot, pair in zip(sums, pairs, strict=True):
                gaps = builder.sub(*pair)
                if l1:
                    terms = call(builder, f"llvm.abs.v{width}i32", wide, gaps, cgutils.true_bit)
                else:
                    terms = builder.add(*split(builder, builder.mul(gaps, gaps), 1))
                builder.store(builder.add(builder.load(slot), terms), slot)

        # The last load ends with the row, and leaves out the features that it shares with others.
        last = builder.sub(stop, index(width))
        seen = builder.trunc(
            builder.and_(builder.sub(start, stop), index(width - 1)), narrow.element
        )
        seen = builder.insert_element(narrow(None), seen, index(0))
        seen = builder.shuffle_vector(seen, seen, wide(None))
        with cgutils.for_range_slice(builder, start, last, index(width)) as (at, _):
            add(at)
        add(last, builder.icmp_unsigned(">=", narrow(list(range(width))), seen))
        fold = f"llvm.vector.reduce.add.v{running.count}i32"
        return cgutils.pack_array(
            builder, [call(builder, fold, word, builder.load(slot)) for slot in sums]
        )

    @intrinsic
    def block(_: Any, queries: Any, q: Any, points: Any, j: Any, start: Any, stop: Any) -> Any:
        result, at = types.UniTuple(types.uint32, _SIDE**2), types.intp
        return result(queries, at, points, at, at, at), emit

    return block


_l1_block, _l2_block = _block(True), _block(False)


@outer
def measure(queries: np.ndarray, points: np.ndarray, l1: bool, out: np.ndarray) -> None:
    """Every pair's sum, for at least `LEAST_FEATURES`. `out` starts at zero."""
    features = queries.shape[1]
    for start in range(0, features, _STRETCH):
        stop = min(start + _STRETCH, features)
        for j in range(0, len(points), _SIDE):
            for q in range(0, len(queries), _SIDE):
                if l1:
                    sums = _l1_block(queries, q, points, j, start, stop)
                else:
                    sums = _l2_block(queries, q, points, j, start, stop)
                for cell in range(_SIDE**2):
                    row, column = q + cell // _SIDE, j + cell % _SIDE
                    if (row < len(queries)) & (column < len(points)):
                        out[np.uint64(row), np.uint64(column)] += sums[cell]
