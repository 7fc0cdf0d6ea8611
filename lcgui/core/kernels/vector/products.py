"""Two small matrix products that keep a tile of results in vector registers.

BLAS copies its operands before it multiplies, which doubles the cost of a thin product that is
bound by memory, and numba does not hold a tile in registers by itself. So these loops are written
in LLVM's portable vector instructions. Every array is C-contiguous, and all are of one float type.

Each product also fetches memory that will be needed next, from the address `ahead`, moving on by
`pace` bytes a turn, and returns the address that it reached.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from lcgui.core.kernels.vector.compiling import CONFIG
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
    sum_by_halves,
    vector_at,
)


def _processor_features() -> str:
    """Return the features that numba compiles for, such as "+avx,+fma"."""
    if CONFIG.CPU_FEATURES is not None:
        return CONFIG.CPU_FEATURES
    try:
        return binding.get_host_cpu_features().flatten() if CONFIG.ENABLE_AVX else ""
    except RuntimeError:  # LLVM cannot tell on some systems
        return ""


_FEATURES = _processor_features()
VECTOR_BYTES = 64 if "+avx512f" in _FEATURES else 32 if "+avx" in _FEATURES else 16
TILE_ROWS = 3 if VECTOR_BYTES == 32 else 5
TILE_COLUMNS = 4


def _prefetch(builder: ir.IRBuilder, address: ir.Value) -> None:
    place = builder.inttoptr(address, ir.IntType(8).as_pointer())
    read, second_level, data = INT32(0), INT32(2), INT32(1)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), place, read, second_level, data)


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start fetching the memory at an address, which need not be valid."""
    return types.none(types.intp), lambda _, builder, __, args: _prefetch(builder, args[0])


class _ProductBuilder:
    """Writes the instructions of one product. The matrices are numbered as its arguments."""

    def __init__(self, context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
        self.context, self.builder = context, builder
        dtype = signature.args[0].dtype
        self.lanes = VECTOR_BYTES * 8 // dtype.bitwidth
        self.vector = ir.VectorType(context.get_value_type(dtype), self.lanes)
        self.matrices = [array_argument(context, builder, signature, args, i) for i in range(3)]
        self.shapes = [shape_of(builder, matrix) for matrix in self.matrices]
        self.ahead, self.pace = self.variable(args[3]), args[4]

    def variable(self, value: ir.Value) -> ir.Value:
        return cgutils.alloca_once_value(self.builder, value)

    def plus(self, index: ir.Value, offset: int) -> ir.Value:
        return self.builder.add(index, index.type(offset))

    def offset(self, matrix: int, row: ir.Value, column: ir.Value) -> tuple[ir.Value, ir.Value]:
        start = self.builder.mul(row, self.shapes[matrix][1])
        return self.matrices[matrix].data, self.builder.add(start, column)

    def at(self, matrix: int, row: ir.Value, column: ir.Value) -> ir.Value:
        data, offset = self.offset(matrix, row, column)
        return self.builder.gep(data, [offset])

    def load(self, matrix: int, row: ir.Value, column: ir.Value) -> ir.Value:
        place = vector_at(self.builder, *self.offset(matrix, row, column), self.lanes)
        return self.builder.load(place, align=4)

    def store(self, value: ir.Value, matrix: int, row: ir.Value, column: ir.Value) -> None:
        place = vector_at(self.builder, *self.offset(matrix, row, column), self.lanes)
        self.builder.store(value, place, align=4)

    def require(self, length: ir.Value, step: int, *limits: ir.Value) -> None:
        """Check that a loop over `length` in whole steps passes neither it nor any of `limits`."""
        end = self.plus(length, step - 1)
        end = self.builder.sub(end, self.builder.srem(end, end.type(step)))
        for limit in (length, *limits):
            require_order(self.context, self.builder, end, limit)

    def add_product(self, total: ir.Value, left: ir.Value, right: ir.Value) -> None:
        product = self.builder.fmul(left, right, flags=["contract"])
        value = self.builder.fadd(self.builder.load(total), product, flags=["contract"])
        self.builder.store(value, total)

    def loop(self, stop: ir.Value, step: int) -> AbstractContextManager[ir.Value]:
        return loop(self.builder, INT64(0), stop, step)

    def fetch_ahead(self) -> None:
        ahead = self.builder.load(self.ahead)
        _prefetch(self.builder, ahead)
        _prefetch(
            self.builder, self.builder.add(ahead, self.builder.ashr(self.pace, ahead.type(1)))
        )
        self.builder.store(self.builder.add(ahead, self.pace), self.ahead)


def _dots(code: _ProductBuilder, rows: list[ir.Value], columns: int) -> None:
    builder = code.builder
    code.require(code.shapes[1][0], columns, code.shapes[2][1])
    code.require(code.shapes[1][1], code.lanes, code.shapes[0][1])
    with code.loop(code.shapes[1][0], columns) as first:
        others = [code.plus(first, k) for k in range(columns)]
        totals = [[code.variable(code.vector(None)) for _ in others] for _ in rows]
        with code.loop(code.shapes[1][1], code.lanes) as j:
            code.fetch_ahead()
            rights = [code.load(1, other, j) for other in others]
            for row, line in zip(rows, totals, strict=True):
                left = code.load(0, row, j)
                for total, right in zip(line, rights, strict=True):
                    code.add_product(total, left, right)
        for row, line in zip(rows, totals, strict=True):
            for other, total in zip(others, line, strict=True):
                out, dot = code.at(2, row, other), sum_by_halves(builder, builder.load(total))
                builder.store(builder.fadd(builder.load(out), dot), out)


def _blend(code: _ProductBuilder, rows: list[ir.Value], columns: int) -> None:
    code.require(code.shapes[1][0], 1, code.shapes[0][1])
    code.require(code.shapes[1][1], columns * code.lanes, code.shapes[2][1])
    with code.loop(code.shapes[1][1], columns * code.lanes) as first:
        starts = [code.plus(first, j * code.lanes) for j in range(columns)]
        totals = [[code.variable(code.load(2, row, j)) for j in starts] for row in rows]
        with code.loop(code.shapes[1][0], 1) as k:
            code.fetch_ahead()
            rights = [code.load(1, k, j) for j in starts]
            for row, line in zip(rows, totals, strict=True):
                left = repeated(code.builder, code.builder.load(code.at(0, row, k)), code.lanes)
                for total, right in zip(line, rights, strict=True):
                    code.add_product(total, left, right)
        for row, line in zip(rows, totals, strict=True):
            for j, total in zip(starts, line, strict=True):
                code.store(code.builder.load(total), 2, row, j)


def _product(
    write_tile: Callable[[_ProductBuilder, list[ir.Value], int], None], columns: int
) -> Any:
    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        code = _ProductBuilder(context, builder, signature, args)
        height = code.shapes[0][0]
        code.require(height, 1, code.shapes[2][0])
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
"""Computes `out += A @ B.T`. B has a multiple of `TILE_COLUMNS` rows, of whole vectors."""
blend = _product(_blend, TILE_COLUMNS)
"""Computes `out += A @ B`. B's rows are a multiple of `TILE_COLUMNS` vectors long."""
row_dots = _product(_dots, 1)
"""Computes `out += A @ B.T` for a B of one row."""
row_blend = _product(_blend, 1)
"""Computes `out += A @ B` for a B whose rows are any whole number of vectors."""
