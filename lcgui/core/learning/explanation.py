"""What a model shows of itself: marks on the canvas, and the reasons for one prediction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

MOST_LISTED = 500
FILLED = "A * marks a missing value, which is replaced by the mean of the training samples."
SUPPORT_VECTORS = "ringed: a support vector"
DIGITS = range(2, 13)
"""The numbers of digits to try, until some arithmetic is right as it is printed."""


@dataclass(frozen=True)
class ExplanationTable:
    """A table of text in an explanation."""

    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    codes: list[int]
    """The class that each row is about."""
    bold: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The neighbours of a point, to draw on the canvas."""

    points: np.ndarray
    """(k, 2) the neighbours, nearest first."""
    codes: np.ndarray
    reach: np.ndarray
    """(2,) the radius along each axis of the circle or diamond through the kth neighbour."""
    metric: str


@dataclass(frozen=True, eq=False)
class Explanation:
    """The reasons for the prediction at one point, in words and tables."""

    point: np.ndarray
    predicted: int
    verdict: str
    """A summary of a few words, to show beside the pointer."""
    story: str
    tables: tuple[ExplanationTable, ...]
    neighbourhood: Neighbourhood | None = None
    box: np.ndarray | None = None
    """(2, 2) the range of x and of y in which every point has these reasons."""


@dataclass(frozen=True, eq=False)
class Marks:
    """What a model draws over its regions."""

    lines: tuple[tuple[int | None, np.ndarray], ...] = ()
    """Groups of (segments, 2, 2) lines, each with the class whose colour it has, if any."""
    support_vectors: np.ndarray | None = None
    """The rows of the data that get a ring."""
    repeats: np.ndarray | None = None
    """How often each row of the data is used, which gives the size of its marker. NaN if unused."""
    margins: bool = False
    """Whether the edge of the darkest shade is a margin, to be drawn in its class's colour."""
    outlined: Any = None
    """Another model, whose boundaries are drawn too."""
    key: str = ""
    """What the marks mean."""


def number(value: float) -> str:
    """Format a number with three or four digits, and a proper minus sign."""
    fixed = value == 0 or 0.005 <= abs(value) < 1000
    return (f"{value + 0.0:.2f}" if fixed else f"{value:.2g}").replace("-", "−")


def written(value: float, digits: int) -> str:
    """Format a number for a calculation, with so many decimals and no fewer significant digits."""
    if value == 0 or 0.1 <= abs(value) < 1000:
        text = f"{value + 0.0:.{digits}f}"
    else:
        text = f"{value:#.{digits + 2 * (abs(value) > 1)}g}".removesuffix(".")
    return text.replace("-", "−")


def rounded(value: float, digits: int) -> float:
    """Return the value that `written` prints."""
    return float(written(value, digits).replace("−", "-"))


def comparison(value: float, threshold: float) -> tuple[str, str]:
    """Write a value and a threshold, with enough digits to show on which side the value is."""
    least = max(len(f"{abs(threshold):.0f}") + 1, 3) if abs(threshold) < 1e15 else 3
    for digits in range(least, 18):
        shown, limit = (f"{x + 0.0:.{digits}g}" for x in (value, threshold))
        if (float(shown) <= float(limit)) == (value <= threshold):
            break
    return shown.replace("-", "−"), limit.replace("-", "−")


def thousandths(value: float) -> str:
    return (
        f"{round(value, 3) + 0.0:.3f}".replace("-", "−") if abs(value) < 1e6 else written(value, 3)
    )


def product(a: float, b: float) -> str:
    """Write a product such as 0.514 × 2.031 = 1.04, with enough digits to be true as printed."""
    for digits in DIGITS:
        result = number(rounded(a, digits) * rounded(b, digits))
        if result == number(a * b):
            break
    return f"{written(a, digits)} × {written(b, digits)} = {result}"
