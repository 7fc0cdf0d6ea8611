"""The hot loops, compiled by numba.

Importing numba takes half a second, so import these modules inside the function that needs them.
Kernels release the GIL and are shared among cores by `threads.run_blocks`: numba's own
`parallel=True` aborts the process when two threads call in at once.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba

from lcgui.core.kernel_cache import SOURCES, edition

_CONFIG: Any = numba.config
_FOLDER = f"{edition()}-{numba.__version__}"


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function on first use, and keep the result on disk where there is room for it."""

    def wrap(function: Callable[..., Any]) -> Any:
        settings = {"nogil": True, "error_model": "numpy", **options}
        usual = _CONFIG.CACHE_DIR  # read as the function is wrapped, so others' stays theirs
        _CONFIG.CACHE_DIR = str(Path(usual or SOURCES / "__pycache__") / _FOLDER)
        try:
            return numba.njit(cache=True, **settings)(function)
        except RuntimeError:  # neither the install folder nor the user's cache is writable
            return numba.njit(**settings)(function)
        finally:
            _CONFIG.CACHE_DIR = usual

    return wrap
