"""The decorators that compile a function on its first use, and keep the result on disk."""

import gc
import pickle
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial, update_wrapper
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable, typeof_impl

from lcgui.core.base import clock
from lcgui.core.kernels.cache import KernelCache

FUSED = {"contract"}
"""As `fastmath`: a product and a sum may be rounded once. By default, each rounds as in NumPy."""
ANY_ORDER = {"contract", "reassoc"}
"""As `fastmath`: sums may also be reordered, so that they can be vectorised."""
CONFIG: Any = numba.config
_Decorator = Callable[[Callable[..., Any]], Any]
_RETRIES = 8
"""How often a call is repeated. Each try compiles one more kernel, and no call needs so many."""
_CACHE = KernelCache()
_CACHING = _CACHE.prepare()
_FOLDER_LOCK = threading.Lock()
_DISPATCHERS: set[Any] = set()


def kernel(*, fastmath: bool | set[str] = False) -> _Decorator:
    """Compile a function that Python calls. The caller allocates its scratch arrays."""
    return partial(Kernel, fastmath=fastmath)


def inner(*, fastmath: bool | set[str] = False) -> _Decorator:
    """Compile a function that only kernels call. It is cached as a part of them."""
    return register_jitable(fastmath=fastmath, error_model="numpy")


def inline(function: Callable[..., Any]) -> Any:
    """Copy a function into each kernel that calls it. There it takes that kernel's `fastmath`."""
    return numba.njit(inline="always")(function)


class Kernel:
    """A compiled function that releases the GIL, and still runs when its cache fails."""

    def __init__(self, function: Callable[..., Any], fastmath: bool | set[str]) -> None:
        update_wrapper(self, function)
        jit: Any = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        # If numba could not write in our folder, it would choose one with no hash and no checksum.
        cache = _CACHING and _CACHE.is_writable()
        # numba reads the folder as it decorates, so the user's own functions keep theirs.
        with _FOLDER_LOCK, clock.stopped():
            usual, CONFIG.CACHE_DIR = CONFIG.CACHE_DIR, str(_CACHE.folder)
            try:
                self.dispatcher = jit(function, cache=cache, fastmath=fastmath)
            finally:
                CONFIG.CACHE_DIR = usual
        _DISPATCHERS.add(self.dispatcher)

    def __call__(self, *arguments: Any) -> Any:
        retries = _RETRIES
        while True:
            try:
                return self.dispatcher(*arguments)
            except (OSError, EOFError, pickle.UnpicklingError):
                # The cache is full or damaged. Code that could not be saved stays in memory.
                if not retries:
                    raise
                retries -= 1
                _CACHE.prepare()


# A kernel that calls another calls its dispatcher.
typeof_impl.register(Kernel)(lambda callee, _: numba.typeof(callee.dispatcher))


class _CompilerLockListener(event.Listener, threading.local):
    """Stops the clock while numba holds its lock, which it does to load, compile and save."""

    def __init__(self) -> None:
        self.scopes: list[ExitStack] = []

    def on_start(self, _: Any) -> None:
        self.scopes.append(ExitStack())
        self.scopes[-1].enter_context(clock.stopped())

    def on_end(self, _: Any) -> None:
        if self.scopes:  # another thread may have been compiling when this file was imported
            self.scopes.pop().close()


class _CompileListener(event.Listener):
    """Prepares for a kernel's compile, and then for its saving, which ends with numba's lock."""

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] in _DISPATCHERS and gc.isenabled():
            gc.disable()  # looking for cycles would take a tenth of the time
            _LOCK_LISTENER.scopes[-1].callback(gc.enable)

    def on_end(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] in _DISPATCHERS and _CACHING:
            _LOCK_LISTENER.scopes[-1].enter_context(_CACHE.saving())


_LOCK_LISTENER = _CompilerLockListener()
event.register("numba:compiler_lock", _LOCK_LISTENER)
event.register("numba:compile", _CompileListener())
