"""Coordinates in the span of the training rows. Wide data has far fewer of them than terms.

With the terms Z and the Cholesky factor L of ZZᵀ, the rows of L have the same products with each
other as those of Z. Weights w on L give the scores of the weights W = wL⁻¹Z on Z, and have the same
length.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.pacing import run_workers, slices
from lcgui.core.base.tasks import Task
from lcgui.core.base.threads import run_blocks, serial_blas
from lcgui.core.linear.prepared import Tiles, tiled

_ROWS, _TERMS = 512, 1024
"""The size of one matrix product, which takes some milliseconds."""
_PIVOTS = 128
_JITTER = {4: 1e-10, 8: 1e-13}
"""The share that is added to a row's squared length, by the bytes of a term.

It is too small to affect training. It allows rows that are linearly dependent, as centred ones are.
"""
_WHAT = "Comparing the samples"


@dataclass(eq=False)
class Span:
    """The training rows' coordinates. It holds none of their terms, so it can outlive them."""

    tiles: Tiles
    validation: Tiles | None = None
    """The validation rows' coordinates, filled in on first use."""

    @property
    def _factor(self) -> np.ndarray:
        return self.tiles.by_row

    def on_terms(self, weights: np.ndarray, train: Tiles) -> np.ndarray:
        """Convert (rows, samples) weights on the coordinates to (rows, terms) weights."""
        factor, coefficients = self._factor, weights.T.copy()
        terms, out = train.by_row[: train.samples], np.empty((len(weights), train.terms))
        parts = slices(train.terms, 4 * _TERMS)

        def multiply(block: int) -> None:
            out[:, parts[block]] = scaled @ terms[:, parts[block]]

        with serial_blas():
            for part in reversed(slices(train.samples, _PIVOTS)):
                coefficients[part] = np.linalg.solve(factor[part, part].T, coefficients[part])
                coefficients[: part.start] -= factor[part, : part.start].T @ coefficients[part]
            size = abs(coefficients).max() or 1.0  # a run that diverges outgrows float32
            scaled = (coefficients.T / size).astype(terms.dtype)
            run_blocks(multiply, len(parts))
        return out * size

    def project(self, other: Tiles, train: Tiles) -> Task[Tiles]:
        """Compute the coordinates of other rows. What lies outside the span changes no score."""
        factor, products = self._factor, (yield from _products(other, train))

        def worker(queue: Iterator[slice]) -> Iterator[float]:
            pivots = slices(train.samples, _PIVOTS)
            for rows in queue:
                for part in pivots:
                    _substitute(products[rows], factor, part)
                    yield 1 / len(pivots)

        yield from run_workers(worker, slices(other.samples, _ROWS), _WHAT)
        return (yield from _laid_out(products, train))


def span_of(train: Tiles) -> Task[Span | None]:
    """Compute the span, or return None if float64 cannot hold the rows' products."""
    factor = yield from _products(train, train)
    squares = factor.diagonal()
    if not 1e-200 < squares.max() < 1e200:
        return None
    jitter = _JITTER[train.array.itemsize] * np.where(squares > 0, squares, squares.mean())
    np.fill_diagonal(factor, squares + jitter)

    def worker(queue: Iterator[slice]) -> Iterator[float]:
        for part in queue:
            with serial_blas():
                earlier = factor[part, : part.start]
                factor[part, part] = np.linalg.cholesky(factor[part, part] - earlier @ earlier.T)
            factor[part, part.stop :] = 0
            _substitute(factor[part.stop :], factor, part)
            yield 1

    try:
        yield from run_workers(worker, slices(train.samples, _PIVOTS), _WHAT, most_workers=1)
    except np.linalg.LinAlgError:
        return None
    return Span((yield from _laid_out(factor, train)))


def _products(left: Tiles, right: Tiles) -> Task[np.ndarray]:
    """Compute the dot product of each row with each, in float64.

    For rows with themselves, only the lower triangle is computed.
    """
    out = np.zeros((left.samples, right.samples))
    term_blocks = slices(left.terms, _TERMS)

    def worker(queue: Iterator[tuple[slice, slice]]) -> Iterator[float]:
        for rows, columns in queue:
            for terms in term_blocks:
                a = b = np.asarray(left.by_row[rows, terms], np.float64)
                if left is not right or rows != columns:
                    b = np.asarray(right.by_row[columns, terms], np.float64)
                with serial_blas(), np.errstate(all="ignore"):
                    out[rows, columns] += a @ b.T
                yield 1 / len(term_blocks)

    jobs = [
        (rows, columns)
        for rows in slices(left.samples, _ROWS)
        for columns in slices(rows.stop if left is right else right.samples, _ROWS)
    ]
    yield from run_workers(worker, jobs, _WHAT)
    return out


def _substitute(rows: np.ndarray, factor: np.ndarray, part: slice) -> None:
    """Turn a `part` of some rows' products into coordinates. The earlier parts must be done."""
    with serial_blas(), np.errstate(all="ignore"):
        rest = rows[:, part] - rows[:, : part.start] @ factor[part, : part.start].T
        rows[:, part] = np.linalg.solve(factor[part, part], rest.T).T


def _laid_out(coordinates: np.ndarray, like: Tiles) -> Task[Tiles]:
    def write(rows: slice, out: np.ndarray) -> None:
        part = coordinates[rows]
        with np.errstate(over="ignore"):
            out[: len(part), : like.samples] = part

    return tiled(len(coordinates), like.samples, like.array.dtype.type, write)
