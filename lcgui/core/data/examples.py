"""Seeded example data in the square from -1 to 1."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.errors import LcguiError

LEAST_POINTS, MOST_POINTS = 6, 100_000
Points = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Recipe:
    """The settings that generate an example.

    A higher count adds points, and noise only moves them.
    """

    name: str = "blobs"
    count: int = 150
    noise: float = 0.5
    seed: int = 12

    def __post_init__(self) -> None:
        if self.name not in PRESETS:
            raise LcguiError(f"There is no example {self.name!r}.")
        if not (
            LEAST_POINTS <= self.count <= MOST_POINTS and 0 <= self.noise <= 1 and self.seed >= 0
        ):
            raise LcguiError(
                f"An example has {LEAST_POINTS} to {MOST_POINTS:,} points, noise from 0 to 1, "
                "and a seed of 0 or more."
            )

    def points(self) -> Points:
        """Return the (count, 2) positions and the class code of each point."""
        uniform = np.random.default_rng([self.seed, 0]).random((self.count, 2))
        noise = np.random.default_rng([self.seed, 1]).normal(size=(self.count, 2)) * self.noise
        X, codes = PRESETS[self.name].make(np.arange(self.count), uniform, noise)
        return X, codes.astype(np.int32)


def _polar(radius: np.ndarray | float, turns: np.ndarray) -> np.ndarray:
    angle = 2 * np.pi * turns
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _disc(uniform: np.ndarray, radius: float) -> np.ndarray:
    return _polar(radius * np.sqrt(uniform[:, 0]), uniform[:, 1])


def _ring_of(classes: int, radius: float) -> Callable[..., Points]:
    def make(index: np.ndarray, uniform: np.ndarray, noise: np.ndarray) -> Points:
        # Slightly unequal sizes: with equal ones, the largest k would be a tie everywhere.
        codes = index % (5 * classes + 1) % classes
        return _polar(radius, 0.25 + codes / classes) + _disc(uniform, 0.1) + 0.42 * noise, codes

    return make


def _moons(index: np.ndarray, uniform: np.ndarray, noise: np.ndarray) -> Points:
    codes = index % 2
    arc = _polar(0.56, uniform[:, 0] / 2) - (0.28, 0.14)
    return arc * (1 - 2 * codes[:, None]) + 0.18 * noise, codes


def _circles(index: np.ndarray, uniform: np.ndarray, noise: np.ndarray) -> Points:
    codes = index % 2
    return _polar(0.75 - 0.45 * codes, uniform[:, 0]) + 0.18 * noise, codes


def _spiral(index: np.ndarray, uniform: np.ndarray, noise: np.ndarray) -> Points:
    codes = index % 3
    out = np.sqrt(0.02 + 0.98 * uniform[:, 0])
    return _polar(0.9 * out, codes / 3 + 0.8 * out) + 0.08 * noise, codes


def _xor(index: np.ndarray, uniform: np.ndarray, noise: np.ndarray) -> Points:
    signs = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])[index % 4]
    return signs * (0.08 + 0.72 * uniform) + 0.16 * noise, index % 2


def _imbalanced(index: np.ndarray, uniform: np.ndarray, noise: np.ndarray) -> Points:
    rare = (index % 10 == 1)[:, None]
    centres = np.where(rare, (0.3, 0.2), (-0.15, -0.1))
    return centres + (_disc(uniform, 0.2) + 0.6 * noise) * np.where(rare, 0.6, 1), rare[:, 0]


def _outlier(index: np.ndarray, uniform: np.ndarray, noise: np.ndarray) -> Points:
    codes = index % 2
    X = np.outer(2 * codes - 1, (0.48, 0)) + _disc(uniform, 0.36) * (1, 1.9) + 0.1 * noise
    X[0], codes[0] = (-0.5, 0.1), 1
    return X, codes


@dataclass(frozen=True)
class Preset:
    title: str
    make: Callable[[np.ndarray, np.ndarray, np.ndarray], Points]
    pinned: int = 0
    """How many of the first points must always be training points, such as the one outlier."""


PRESETS = {
    "blobs": Preset("Blobs", _ring_of(3, 0.45)),
    "five": Preset("Five classes", _ring_of(5, 0.52)),
    "moons": Preset("Moons", _moons),
    "circles": Preset("Circles", _circles),
    "spiral": Preset("Spiral", _spiral),
    "xor": Preset("XOR", _xor),
    "imbalanced": Preset("Imbalanced", _imbalanced),
    "outlier": Preset("One outlier", _outlier, pinned=1),
}
