"""Colouring the decision regions."""

from typing import NamedTuple

import numpy as np

from lcgui.core.base.threads import run_blocks
from lcgui.core.data.grid import Regions
from lcgui.core.learning.fitted import Model

BANDS = 4
LEVELS = 12
"""The number of shades of probability. Steps read as contour lines, even on a projector."""


class Meaning(NamedTuple):
    """What a model's shades stand for, as the title and the ticks of a colour bar."""

    title: str
    ticks: tuple[tuple[float, str], ...]
    """Positions from 0 (palest) to 1 (darkest), and their values."""
    positive: int | None = None
    """The positive class's index, if the bar runs from the other class's darkest to its own."""


def meaning(model: Model, names: list[str]) -> Meaning:
    """Say what the `certainty` of a model's regions measures. `names` are the classes' names."""
    cutoff = model.cutoff
    positive = names[model.classes[cutoff.place]] if cutoff else ""
    if model.measure != "probability":
        what = "score" if model.measure == "score" else "share of the vote"
        title = model.shade_title or f"highest {what} minus the next"
        if cutoff:
            title = f"distance of the {what} for {positive} from the threshold"
        return Meaning(
            title,
            ((0, "0"), (0.5, "0.5"), (1, "≥ 1" if what == "score" or model.shade_title else "1")),
        )
    if cutoff:  # the shades are palest at the threshold, and no longer at even odds
        level = cutoff.level
        inner = (at * level / (at * level + (1 - at) * (1 - level)) for at in (0.25, 0.5, 0.75))
        ticks = ((at / 4, f"{value:.2f}") for at, value in enumerate((0, *inner, 1)))
        return Meaning(f"probability of {positive}", tuple(ticks), cutoff.place)
    even = 1 / len(model.classes)
    ticks = ((at, f"{even + at * (1 - even):.2f}") for at in (0, 0.5, 1))
    return Meaning("probability of the predicted class", tuple(ticks))


def tint_table(classes: np.ndarray, background: np.ndarray, graded: bool) -> np.ndarray:
    """Return (classes, 256) pixels: each class's colour on the background, by certainty."""
    steps = np.arange(256) * LEVELS // 256 / (LEVELS - 1)
    strength = (0.05 + 0.36 * steps if graded else np.full(256, 0.26))[None, :, None]
    rgb = (classes[:, None] * strength + background * (1 - strength)).round().astype(np.uint32)
    return np.uint32(0xFF000000) | rgb[..., 0] << 16 | rgb[..., 1] << 8 | rgb[..., 2]


def shade(
    regions: Regions, other: Regions | None, tints: np.ndarray, line_colour: int, line_radius: int
) -> tuple[np.ndarray, float]:
    """Colour the regions and draw their boundaries.

    Return (height, width) pixels, and the share of them on which `other` differs.
    """
    from lcgui.core.kernels.image import shading

    codes = regions.codes
    certainty = np.empty((0, 0), np.uint8) if regions.certainty is None else regions.certainty
    tied = np.empty((0, 0), bool) if regions.tied is None else regions.tied
    theirs = np.empty((0, 0), np.uint16) if other is None else other.codes
    out = np.empty(codes.shape, np.uint32)
    edges = np.linspace(0, len(out), BANDS + 1).astype(int)
    counts = [0] * BANDS

    def band(index: int) -> None:
        rows = edges[index], edges[index + 1], np.empty(codes.shape[1], np.uint16)
        counts[index] = shading.shade(
            codes, certainty, tied, theirs, tints, line_colour, line_radius, *rows, out
        )

    run_blocks(band, BANDS)
    return out, sum(counts) / codes.size


def edges(labels: np.ndarray, width: int = 1) -> np.ndarray:
    """Return where a picture's labels change, as lines that are so many pixels wide."""
    found = np.zeros(labels.shape, bool)
    found[1:] = labels[1:] != labels[:-1]
    found[:, 1:] |= labels[:, 1:] != labels[:, :-1]
    for _ in range(width - 1):
        found[:-1] |= found[1:].copy()
        found[:, :-1] |= found[:, 1:].copy()
    return found


def trace(pixels: np.ndarray, counts: np.ndarray, colour: int | np.ndarray, opacity: float) -> None:
    """Paint on the pixels, `counts` times at each. Each that is painted may have its own colour."""
    at, channels = np.flatnonzero(counts), pixels.reshape(-1, 1).view(np.uint8)
    left = ((1 - opacity) ** counts.ravel()[at].astype(np.float32))[:, None]
    paint = np.array(colour, np.uint32).reshape(-1, 1).view(np.uint8)
    channels[at] = channels[at] * left + paint * (1 - left) + 0.5


def stamp(places: np.ndarray, kinds: np.ndarray, sprites: np.ndarray, out: np.ndarray) -> None:
    """Draw `sprites[kinds[i]]` at the pixel `places[i]`."""
    from lcgui.core.kernels.image import shading

    edges = (0, len(out) // 2, len(out))
    run_blocks(lambda half: shading.stamp(places, kinds, sprites, *edges[half : half + 2], out), 2)
