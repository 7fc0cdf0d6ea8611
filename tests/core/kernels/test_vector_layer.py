"""That `make test-kernels` gets what it asks for, and that the layer keeps numba to itself."""

import ast
import os

import numpy as np
import pytest

from lcgui.core.kernels.cache import SOURCES
from lcgui.core.kernels.linear.objective import score_samples
from lcgui.core.kernels.nearest import heap
from lcgui.core.kernels.vector.products import VECTOR_BYTES
from lcgui.core.models.knn import scans

BASE = {"errors", "limits", "tasks", "threads", "files", "words", "base"}
checked = pytest.mark.skipif(
    os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="`make test-kernels` checks bounds"
)


def test_vectors_are_as_wide_as_the_targets():
    widths = {"generic": [16], "haswell": [32]}
    assert VECTOR_BYTES in widths.get(os.environ.get("NUMBA_CPU_NAME"), [16, 32, 64])


@checked
def test_an_index_out_of_bounds_is_caught():
    with pytest.raises(IndexError, match="index"):
        heap.settle(np.zeros((1, 3)), np.zeros((1, 2), np.intp))


@checked
@pytest.mark.parametrize("dtype", [np.float64, np.uint8])
def test_lanes_out_of_bounds_are_caught(dtype):
    with pytest.raises(IndexError, match="vector"):
        scans.measure(np.zeros((1, 65), dtype), np.zeros((1, 64), dtype), True)


@checked
@pytest.mark.parametrize("across", [True, False])
def test_a_product_that_lacks_its_padding_is_caught(across):
    weights, terms, room, out = np.zeros((4, 3, 3))
    with pytest.raises(IndexError, match="vector"):
        score_samples(across, weights, np.zeros(3), terms, room, out)


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((start + alias.name).split(".") for alias in node.names)


def test_only_the_layer_imports_numba_and_kernels_stand_on_the_base_alone():
    """A constant from elsewhere would be compiled in, and yet not count towards the edition."""
    for file in SOURCES.parents[1].rglob("*.py"):
        for name in imports(file):
            if name[0] in ("numba", "llvmlite"):
                assert file.parent == SOURCES / "vector"
            if name[0] == "lcgui" and SOURCES in file.parents:
                assert name[1] == "core" and name[2] in {"kernels", *BASE}, file
