"""How arguments reach a kernel. A named tuple goes by its address.

numba would pass each field of each of its arrays, which makes a hundred arguments of one call.
"""

from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core import cgutils, datamodel, pythonapi


def _lying_at(builder: Any, address: Any) -> Any:
    """A tuple never changes, so it can be passed on from where it lies."""
    value = builder.load(address)
    value.address = address
    return value


def packer(context: Any, kinds: Any) -> Any:
    """What turns a function's arguments into LLVM's, and back."""

    def address(builder: Any, value: Any) -> Any:
        return getattr(value, "address", None) or cgutils.alloca_once_value(builder, value)

    def model(kind: Any) -> Any:
        if not isinstance(kind, types.BaseNamedTuple):
            return context.data_model_manager[kind]
        pointer = context.get_value_type(kind).as_pointer
        return SimpleNamespace(
            get_argument_type=pointer, as_argument=address, from_argument=_lying_at
        )

    return datamodel.ArgPacker(SimpleNamespace(lookup=model), kinds)


class Unboxing(pythonapi.PythonAPI):
    """Reads Python's arrays and named tuples straight into place.

    The dispatcher has matched their types already, so only a number can fail, by being too large.
    """

    def to_native_value(self, kind: Any, thing: Any) -> Any:
        if not isinstance(kind, types.Array | types.BaseNamedTuple):
            return super().to_native_value(kind, thing)
        with self.builder.goto_entry_block():
            place = self.builder.alloca(self.context.get_value_type(kind))
        failed = self._read(kind, thing, place)
        return pythonapi.NativeValue(_lying_at(self.builder, place), is_error=failed)

    def _read(self, kind: Any, thing: Any, place: Any) -> Any:
        builder, failed = self.builder, cgutils.false_bit
        if isinstance(kind, types.Array):
            self.numba_array_adaptor(thing, builder.bitcast(place, self.voidptr))
        elif isinstance(kind, types.BaseNamedTuple):
            for at, field in enumerate(kind.types):  # type: ignore[attr-defined]
                part = self.tuple_getitem(thing, at), cgutils.gep_inbounds(builder, place, 0, at)
                failed = builder.or_(failed, self._read(field, *part))
        else:
            native = super().to_native_value(kind, thing)
            builder.store(native.value, place)
            failed = native.is_error
        return failed
