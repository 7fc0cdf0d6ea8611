"""Tells numba where the bundle's compiled kernels are, wherever the bundle itself is.

numba would tie them to the bundle's path and to the program that ran. But a USB stick's path
changes, and Windows has two programs. The cache folder's name already holds a hash of the source.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from numba.core.caching import UserProvidedCacheLocator


class KernelLocator(UserProvidedCacheLocator):
    @classmethod
    def from_function(cls, py_func: Callable[..., object], py_file: str) -> Self:
        return cls(py_func, py_file)  # numba would look for the file, whose path is relative here

    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        return Path(py_file).parent.name

    def get_source_stamp(self) -> int:
        return 0
