"""Reading the pickles of CIFAR's Python version without running anything that they name."""

import io
import pickle
import pickletools
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError


class _PickledArray:
    """A safe replacement for NumPy's array and dtype, whose own unpickling trusts the file."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def array(self) -> np.ndarray:
        if hasattr(self, "state"):
            _, shape, dtype, fortran, content = self.state
        else:  # protocol 5
            content, dtype, shape, order = self.arguments
            fortran = order == "F"
        if text(dtype.arguments[0]) != "u1":
            raise pickle.UnpicklingError("its pixels are not bytes")
        return np.frombuffer(content, np.uint8).reshape(shape, order="F" if fortran else "C")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("_codecs", "encode"):  # how Python 3 writes bytes in old protocols
            return lambda characters, _codec: characters.encode("latin-1")
        numpy = module.partition(".")[0] == "numpy"
        if numpy and name in ("_reconstruct", "_frombuffer", "ndarray", "dtype"):
            # A new function each time, since a pickle can change the object that it is given.
            return lambda *arguments: _PickledArray(*arguments)
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, which a batch does not need")


def text(value: bytes | str) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _check_sizes(content: bytes) -> None:
    """Refuse a length or an index that is larger than the file.

    The unpickler would allocate that much memory.
    """
    for opcode, argument, _ in pickletools.genops(content):
        sized = opcode.name in ("PUT", "LONG_BINPUT", "FRAME")
        if sized and argument > len(content):  # type: ignore[operator]
            raise pickle.UnpicklingError("it is damaged")


def load(name: str, content: bytes) -> dict[str, Any]:
    """Unpickle the dictionary in a batch or in the list of classes."""
    try:
        _check_sizes(content)
        stored = _Unpickler(io.BytesIO(content), encoding="bytes").load()
        return {
            text(key): value.array() if isinstance(value, _PickledArray) else value
            for key, value in stored.items()
        }
    except Exception as error:  # a damaged pickle can raise nearly anything
        explained = isinstance(error, pickle.UnpicklingError)
        reason = error if explained else "it is damaged or cut short"
        raise LcguiError(f"Cannot read {name} as a part of CIFAR: {reason}.") from error
