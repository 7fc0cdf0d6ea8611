"""Turns a row of features into a row of terms: fill, multiply, shift and scale."""

import numpy as np

from lcgui.core.kernels.vector.compiling import inline, kernel
from lcgui.core.kernels.vector.instructions import borrow, no_unrolling


@inline
def _filled(value: float, spare: float) -> float:
    return np.float64(value) if value == value else spare


@inline
def _expand(
    X: np.ndarray, row: int, fill: np.ndarray, products: np.ndarray, terms: np.ndarray
) -> None:
    features = X.shape[1]
    for j in range(features):
        terms[j] = _filled(X[row, j], fill[j])
    for j in range(len(products)):
        terms[features + j] = terms[products[j, 0]] * terms[products[j, 1]]


@kernel()
def moments(
    X: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    fill: np.ndarray,
    products: np.ndarray,
    terms: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add up each term's weight, sum and sum of squares in `out[1:]`, passing over NaN.

    The sums are about the term's first value, which replaces the NaN in `out[0]`: so a constant
    column has no spread at all, and 1e9 + 1 loses nothing.
    """
    first, mass, sums, squares = out[0], out[1], out[2], out[3]
    for i in range(len(rows)):
        _expand(X, rows[i], fill, products, terms)
        weight = weights[i]
        for j in range(len(terms)):
            value, origin = terms[j], first[j]
            origin = origin if origin == origin else value
            first[j] = origin
            gap = value - origin if value == value else 0.0
            mass[j] += weight if value == value else 0.0
            sums[j] += weight * gap
            squares[j] += weight * gap * gap
    no_unrolling()


@kernel()
def transform(
    X: np.ndarray,
    rows: np.ndarray,
    fill: np.ndarray,
    products: np.ndarray,
    mean: np.ndarray,
    inverse_scale: np.ndarray,
    terms: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the standardised terms of some `rows` of X to `out`. `terms` is scratch."""
    X = borrow(X)
    if not len(products):  # for short rows, a copy through `terms` would be slow
        for i in range(len(rows)):
            row = X[rows[i]]
            for j in range(len(row)):
                out[i, j] = (_filled(row[j], fill[j]) - mean[j]) * inverse_scale[j]
        return
    for i in range(len(rows)):
        _expand(X, rows[i], fill, products, terms)
        for j in range(len(terms)):
            out[i, j] = (terms[j] - mean[j]) * inverse_scale[j]
    no_unrolling()
