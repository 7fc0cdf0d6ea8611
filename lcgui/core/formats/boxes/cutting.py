"""Cutting crops of the object and of the background out of annotated photographs."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import Task
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.boxes import geometry
from lcgui.core.formats.boxes.albums import Photograph, Truth
from lcgui.core.formats.images.image_file import BrokenPictureError

MOST_OBJECTS = 1000
BACKGROUND_CROPS, _MOST_EACH = 4000, 100
"""The number of background crops in all, and the most from one photograph."""
OBJECT_OVERLAP = 0.3
"""The least overlap with a true box at which a box may be the object."""
LEAST_SIZE = 0.5
"""The smallest object to learn from, as a share of the smallest that is looked for."""
_OBJECT_SIDE = 40
"""The most pixels that the object has in a crop, as the side of a square."""
_MOST_ZOOM = 2.0
_CELL = 8


@dataclass(frozen=True, eq=False)
class Cut:
    picture: np.ndarray
    is_object: bool
    window: np.ndarray


def window_for(boxes: np.ndarray) -> tuple[Shape, float]:
    """Choose the crops' shape, in which a box of the median proportions has the default margin.

    Also returns the zoom of a photograph at which nine boxes in ten are large enough to find.
    """
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    side = min(_OBJECT_SIDE, _MOST_ZOOM * np.median(np.sqrt(widths * heights)))
    stretch = math.sqrt(np.clip(np.median(widths / heights), 1 / 8, 8))
    inner = np.array([side / stretch, side * stretch])
    margin = geometry.MARGIN * inner.min() / (1 - 2 * geometry.MARGIN)
    height, width = (max(round(each / _CELL), 4) * _CELL for each in inner + 2 * margin)
    shape = height, width, 3
    zoom = height / np.quantile(geometry.sizes(_windows_around(boxes, shape))[:, 1], 0.1)
    return shape, round(min(float(zoom), _MOST_ZOOM), 3)


def _windows_around(boxes: np.ndarray, shape: Shape) -> np.ndarray:
    place = geometry.default_place(shape)
    return np.reshape([geometry.window_around(box, place, shape) for box in boxes], (-1, 4))


def _sharp_windows(boxes: np.ndarray, shape: Shape, zoom: float) -> np.ndarray:
    """Return the windows around those boxes that are large enough to learn from."""
    windows = _windows_around(boxes, shape)
    return windows[geometry.sizes(windows)[:, 1] * zoom >= LEAST_SIZE * shape[0]]


def is_background(boxes: np.ndarray, truth: Truth) -> np.ndarray:
    """Return whether each box is clear of every object, and touches no ignored one."""
    on_object = geometry.overlaps(boxes, truth.boxes) >= OBJECT_OVERLAP
    on_ignored = (geometry.shared(boxes, truth.boxes) > 0) & truth.ignored
    return (on_object | on_ignored).sum(1) == 0


def _background_windows(
    photograph: Photograph, kind: str, shape: Shape, zoom: float, count: int, seed: int
) -> np.ndarray:
    """Draw windows that show no object.

    Up to half are around boxes of other kinds, which often look like the object. A quarter of the
    rest lie on an object, but are too small, too large or off its centre, so that a part is not
    taken for the whole.
    """
    size, truth = photograph.size, photograph.truth(kind)
    draw = random.Random(seed).random  # unlike NumPy's, its numbers are the same in every version
    draws = np.array([draw() for _ in range(12 * count)]).reshape(-1, 3)
    place, window = geometry.default_place(shape), np.array([shape[1], shape[0]])
    largest = (size / (window * (place[2:] - place[:2]))).min()
    smallest = min(1 / zoom, largest)
    sides = window * smallest * (largest / smallest) ** (draws[:, :1] ** 2)
    centres = draws[:, 1:] * size
    if len(around := _windows_around(truth.objects, shape)):
        near = slice(0, None, 4)
        around = np.resize(around, (len(draws[near]), 4))
        sides[near] = geometry.sizes(around)[:, :2] * 2 ** (3 * draws[near, :1] - 1.75)
        centres[near] = around[:, :2] + draws[near, 1:] * geometry.sizes(around)[:, :2]
    kinds = sorted({each.kind.casefold() for each in photograph.marked or ()} - {kind})
    others = [box for each in kinds for box in photograph.truth(each).objects]
    others.sort(key=lambda _: draw())
    drawn = np.c_[centres - sides / 2, centres + sides / 2]
    windows = np.r_[_sharp_windows(np.array(others), shape, zoom)[: count // 2], drawn].round(2)
    boxes = (geometry.corners(windows) + place * geometry.sizes(windows)).clip(0, size * 2)
    return windows[is_background(boxes, truth) & (geometry.areas(boxes) > 0)][:count]


def cut(
    photographs: Sequence[Photograph], kind: str, shape: Shape, zoom: float
) -> Task[tuple[list[list[Cut]], list[str]]]:
    """Return each photograph's crops, and the error of each that is damaged.

    Each object is also mirrored. The same photographs always give the same crops.
    """
    truths = [each.truth(kind) for each in photographs]
    backgrounds = min(math.ceil(BACKGROUND_CROPS / len(photographs)), _MOST_EACH)
    counts, objects = np.array([len(each.objects) for each in truths]), 1
    while objects < counts.max() and counts.clip(0, objects + 1).sum() <= MOST_OBJECTS:
        objects += 1
    cuts: list[list[Cut]] = [[] for _ in photographs]
    broken: dict[int, str] = {}

    def cuts_of(number: int) -> Iterator[Cut]:
        photograph, truth = photographs[number], truths[number]
        picture = photograph.decoded(zoom)
        for window in _sharp_windows(truth.objects, shape, zoom)[:objects]:
            crop = photograph.crop(picture, window, shape)
            yield from (Cut(each, True, window) for each in (crop, crop[:, ::-1]))
        for window in _background_windows(photograph, kind, shape, zoom, backgrounds, number):
            yield Cut(photograph.crop(picture, window, shape), False, window)

    def work(numbers: Iterator[int]) -> Iterator[float]:
        for number in numbers:
            try:
                cuts[number] = list(cuts_of(number))
            except BrokenPictureError as error:
                broken[number] = str(error)
            yield 1

    yield from run_workers(work, range(len(photographs)), "Cutting crops from the photographs")
    return cuts, [broken[number] for number in sorted(broken)]
