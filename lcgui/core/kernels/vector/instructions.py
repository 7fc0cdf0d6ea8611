"""The few pieces of LLVM that this layer's operations are written with. All are portable."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from lcgui.core.kernels.vector.compiling import CONFIG

INT32, INT64 = ir.IntType(32), ir.IntType(64)
intrinsic: Any = extending.intrinsic  # its own type counts the typing context as an argument


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(builder.module.declare_intrinsic(name, fnty=kind), values)


@contextmanager
def loop(builder: Any, start: Any, stop: Any, step: int = 1) -> Iterator[Any]:
    """Repeat the instructions of the block for each index in `range(start, stop, step)`."""
    before = builder.block
    test, body, after = (builder.append_basic_block(name) for name in ("test", "body", "after"))
    builder.branch(test)
    builder.position_at_end(test)
    index = builder.phi(INT64)
    index.add_incoming(start, before)
    builder.cbranch(builder.icmp_signed("<", index, stop), body, after)
    builder.position_at_end(body)
    yield index
    index.add_incoming(builder.add(index, INT64(step), flags=["nsw"]), builder.block)
    _forbid_unrolling(builder.module, builder.branch(test))
    builder.position_at_end(after)


def _forbid_unrolling(module: Any, jump_back: Any) -> None:
    """Give a loop LLVM's hint, in a node of its own that must start with itself."""
    node = module.add_metadata([f"loop {len(module.metadata)}"])
    node.operands = node, module.add_metadata(["llvm.loop.unroll.runtime.disable"])
    jump_back.set_metadata("llvm.loop", node)


@intrinsic
def no_unrolling(_: Any) -> Any:
    """Ask LLVM not to unroll the loops above this call. It still vectorises them.

    Unrolled loops are slow on short rows. They are slow to compile too, again in every caller.
    """

    def emit(_: Any, builder: Any, *__: Any) -> None:
        earlier = set()
        for block in builder.function.blocks:
            earlier.add(block)
            last = block.terminator
            if last is not None and last.opname == "br" and last.operands[0] in earlier:
                _forbid_unrolling(builder.module, last)

    return types.void(), emit


def array_argument(context: Any, builder: Any, signature: Any, values: Any, number: int) -> Any:
    """Return an argument as an array, with its `data`, `shape` and `nitems`."""
    return cgutils.create_struct_proxy(signature.args[number])(context, builder, values[number])


def shape_of(builder: Any, array: Any) -> list[Any]:
    return [builder.extract_value(array.shape, axis) for axis in range(array.shape.type.count)]


def vector_at(builder: Any, data: Any, offset: Any, count: int) -> Any:
    """Return the address of `count` elements from `offset` on, as one vector."""
    kind = ir.VectorType(data.type.pointee, count)
    return builder.bitcast(builder.gep(data, [offset]), kind.as_pointer())


def require_order(context: Any, builder: Any, *numbers: Any) -> None:
    """Raise `IndexError` if a number is above the next, but only with NUMBA_BOUNDSCHECK.

    numba's own checks do not see the loads and stores of this layer.
    """
    if CONFIG.BOUNDSCHECK:
        for low, high in pairwise(numbers):
            with builder.if_then(builder.icmp_signed(">", low, high), likely=False):
                context.call_conv.return_user_exc(builder, IndexError, ("vector is out of bounds",))


def repeated(builder: Any, value: Any, count: int) -> Any:
    """Return a vector with the value in each of its elements."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, count)(None))


def split(builder: Any, vector: Any, run: int) -> list[Any]:
    """Split a vector into two, which take `run` elements each in turn."""
    count = vector.type.count
    places = ir.VectorType(INT32, count // 2)
    halves = ([at for at in range(count) if at // run % 2 == half] for half in (0, 1))
    return [builder.shuffle_vector(vector, vector, places(half)) for half in halves]


def sum_by_halves(builder: Any, vector: Any) -> Any:
    while vector.type.count > 1:
        vector = builder.fadd(*split(builder, vector, vector.type.count // 2))
    return builder.extract_element(vector, INT32(0))


@intrinsic
def reinterpret(_: Any, number: Any, kind: Any) -> Any:
    """Read a number's bits as another type of the same size, such as `np.int64`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return kind.instance_type(number, kind), emit


@intrinsic
def borrow(_: Any, arguments: Any) -> Any:
    """Return an array, or a tuple with arrays, whose references numba does not count.

    Counting costs two atomic operations for each row or slice, which is more than a short loop.
    Use it only on a function's arguments, which the caller keeps alive, and never return them.
    """

    def without_owner(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            array = cgutils.create_struct_proxy(kind)(context, builder, value)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        for at, field in enumerate(getattr(kind, "types", ())):
            part = without_owner(context, builder, field, builder.extract_value(value, at))
            value = builder.insert_value(value, part, at)
        return value

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return without_owner(context, builder, arguments, values[0])

    return arguments(arguments), emit
