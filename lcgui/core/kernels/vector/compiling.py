"""Turning a function into a kernel, which is compiled on first use and then kept on disk."""

import gc
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.compiler_lock import global_compiler_lock

from lcgui.core.base import clock
from lcgui.core.kernels.cache import Cache
from lcgui.core.kernels.vector.linking import Library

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

    def name(self, arguments: Any, context: Any) -> str:
        target = context.codegen().magic_tuple(), bool(_CONFIG.BOUNDSCHECK), int(_CONFIG.OPT)
        return repr([self._function, [str(kind) for kind in arguments], target, _TOOLS])

    def load_overload(self, arguments: Any, context: Any) -> Any:
        """Without `context.refresh`, which takes 0.2 s to import what only a compile needs."""
        content = _CACHE.read(self.name(arguments, context))
        if content is None:
            return None
        objects, description, environment, signature = pickle.loads(content)
        library = Library(context, description.qualname)
        library.load(objects)
        return compiler.compile_result(
            typing_context=context.typing_context,
            target_context=context,
            entry_point=library.entry_point(description, environment),
            library=library,
            fndesc=description,
            environment=environment,
            signature=signature,
            objectmode=False,
            lifted=(),
        )

    def save_overload(self, arguments: Any, result: Any) -> None:
        library, description = result.library, result.fndesc
        if library.inline or library.has_dynamic_globals:  # addresses hold in this process alone
            return
        description.typemap = description.calltypes = None
        entry = list(library.objects), description, result.environment, result.signature
        _CACHE.write(self.name(arguments, result.target_context), serialize.dumps(entry))


def kernel(*, fastmath: bool | set[str] = False, unrolled: bool = False) -> _Decorator:
    """For a function that Python calls, which also hands it any room that it needs to work in.

    Have it `unrolled` where that is measured to help: short loops that cannot be vectorised.
    """
    return _compiler(unrolled, fastmath=fastmath)


def inner(*, inline: bool = False, fastmath: bool | set[str] = False) -> _Decorator:
    """For a function that only kernels call. It compiles faster.

    Unless it is `inline`, each call is a real one, and its code is shared by all its callers.
    """
    return _compiler(False, fastmath=fastmath, no_cpython_wrapper=True, forceinline=inline)


def _compiler(unrolled: bool, **options: Any) -> _Decorator:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    pipeline: Any = partial(_pipeline, unrolled)

    def wrap(function: Callable[..., Any]) -> Any:
        compiled: Any = numba.njit(pipeline_class=pipeline, **options)(function)
        compiled._cache = _Overloads(function)
        compiled.compile = partial(_compile, compiled, compiled.compile)
        return compiled

    return wrap


def _pipeline(unrolled: bool, *arguments: Any) -> Any:
    from lcgui.core.kernels.vector.pipeline import Pipeline  # a later start needs none of it

    return Pipeline(*arguments, unrolled=unrolled)


@contextmanager
def _uncollected() -> Iterator[None]:
    """A compile makes so many objects that looking for cycles would take a tenth of its time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _compile(compiled: Any, plainly: Callable[[Any], Any], arguments: Any) -> Any:
    """Off the user's clock. If another process is compiling the same, its result is awaited."""
    with clock.stopped(), global_compiler_lock, _uncollected():
        if tuple(arguments) in compiled.overloads or compiled.targetoptions.get("forceinline"):
            return plainly(arguments)
        with _CACHE.claim(compiled._cache.name(arguments, compiled.targetctx)):
            return plainly(arguments)


# CPython keeps frames in chunks of 16 KB, and maps a fresh one for every call over a chunk's edge:
# 50,000 times in a compile, and a tenth of its time. So large a frame gets a roomy chunk.
_compile.__code__ = _compile.__code__.replace(co_stacksize=1 << 14)
