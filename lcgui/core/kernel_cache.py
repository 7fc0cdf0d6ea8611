"""Tells one version of the kernels from another, without importing numba."""

import hashlib
from functools import cache
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "kernels"


@cache
def edition() -> str:
    """A hash of all the kernels' source.

    numba watches only a kernel's own file, and would run stale code after an update to a function
    that it calls from another. So compiled kernels are kept in a folder of this name.
    """
    digest = hashlib.sha256()
    for file in sorted(SOURCES.glob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
