"""Two small matrix products that keep a tile of results in vector registers.

BLAS copies its operands before it multiplies, which doubles the cost of a thin product that is
bound by memory, and numba does not hold a tile in registers by itself. So these loops are written
in LLVM's portable vector instructions. Every array is C-contiguous, and all are of one float type.

Each product also fetches memory that will be needed next, from the address `ahead`, moving on by
`pace` bytes a turn, and returns the address that it reached.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]
VECTOR_BYTES = 64 if "+avx512f" in _FEATURES else 32 if "+avx" in _FEATURES else 16
TILE_ROWS = 3 if VECTOR_BYTES == 32 else 5
TILE_COLUMNS = 4
_INT32 = ir.IntType(32)


def _prefetch(builder: ir.IRBuilder, address: ir.Value) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    read, second_level, data = _INT32(0), _INT32(2), _INT32(1)
    builder.call(function, [builder.inttoptr(address, cgutils.voidptr_t), read, second_level, data])


@intrinsic
def _prefetch_call(_: Any, address: Any) -> Any:
    return types.none(types.intp), lambda _, builder, __, args: _prefetch(builder, args[0])


prefetch: Any = _prefetch_call
"""Start fetching the memory at an address, which need not be valid."""


class _Writer:
    """Writes the instructions of one product. The matrices are numbered as its arguments."""

    def __init__(self, context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        self.builder = builder
        dtype = signature.args[0].dtype
        self.lanes = VECTOR_BYTES * 8 // dtype.bitwidth
        self.vector = ir.VectorType(context.get_value_type(dtype), self.lanes)
        self.matrices = [
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:3], args[:3], strict=True)
        ]
        self.shapes = [cgutils.unpack_tuple(builder, matrix.shape) for matrix in self.matrices]
        self.ahead, self.pace = self.variable(args[3]), args[4]

    def variable(self, value: ir.Value) -> ir.Value:
        return cgutils.alloca_once_value(self.builder, value)

    def plus(self, index: ir.Value, offset: int) -> ir.Value:
        return self.builder.add(index, index.type(offset))

    def at(self, matrix: int, row: ir.Value, column: ir.Value) -> ir.Value:
        offset = self.builder.add(self.builder.mul(row, self.shapes[matrix][1]), column)
        return self.builder.gep(self.matrices[matrix].data, [offset])

    def load(self, place: ir.Value) -> ir.Value:
        return self.builder.load(self.builder.bitcast(place, self.vector.as_pointer()), align=4)

    def store(self, value: ir.Value, place: ir.Value) -> None:
        self.builder.store(value, self.builder.bitcast(place, self.vector.as_pointer()), align=4)

    def add_product(self, total: ir.Value, left: ir.Value, right: ir.Value) -> None:
        product = self.builder.fmul(left, right, flags=["contract"])
        value = self.builder.fadd(self.builder.load(total), product, flags=["contract"])
        self.builder.store(value, total)

    def pick(self, vector: ir.Value, lanes: Any) -> ir.Value:
        return self.builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(lanes))(lanes))

    def spread(self, value: ir.Value) -> ir.Value:
        vector = self.builder.insert_element(self.vector(None), value, _INT32(0))
        return self.pick(vector, [0] * self.lanes)

    def sum(self, vector: ir.Value) -> ir.Value:
        while (count := vector.type.count) > 1:
            lanes = list(range(count))
            halves = self.pick(vector, lanes[: count // 2]), self.pick(vector, lanes[count // 2 :])
            vector = self.builder.fadd(*halves)
        return self.builder.extract_element(vector, _INT32(0))

    @contextmanager
    def loop(self, stop: ir.Value, step: int) -> Iterator[ir.Value]:
        with cgutils.for_range_slice(self.builder, stop.type(0), stop, stop.type(step)) as turn:
            yield turn[0]

    def fetch_ahead(self) -> None:
        ahead = self.builder.load(self.ahead)
        _prefetch(self.builder, ahead)
        _prefetch(
            self.builder, self.builder.add(ahead, self.builder.ashr(self.pace, ahead.type(1)))
        )
        self.builder.store(self.builder.add(ahead, self.pace), self.ahead)


def _dots(code: _Writer, rows: list[ir.Value], columns: int) -> None:
    builder = code.builder
    with code.loop(code.shapes[1][0], columns) as first:
        others = [code.plus(first, k) for k in range(columns)]
        totals = [[code.variable(code.vector(None)) for _ in others] for _ in rows]
        with code.loop(code.shapes[1][1], code.lanes) as j:
            code.fetch_ahead()
            rights = [code.load(code.at(1, other, j)) for other in others]
            for row, line in zip(rows, totals, strict=True):
                left = code.load(code.at(0, row, j))
                for total, right in zip(line, rights, strict=True):
                    code.add_product(total, left, right)
        for row, line in zip(rows, totals, strict=True):
            for other, total in zip(others, line, strict=True):
                out = code.at(2, row, other)
                builder.store(builder.fadd(builder.load(out), code.sum(builder.load(total))), out)


def _blend(code: _Writer, rows: list[ir.Value], columns: int) -> None:
    with code.loop(code.shapes[1][1], columns * code.lanes) as first:
        starts = [code.plus(first, j * code.lanes) for j in range(columns)]
        totals = [[code.variable(code.load(code.at(2, row, j))) for j in starts] for row in rows]
        with code.loop(code.shapes[1][0], 1) as k:
            code.fetch_ahead()
            rights = [code.load(code.at(1, k, j)) for j in starts]
            for row, line in zip(rows, totals, strict=True):
                left = code.spread(code.builder.load(code.at(0, row, k)))
                for total, right in zip(line, rights, strict=True):
                    code.add_product(total, left, right)
        for row, line in zip(rows, totals, strict=True):
            for j, total in zip(starts, line, strict=True):
                code.store(code.builder.load(total), code.at(2, row, j))


def _product(write_tile: Callable[[_Writer, list[ir.Value], int], None], columns: int) -> Any:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        code = _Writer(context, builder, signature, args)
        height = code.shapes[0][0]
        with code.loop(height, TILE_ROWS) as first:
            left = builder.sub(height, first)
            for count in range(1, TILE_ROWS + 1):
                test = ">=" if count == TILE_ROWS else "=="
                with builder.if_then(builder.icmp_signed(test, left, left.type(count))):
                    write_tile(code, [code.plus(first, i) for i in range(count)], columns)
        return builder.load(code.ahead)

    @intrinsic
    def product(_: Any, A: Any, B: Any, out: Any, ahead: Any, pace: Any) -> Any:
        if all((M.ndim, M.layout, M.dtype) == (2, "C", A.dtype) for M in (A, B, out)):
            return types.intp(A, B, out, types.intp, types.intp), generate
        return None

    return product


dots = _product(_dots, TILE_COLUMNS)
"""`out += A @ B.T`. B has a multiple of `TILE_COLUMNS` rows, of whole vectors."""
blend = _product(_blend, TILE_COLUMNS)
"""`out += A @ B`. B's rows are a multiple of `TILE_COLUMNS` vectors long."""
row_dots = _product(_dots, 1)
"""As `dots`, for a B of one row."""
row_blend = _product(_blend, 1)
"""As `blend`, for a B whose rows are any whole number of vectors."""
