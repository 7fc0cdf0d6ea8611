"""That `make test-kernels` gets what it asks for, and that the layer keeps numba to itself."""

import ast
import os
import sys
from typing import NamedTuple

import numpy as np
import pytest

from lcgui.core.kernels.cache import SOURCES
from lcgui.core.kernels.linear.objective import score_samples
from lcgui.core.kernels.nearest import heap
from lcgui.core.kernels.vector.compiling import kernel
from lcgui.core.kernels.vector.instructions import borrow, no_unrolling
from lcgui.core.kernels.vector.products import VECTOR_BYTES
from lcgui.core.kernels.vector.rows import add_scaled, add_up, copy, dot, fill
from lcgui.core.models.knn import scans

checked = pytest.mark.skipif(
    os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="`make test-kernels` checks bounds"
)


def test_vectors_are_as_wide_as_the_targets():
    widths = {"generic": [16], "haswell": [32]}
    assert VECTOR_BYTES in widths.get(os.environ.get("NUMBA_CPU_NAME"), [16, 32, 64])


@checked
def test_an_index_out_of_bounds_is_caught():
    with pytest.raises(IndexError, match="index"):
        heap.sort_heaps(np.zeros((1, 3)), np.zeros((1, 2), np.intp))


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


class Pair(NamedTuple):
    scale: float
    rows: np.ndarray


@kernel()
def row_loops(pair, a, b):
    pair, a = borrow((pair, a))
    fill(pair.rows[0], pair.scale)
    copy(pair.rows[1], a)
    add_scaled(pair.rows[2], pair.scale, a[1:])
    no_unrolling()
    return dot(a, b), add_up(a)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("length", [0, 1, 37, 70, 133])
def test_row_loops_run_over_the_length_that_the_rows_share(dtype, length):
    a, b, rows = np.arange(length, dtype=dtype), np.arange(70.0), np.ones((3, 70), dtype)
    expected = rows.copy()
    expected[0], expected[1, :length] = 0.5, a[:70]
    expected[2, : len(a[1:])] += 0.5 * a[1:71]
    references = sys.getrefcount(a), sys.getrefcount(rows)
    assert row_loops(Pair(0.5, rows), a, b) == (a[:70] @ b[:length], a.sum())
    assert np.array_equal(rows, expected)
    assert (sys.getrefcount(a), sys.getrefcount(rows)) == references


def imports(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((start + alias.name).split(".") for alias in node.names)


def test_numba_is_used_only_by_the_names_in_its_manual():
    """`cgutils` is shown in "Extending Numba", and `event` has a page of its own."""
    documented = {
        "numba": {"config", "extending", "njit", "typeof", "types"},
        "numba.core": {"cgutils", "event"},
        "numba.extending": {
            *("intrinsic", "lower_builtin", "models", "register_jitable", "register_model"),
            *("type_callable", "typeof_impl"),
        },
        "cgutils": {"alloca_once_value", "create_struct_proxy", "true_bit"},
        "llvmlite": {"binding", "ir"},
    }
    for file in (SOURCES / "vector").glob("*.py"):
        for *module, name in imports(file):
            if module and module[0] in ("numba", "llvmlite"):
                assert name in documented.get(".".join(module), ()), file
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Attribute):
                owner = ast.unparse(node.value)
                assert node.attr in documented.get(owner, [node.attr]), file
                # The manual's example ends a struct with `_getvalue`.
                assert node.attr[0] != "_" or node.attr in ("__init__", "_getvalue"), file
            if isinstance(node, ast.keyword | ast.Constant):
                word = str(getattr(node, "arg", None) or getattr(node, "value", ""))
                assert word not in ("_nrt", "no_cpython_wrapper", "pipeline_class"), file


def test_only_the_layer_imports_numba_and_kernels_stand_on_the_base_alone():
    """A constant from elsewhere would be compiled in, and yet not count towards the hash."""
    for file in SOURCES.parents[1].rglob("*.py"):
        for name in imports(file):
            if name[0] in ("numba", "llvmlite"):
                assert file.parent == SOURCES / "vector"
            if name[0] == "lcgui" and SOURCES in file.parents:
                assert name[1] == "core" and name[2] in ("kernels", "base"), file
