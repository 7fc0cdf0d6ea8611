"""Filling missing values, making terms and standardising, learnt from the training rows alone."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import Task, finish
from lcgui.core.features.terms import captions, computed

BLOCK_VALUES = 1 << 19
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def term_count(features: int, degree: int) -> int:
    return math.comb(features + degree, degree) - 1


def max_degree(samples: int, features: int) -> int:
    """Return the highest degree whose terms fit within the size limits."""
    most_terms = min(limits.FEATURES, limits.VALUES // max(samples, 1))
    degree = 1
    while degree < limits.DEGREE and term_count(features, degree + 1) <= most_terms:
        degree += 1
    return degree


@lru_cache(maxsize=4)
def _products(features: int, degree: int) -> np.ndarray:
    """Return (terms - features, 2) the two earlier terms whose product is each further term."""
    pairs = [np.empty((0, 2), np.int32)]
    # The terms of one degree are sorted by first factor; `starts` is where each factor's begin.
    starts, end = np.arange(features), features
    for _ in range(degree - 1):
        lengths = end - starts
        parents = np.concatenate([np.arange(start, end) for start in starts])
        pairs.append(np.column_stack([np.repeat(np.arange(features), lengths), parents]))
        starts, end = end + np.cumsum(lengths) - lengths, end + int(lengths.sum())
    return np.concatenate(pairs).astype(np.uint32)


def _readable(X: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return X and some of its rows, in one of the few forms that the kernels are compiled for."""
    if not (X.flags.c_contiguous and X.dtype in (np.float64, np.float32, np.uint8)):
        X, rows = np.ascontiguousarray(X[rows], np.float64), np.arange(len(rows))
    view = X.view()
    view.flags.writeable = False
    return view, np.array(rows, np.intp)


