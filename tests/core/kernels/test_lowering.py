"""What the layer writes out itself must mean what it means in Python."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.kernels.linear.updates import Rule
from lcgui.core.kernels.vector.compiling import inner, kernel

small = st.integers(-6, 6)


@inner()
def folded(start, stop, step):
    total = 0
    for i in range(start, stop, step):
        total = 3 * total + i
        for j in range(i):
            for k in range(j, stop):
                total += k
    return total


@kernel()
def looped(start, stop, step):
    if step > 0:
        only_sometimes = start
    total = folded(start, stop, step)
    return total + only_sometimes if step > 0 else total


@given(small, small, small.filter(bool))
def test_ranges_run_as_in_python(start, stop, step):
    assert looped(start, stop, step) == folded.py_func(start, stop, step) + start * (step > 0)


def test_a_callees_error_reaches_python():
    with pytest.raises(ValueError, match="zero"):
        looped(0, 1, 0)


@kernel()
def indexed(array, i, j):
    array[i, j, -1] += 1.5
    row = array[i][j]
    row[0] = len(array[i]) + array[i].size
    return row[-1] + array[i, j][1]


@pytest.mark.parametrize("view", [lambda array: array[:2], lambda array: array[::2, ::-1]])
@given(st.integers(-2, 1), st.integers(-3, 2))
def test_elements_and_rows_are_numpys(view, i, j):
    ours, theirs = np.arange(48).reshape(4, 3, 4), np.arange(48).reshape(4, 3, 4)
    assert indexed(view(ours), i, j) == indexed.py_func(view(theirs), i, j)
    assert np.array_equal(ours, theirs)


@kernel()
def extremes(a, b, whole):
    return min(a, b), max(a, b), min(whole, a, b), max(whole, 2)


@given(*[st.sampled_from([-math.inf, -1.5, 2.0, math.nan])] * 2, small)
def test_min_and_max_are_pythons_even_with_nan(a, b, whole):
    assert np.array_equal(extremes(a, b, whole), extremes.py_func(a, b, whole), equal_nan=True)


class Parcel(NamedTuple):
    flag: bool
    values: np.ndarray
    inner: Rule
    count: int


@inner()
def opened(parcel):
    return parcel.values[parcel.count] * parcel.inner.steepest + parcel.flag


@kernel()
def passed_on(parcel, other):
    made = Parcel(False, parcel.values, other, 0)
    return opened(parcel), opened(made), opened(made if parcel.flag else parcel)


@pytest.mark.parametrize("flag", [True, False])
def test_named_tuples_arrive_whole_from_python_and_from_kernels(flag):
    parcel = Parcel(flag, np.array([2.0, 3.0]), Rule(0.0, 5.0), 1)
    assert passed_on(parcel, Rule(0.0, 7.0)) == (15 + flag, 14, 14 if flag else 15)
