"""A problem's terms, laid out for the kernels, and kept for the next run on the same problem."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.tasks import Task
from lcgui.core.data.problem import Problem
from lcgui.core.features import preprocess
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.linear.problem_cache import ProblemCache

NARROW_TERMS = 128
"""The most terms for which a tile is transposed, so that vectors run along the samples."""
LARGE_VALUES = 1 << 20
"""The number of values from which float32 is used, where it is safe."""
_TILE_BYTES = 192 << 10


def aligned(shape: tuple[int, ...], dtype: np.dtype | type) -> np.ndarray:
    """Return zeros that start on a cache line, so that no vector crosses two lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def lanes(dtype: np.dtype | type) -> int:
    """Return how many numbers fit in one of the processor's vectors."""
    from lcgui.core.kernels.vector.products import VECTOR_BYTES

    return VECTOR_BYTES // np.dtype(dtype).itemsize


@dataclass(frozen=True, eq=False)
class Tiles:
    """The terms of some rows, padded with zeros and cut into pieces that fit in cache."""

    array: np.ndarray
    """The terms as (tiles, height, width), or when `narrow` as (tiles, width, height)."""
    samples: int
    terms: int

    @property
    def narrow(self) -> bool:
        return self.terms <= NARROW_TERMS

    @property
    def height(self) -> int:
        return self.array.shape[2 if self.narrow else 1]

    @property
    def width(self) -> int:
        return self.array.shape[1 if self.narrow else 2]

    @cached_property
    def by_row(self) -> np.ndarray:
        """The terms with a row for each sample, padded to whole vectors, as SGD reads them."""
        if not self.narrow:
            return self.array.reshape(-1, self.width)
        width = round_up(self.width, lanes(self.array.dtype))
        rows = aligned((len(self.array), self.height, width), self.array.dtype)
        rows[:, :, : self.width] = self.array.swapaxes(1, 2)
        return rows.reshape(-1, width)

    def padded(self, values: np.ndarray, dtype: type, padding: int) -> np.ndarray:
        """Pad a value for each sample to (tiles, height)."""
        out = aligned((len(self.array) * self.height,), dtype)
        out[: self.samples], out[self.samples :] = values, padding
        return out.reshape(-1, self.height)


def lay_out(
    X: np.ndarray, rows: np.ndarray, preprocessor: Preprocessor, dtype: type
) -> Task[Tiles]:
    return tiled(
        len(rows),
        preprocessor.terms,
        dtype,
        lambda part, out: preprocessor.write(X, rows[part], out),
    )


def tiled(
    samples: int, terms: int, dtype: type, fill: Callable[[slice, np.ndarray], None]
) -> Task[Tiles]:
    """Make tiles. `fill` puts the terms of some samples in the top left corner of an array."""
    from lcgui.core.kernels.vector.products import TILE_COLUMNS

    narrow, multiple = terms <= NARROW_TERMS, TILE_COLUMNS * lanes(dtype)
    width = round_up(terms, TILE_COLUMNS if narrow else multiple)
    if narrow:
        count = -(-samples // 256)
        height = round_up(-(-samples // count), multiple)
    else:
        height = int(np.clip(_TILE_BYTES // (width * np.dtype(dtype).itemsize) // 8 * 8, 4, 256))
    count = -(-samples // height)
    array = aligned((count, width, height) if narrow else (count, height, width), dtype)

    def write(part: slice) -> None:
        tiles = array[part]
        out = np.zeros((len(tiles), height, width), dtype) if narrow else tiles
        fill(slice(part.start * height, part.stop * height), out.reshape(-1, width))
        if narrow:
            tiles[:] = out.swapaxes(1, 2)

    size = max(preprocess.BLOCK_VALUES // (height * width), 1)
    yield from preprocess.in_blocks(write, count, size, "Preparing the features")
    return Tiles(array, samples, terms)


@dataclass(eq=False)
class PreparedTerms:
    """The terms that runs on one problem share. The optional parts are filled in on first use."""

    standardizer: Preprocessor
    """The preprocessor that standardises, whether or not the tiles are standardised."""
    preprocessor: Preprocessor
    """The preprocessor that made the tiles."""
    train: Tiles
    validation: Tiles | None = None
    second_moments: dict[bool, float] = field(default_factory=dict)
    """The largest second moment in any direction, which limits the step size; by `balance`."""


_cache: ProblemCache[PreparedTerms] = ProblemCache(400 << 20)


def prepare(
    problem: Problem, degree: int, standardize: bool, chosen: tuple[str, ...] = ()
) -> Task[PreparedTerms]:
    name = degree, standardize, chosen
    if (prepared := _cache.get(problem, name)) is not None:
        return prepared

    X, rows = problem.data.X, problem.train
    standardizer = yield from preprocess.learn(X, rows, degree, True, problem.weights, chosen)
    preprocessor = standardizer if standardize else standardizer.unscaled()
    large = len(rows) * preprocessor.terms >= LARGE_VALUES
    dtype = np.float32 if large and (standardize or _fits_float32(standardizer)) else np.float64
    size = len(rows) * preprocessor.terms * np.dtype(dtype).itemsize
    remedy = "Use fewer samples or features." if standardize else "Standardise the features."
    limits.check_memory(
        f"Training on {len(rows):,} samples of {preprocessor.terms:,} terms", size, remedy
    )
    evict_for(size)
    prepared = PreparedTerms(
        standardizer, preprocessor, (yield from lay_out(X, rows, preprocessor, dtype))
    )
    _cache.put(problem, name, prepared, prepared.train.array.nbytes)
    return prepared


def restarted(problem: Problem, start: tuple[np.ndarray, np.ndarray]) -> Problem:
    """Return the same problem with other starting weights. It takes over the cached terms."""
    successor = replace(problem, start=start)
    _cache.transfer(problem, successor)
    return successor


def evict_for(size: int) -> None:
    """Drop cached terms before allocating so many bytes, so that data is not held twice."""
    _cache.evict_for(size)


def _fits_float32(standardizer: Preprocessor) -> bool:
    """Return whether each term keeps its differences in float32 without being standardised."""
    mean, scale = standardizer.mean, standardizer.scale
    return bool(((abs(mean) < 1000 * scale) & (scale > 1e-12) & (scale < 1e12)).all())
