"""Why a model predicts what it does at one point of the plane, in actual numbers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

MOST_LISTED = 500
DIGITS = range(2, 13)
"""What is tried in turn, until some arithmetic comes out right from its printed numbers."""


@dataclass(frozen=True)
class ExplanationTable:
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    codes: list[int]
    """The class that each row is about."""
    bold: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    points: np.ndarray
    """(k, 2) nearest first."""
    codes: np.ndarray
    reach: np.ndarray
    """(2,) how far the circle or diamond through the kth extends along each axis."""
    metric: str


@dataclass(frozen=True, eq=False)
class Explanation:
    point: np.ndarray
    predicted: int
    verdict: str
    """A few words, for beside the pointer."""
    story: str
    tables: tuple[ExplanationTable, ...]
    neighbourhood: Neighbourhood | None = None


def number(value: float) -> str:
    """Three or four digits, with a proper minus sign."""
    fixed = value == 0 or 0.005 <= abs(value) < 1000
    return (f"{value + 0.0:.2f}" if fixed else f"{value:.2g}").replace("-", "−")


def written(value: float, digits: int) -> str:
    """For a step of some arithmetic: so many decimals, and no fewer significant digits."""
    if value == 0 or 0.1 <= abs(value) < 1000:
        text = f"{value + 0.0:.{digits}f}"
    else:
        text = f"{value:#.{digits + 2 * (abs(value) > 1)}g}".removesuffix(".")
    return text.replace("-", "−")


def rounded(value: float, digits: int) -> float:
    """What a reader takes `written` to mean."""
    return float(written(value, digits).replace("−", "-"))


def product(a: float, b: float) -> str:
    """Such as 0.514 × 2.031 = 1.04, with the digits that it takes to be true as printed."""
    for digits in DIGITS:
        result = number(rounded(a, digits) * rounded(b, digits))
        if result == number(a * b):
            break
    return f"{written(a, digits)} × {written(b, digits)} = {result}"