def in_blocks(work: Callable[[slice], object], count: int, size: int, what: str = "") -> Task[None]:
    """Share `count` rows among the cores, in slices of `size`."""

    def worker(starts: Iterator[int]) -> Iterator[float]:
        for start in starts:
            work(slice(start, start + size))
            yield 1

    return run_workers(worker, range(0, count, size), what)


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Turns features into the terms that a model sees."""

    fill: np.ndarray
    """(features,) the value that replaces a missing one: the mean of the training rows."""
    mean: np.ndarray
    """(terms,) what is subtracted from each term. It is 0 when not standardising."""
    scale: np.ndarray
    """(terms,) what each term is divided by. It is 1 when not standardising, or if constant."""
    degree: int = 1
    chosen: tuple[str, ...] = ()
    """The names from `terms.TERMS` that replace two features, if any."""

    @classmethod
    def plain(cls, features: int) -> "Preprocessor":
        """Return a preprocessor that changes nothing."""
        return cls(np.zeros(features), np.zeros(features), np.ones(features))

    @property
    def features(self) -> int:
        return len(self.fill)

    @property
    def terms(self) -> int:
        return len(self.mean)

    @property
    def straight(self) -> bool:
        """Whether the terms are the features themselves, so that a score's zero is a line."""
        return self.degree == 1 and not self.chosen

    def unscaled(self) -> "Preprocessor":
        """Return the same filling and terms, without standardising."""
        return replace(self, mean=np.zeros(self.terms), scale=np.ones(self.terms))

    def checked(self, X: np.ndarray) -> np.ndarray:
        """Return X as an array, or raise an error if it has another number of features."""
        X = np.asarray(X)
        if X.ndim != 2:
            raise LcguiError(f"The data must have a row for each sample, not the shape {X.shape}.")
        if X.shape[1] != self.features:
            raise LcguiError(
                f"The model was trained on {self.features:,} features, "
                f"but this data has {X.shape[1]:,}."
            )
        return X

    def apply(self, X: np.ndarray, dtype: type = np.float64) -> np.ndarray:
        """Return (samples, terms) as float64 or float32. The arithmetic is always in float64."""
        X = self.checked(X)
        rows = np.arange(len(X))
        out: np.ndarray = np.empty((len(X), self.terms), dtype)
        size = max(BLOCK_VALUES // self.terms, 1)
        finish(in_blocks(lambda part: self.write(X, rows[part], out[part]), len(X), size))
        return out

    def write(self, X: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
        """Put the terms of some rows in the top left corner of `out`, on this thread."""
        from lcgui.core.kernels.linear.terms import transform

        if self.chosen:
            terms = computed(self.chosen, X[rows], self.fill)
            with np.errstate(all="ignore"):
                out[: len(rows), : self.terms] = (terms - self.mean) * self._inverse
            return
        products = _products(self.features, self.degree)
        row = np.empty(self.terms)
        transform(*_readable(X, rows), self.fill, products, self.mean, self._inverse, row, out)

    @cached_property
    def _inverse(self) -> np.ndarray:
        return 1 / self.scale

    def factors(self) -> list[tuple[int, ...]]:
        """List the features whose product is each term, in `PolynomialFeatures` order."""
        return [
            factors
            for degree in range(1, self.degree + 1)
            for factors in combinations_with_replacement(range(self.features), degree)
        ]

    def term_names(self, feature_names: Sequence[str]) -> list[str]:
        """Name each term, such as "x", "y", "x²" and "x·y"."""
        if self.chosen:
            return captions(self.chosen, feature_names)
        return [
            "·".join(
                feature_names[feature] + (str(power).translate(_SUPERSCRIPTS) if power > 1 else "")
                for feature, power in Counter(factors).items()
            )
            for factors in self.factors()
        ]

    def arrays(self) -> dict[str, np.ndarray]:
        return {"fill": self.fill, "mean": self.mean, "scale": self.scale}

    @classmethod
    def restore(
        cls, arrays: Mapping[str, np.ndarray], degree: int = 1, chosen: tuple[str, ...] = ()
    ) -> "Preprocessor":
        """Rebuild a preprocessor from its `arrays`, and check them."""
        fill = saved_array(arrays, "fill", (2 if chosen else None,))
        _check_chosen(chosen, len(fill), degree)
        terms = len(chosen) or term_count(len(fill), degree)
        mean, scale = (saved_array(arrays, name, (terms,)) for name in ("mean", "scale"))
        if scale.min() < np.finfo(float).tiny:
            raise LcguiError("The saved model is damaged: its 'scale' is not above zero.")
        return cls(fill, mean, scale, degree, chosen)


def _check_chosen(chosen: tuple[str, ...], features: int, degree: int) -> None:
    if chosen and features != 2:
        raise LcguiError(f"Terms can be chosen for two features, but this data has {features:,}.")
    if chosen and degree > 1:
        raise LcguiError(f"Terms can be chosen only at degree 1, and the degree is {degree}.")


def saved_array(
    arrays: Mapping[str, np.ndarray], name: str, shape: tuple[int | None, ...]
) -> np.ndarray:
    """Return a saved model's array as float64, after checking its shape and that it is finite.

    None in `shape` stands for any length but 0.
    """
    array = np.asarray(arrays.get(name))
    fits = array.ndim == len(shape) and all(
        length == wanted or wanted is None
        for length, wanted in zip(array.shape, shape, strict=True)
    )
    if not (fits and array.size and array.dtype.kind in "fiu" and np.isfinite(array).all()):
        raise LcguiError(f"The saved model is damaged: its {name!r} is missing or malformed.")
    return np.array(array, np.float64, order="C")


def learn(
    X: np.ndarray,
    rows: np.ndarray,
    degree: int = 1,
    standardize: bool = True,
    weights: np.ndarray | None = None,
    chosen: tuple[str, ...] = (),
) -> Task[Preprocessor]:
    """Fit a preprocessor to some rows of X. `weights` has one entry for each of `rows`."""
    features = X.shape[1]
    _check_chosen(chosen, features, degree)
    most = max_degree(len(X), features)
    if degree > most:
        raise LcguiError(
            f"Degree {degree} makes {term_count(features, degree):,} terms of {features:,} "
            f"features, too many for {len(X):,} samples. The highest degree that fits is {most}."
        )
    weights = np.ones(len(rows)) if weights is None else np.asarray(weights, np.float64)
    rows, weights = np.asarray(rows)[weights > 0], weights[weights > 0]
    if not len(rows) or not features:
        raise LcguiError("There are no training samples. Add some, or use fewer for validation.")
    weights /= weights.max()

    fill, scale = yield from _moments(X, rows, weights, np.full(features, np.nan), 1)
    mean = fill
    if degree > 1:
        mean, scale = yield from _moments(X, rows, weights, fill, degree)
    elif chosen:
        terms, every = computed(chosen, X[rows], fill), np.arange(len(rows))
        mean, scale = yield from _moments(terms, every, weights, np.zeros(len(chosen)), 1)
        scale[scale < 1e-14 * abs(mean)] = 0  # such as r on a circle, which varies only by rounding
    preprocessor = Preprocessor(fill, mean, np.where(scale > 0, scale, 1.0), degree, chosen)
    return preprocessor if standardize else preprocessor.unscaled()


def _moments(
    X: np.ndarray, rows: np.ndarray, weights: np.ndarray, fill: np.ndarray, degree: int
) -> Task[tuple[np.ndarray, np.ndarray]]:
    """Compute each term's mean and deviation.

    A value that `fill` leaves missing counts as the mean.
    """
    from lcgui.core.kernels.linear.terms import moments

    terms, products = term_count(len(fill), degree), _products(len(fill), degree)
    size = max(BLOCK_VALUES // terms, 64)
    blocks = np.zeros((-(-len(rows) // size), 4, terms))
    blocks[:, 0] = np.nan

    def measure(part: slice) -> None:
        out = blocks[part.start // size]
        moments(*_readable(X, rows[part]), weights[part], fill, products, np.empty(terms), out)

    yield from in_blocks(measure, len(rows), size, "Measuring the features")

    first, mass, sums, squares = blocks.swapaxes(0, 1)
    with np.errstate(all="ignore"):
        seen, total = mass > 0, mass.sum(0)
        origin = np.fmax.reduce(first)
        gaps = np.where(seen, first - origin + sums / mass, 0)
        shift = (mass * gaps).sum(0) / total
        spread = np.where(seen, squares - sums * sums / mass + mass * (gaps - shift) ** 2, 0)
        mean = np.where(total > 0, origin + shift, 0)
        deviation = np.sqrt(np.maximum(spread.sum(0), 0) / weights.sum())
        if not np.isfinite(mean * mean + deviation).all():
            remedy = "Lower the degree." if degree > 1 else "Rescale or remove that feature."
            raise LcguiError(f"A value is infinite, or too large to work with. {remedy}")
    return mean, deviation
