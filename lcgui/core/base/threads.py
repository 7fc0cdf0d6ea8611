"""The one pool of threads that all parallel work shares."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(CORES - 1, 1), thread_name_prefix="lcgui-block")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run_blocks(work: Callable[[int], object], count: int) -> None:
    """Call `work(0)` to `work(count - 1)`, shared among the cores that are free.

    The caller works too, and never waits for a pool thread that is busy with another job: so
    interactive work does not queue behind batch work, and calls may nest. Choose `count` from the
    data, never from `CORES`, so that sums come out the same on every machine.
    """
    blocks = iter(range(count))

    def drain() -> None:
        try:
            for block in blocks:
                work(block)
        finally:
            for _ in blocks:  # after an error or Ctrl+C, leave the others nothing to start
                pass

    others = [_pool().submit(drain) for _ in range(min(CORES, count) - 1)]
    try:
        drain()
    finally:
        for other in others:
            if not other.cancel():
                other.result()


_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold NumPy's BLAS to one thread, for matrix products that `run_blocks` shares out."""
    with _blas_lock:
        _blas_limits.append(_blas().limit(limits=1))
    try:
        yield
    finally:
        with _blas_lock:  # a stack, so that the last user to leave restores the first setting
            _blas_limits.pop().restore_original_limits()
