"""The few pieces of LLVM that this layer's operations are written with. All are portable."""

from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils

INT32, INT64 = ir.IntType(32), ir.IntType(64)
intrinsic: Any = extending.intrinsic  # its own type counts the typing context as an argument


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def array_argument(context: Any, builder: Any, signature: Any, values: Any, number: int) -> Any:
    """An argument as an array, with its `data`, `shape` and `nitems`."""
    return context.make_array(signature.args[number])(context, builder, values[number])


def vector_at(builder: Any, data: Any, offset: Any, count: int) -> Any:
    """The address of `count` elements from `offset` on, as one vector."""
    kind = ir.VectorType(data.type.pointee, count)
    return builder.bitcast(builder.gep(data, [offset]), kind.as_pointer())


def require_order(context: Any, builder: Any, *numbers: Any) -> None:
    """With NUMBA_BOUNDSCHECK, raise `IndexError` if a number is above the next.

    numba's own checks do not see the loads and stores of this layer.
    """
    if context.enable_boundscheck:
        for low, high in pairwise(numbers):
            with cgutils.if_unlikely(builder, builder.icmp_signed(">", low, high)):
                context.call_conv.return_user_exc(builder, IndexError, ("vector is out of bounds",))


def repeated(builder: Any, value: Any, count: int) -> Any:
    """A vector with the value in each of its elements."""
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT32, count)(None))


def split(builder: Any, vector: Any, run: int) -> list[Any]:
    """Deal a vector's elements into two, `run` at a time."""
    count = vector.type.count
    places = ir.VectorType(INT32, count // 2)
    hands = ([at for at in range(count) if at // run % 2 == hand] for hand in (0, 1))
    return [builder.shuffle_vector(vector, vector, places(hand)) for hand in hands]


def sum_by_halves(builder: Any, vector: Any) -> Any:
    while vector.type.count > 1:
        vector = builder.fadd(*split(builder, vector, vector.type.count // 2))
    return builder.extract_element(vector, INT32(0))


@intrinsic
def reinterpret(_: Any, number: Any, kind: Any) -> Any:
    """A number's bits as another type of the same size, such as `np.int64`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(values[0], context.get_value_type(signature.return_type))

    return kind.instance_type(number, kind), emit
