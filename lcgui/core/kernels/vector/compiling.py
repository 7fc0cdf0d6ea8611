"""Turning a function into a kernel, which is compiled on first use and then kept on disk."""

import pickle
import sys
from collections.abc import Callable
from typing import Any, Literal

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize

from lcgui.core.kernels.cache import Cache

FUSED = {"contract"}
"""As `fastmath`: a product and a sum may be rounded once. By default, each rounds as in NumPy."""
ANY_ORDER = {"contract", "reassoc"}
"""As `fastmath`: sums may also be reordered, so that they can be vectorised."""
_Decorator = Callable[[Callable[..., Any]], Any]
_CONFIG: Any = numba.config
_CACHE = Cache()
_TOOLS = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__


class _Overloads(caching.NullCache):
    """One kernel's compiled forms, in our cache.

    numba's own goes by the source's path, overlooks the files that a kernel calls into and the
    setting of bounds checks, and stops the program at a damaged file or a full disk.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function.__module__, function.__qualname__

    def _name(self, arguments: Any, context: Any) -> str:
        target = context.codegen().magic_tuple(), bool(_CONFIG.BOUNDSCHECK), int(_CONFIG.OPT)
        return repr([self._function, [str(kind) for kind in arguments], target, _TOOLS])

    def load_overload(self, arguments: Any, context: Any) -> Any:
        context.refresh()
        content = _CACHE.read(self._name(arguments, context))
        if content is None:
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, arguments: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            name = self._name(arguments, result.target_context)
            _CACHE.write(name, serialize.dumps(result._reduce()))


def kernel(*, allocates: bool = False, fastmath: bool | set[str] = False) -> _Decorator:
    """For a function that Python calls.

    Unless it `allocates` arrays it counts no references, which would cost more than short loops.
    """
    return _compiler(_nrt=allocates, fastmath=fastmath)


def inner(
    *, inline: bool | Literal["early"] = False, fastmath: bool | set[str] = False
) -> _Decorator:
    """For a function that only kernels call, and that allocates nothing. It compiles faster.

    "early" inlines it before LLVM has shaped its loops, so that they are fitted to the caller's.
    """
    how = {"inline": "always"} if inline == "early" else {"forceinline": inline}
    return _compiler(_nrt=False, fastmath=fastmath, no_cpython_wrapper=True, **how)


def _compiler(**options: Any) -> _Decorator:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

    def wrap(function: Callable[..., Any]) -> Any:
        compiled: Any = numba.njit(**options)(function)
        compiled._cache = _Overloads(function)
        return compiled

    return wrap
