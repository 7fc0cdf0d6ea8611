"""Reads MATLAB's .mat files.

SciPy's reader brings its whole process down on some damaged files, so the arrays are loaded in a
process of their own, which runs this file and hands them back as one .npy after another.
"""

import shutil
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.lib import format as npy

from lcgui.core.base import processes

T = TypeVar("T")
_PROGRAM = "import runpy, sys; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
"""Runs this file by its path, which is quicker than to import all the readers."""


def load(
    file: BinaryIO, names: Sequence[str], waiting: T
) -> Generator[T, None, dict[str, np.ndarray]]:
    """Return the named arrays, dense and free of objects. Yields `waiting` until they are there."""
    with TemporaryFile() as given, TemporaryFile() as taken:
        file.seek(0)
        shutil.copyfileobj(file, given, 1 << 20)
        given.seek(0)
        with processes.start(
            _PROGRAM, __file__, *names, stdin=given, stdout=taken, stderr=subprocess.PIPE
        ) as child:
            try:
                while child.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        errors = child.communicate(timeout=0.04)[1]
                    yield waiting
            finally:
                child.kill()
        if child.returncode:
            raise ValueError(errors.decode(errors="replace").strip().rpartition("\n")[2])
        taken.seek(0)
        return {name: npy.read_array(taken, allow_pickle=False) for name in names}


def _plain(array: Any) -> np.ndarray:
    if hasattr(array, "toarray"):
        return array.toarray()
    if array.dtype == object:  # a cell array, of text or of numbers
        array = np.array([cell.item() if cell.size else "" for cell in array.ravel()])
    if array.dtype.hasobject:
        raise ValueError("it holds structures or nested cells")
    return array


def _convert(names: list[str]) -> None:
    from scipy.io import loadmat

    try:
        arrays = loadmat(sys.stdin.buffer, variable_names=names)
        for name in names:
            npy.write_array(sys.stdout.buffer, _plain(arrays[name]))
    except Exception as error:  # the reader raises many kinds on a damaged file
        sys.exit(str(error))


if __name__ == "__main__":
    _convert(sys.argv[1:])
