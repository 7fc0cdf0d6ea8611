"""Arithmetic for the linear models' kernels, written so that loops over it can be vectorised."""

import math

import numpy as np

from lcgui.core.kernels.vector.compiling import inline
from lcgui.core.kernels.vector.instructions import reinterpret

_LN2 = math.log(2)
_ROUNDER = 1.5 * 2**52 + 1023
"""Rounds what it is added to, and leaves that whole number in the low bits as an exponent."""


@inline
def decay(x: float) -> float:
    """Return exp(-x) for x >= 0. It levels off at 1e-26, since subnormal gradients are slow."""
    x = 60.0 if x > 60.0 else x
    rounded = _ROUNDER - x * (1 / _LN2)
    r = (_ROUNDER - rounded) * _LN2 - x
    r2 = r * r
    r4 = r2 * r2
    low = (1 + r) + r2 * (1 / 2 + r * (1 / 6))
    middle = (1 / 24 + r * (1 / 120)) + r2 * (1 / 720 + r * (1 / 5040))
    high = (1 / 40320 + r * (1 / 362880)) + r2 * (1 / 3628800 + r * (1 / 39916800))
    power = reinterpret(reinterpret(rounded, np.int64) << 52, np.float64)
    return ((low + r4 * middle) + (r4 * r4) * (high + r4 * (1 / 479001600))) * power


@inline
def log(x: float) -> float:
    """Return the natural logarithm, for x >= 1."""
    exponent = (reinterpret(x * math.sqrt(2), np.int64) >> 52) - 1023
    near_one = x * reinterpret((1023 - exponent) << 52, np.float64)
    s = (near_one - 1) / (near_one + 1)
    z = s * s
    series = 1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17 + z * (1 / 19))))
    series = 1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * (1 / 9 + z * series))))
    return np.int32(exponent) * _LN2 + 2 * s * series


@inline
def shrunk(x: float, amount: float) -> float:
    """Move x nearer to zero by `amount`, but not beyond."""
    return 0.0 if abs(x) <= amount else x - math.copysign(amount, x)
