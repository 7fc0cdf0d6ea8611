"""Reading a folder of pictures, or one picture to predict."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median_low

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.choices import Depth
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.features import pictures
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.declaration import Format, Pictures, ReadRequest
from lcgui.core.formats.images import bit_depth, image_file, labelling, listing, sets
from lcgui.core.formats.images.image_file import BrokenPictureError
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.class_names import classes_of

LARGEST_AREA = 128 * 128
"""The number of pixels to which larger pictures are reduced, roughly."""
_SMALLEST_AREA = 32 * 32
"""The fewest pixels to which pictures are reduced in order to fit the size limit."""
_SAMPLED_FILES = 256


def _common_shape(files: Sequence[str]) -> Task[Shape]:
    """Choose one shape for all the pictures: the median size, reduced if it is large."""
    shapes: list[Shape] = []
    step = math.ceil(len(files) / _SAMPLED_FILES)
    for index in sorted(range(len(files)), key=lambda index: index % step):
        if shapes and index % step:  # past the even sample, look only until one can be read
            break
        with suppress(BrokenPictureError):
            shapes.append(image_file.shape_of(files[index]))
        yield Progress(0, 0, "Measuring pictures")
    if not shapes:
        image_file.shape_of(files[0])  # raises, with the reason
    heights, widths, channels = zip(*shapes, strict=True)
    height, width = median_low(heights), median_low(widths)
    most_pixels = max(limits.VALUES // (3 * len(files)), _SMALLEST_AREA)
    factor = min(math.sqrt(min(LARGEST_AREA, most_pixels) / (height * width)), 1)
    return max(int(height * factor), 1), max(int(width * factor), 1), max(channels)


def _decode(
    files: Sequence[str], shape: Shape, depth: Depth, bits: int
) -> Task[tuple[np.ndarray, list[Shape], dict[int, BrokenPictureError], int]]:
    """Read the pictures on all cores.

    Returns the readable pictures, their original shapes, the error of each other one, and the bit
    depth.
    """
    images = np.empty((len(files), *shape), np.uint8)
    shapes: dict[int, Shape] = {}
    broken: dict[int, BrokenPictureError] = {}
    used = np.zeros(len(files), int)

    def work(rows: Iterator[int]) -> Iterator[float]:
        for row in rows:
            try:
                images[row], shapes[row], used[row] = image_file.read(
                    files[row], shape, depth, bits
                )
            except BrokenPictureError as error:
                shapes.pop(row, None)
                broken[row] = BrokenPictureError(files[row], error.reason)  # without its pixels
            yield 1

    yield from run_workers(work, range(len(files)), "Reading pictures")
    bits = int(used.max())
    if dark := np.flatnonzero((used > 0) & (used < bits)).tolist():  # one scale for all
        yield from run_workers(work, dark, "Reading pictures")
    if not shapes:
        raise broken[0]
    if broken:  # remove their rows in place: a copy would double the memory
        for target, row in enumerate(row for row in range(len(files)) if row not in broken):
            images[target] = images[row]
    return images[: len(shapes)], list(shapes.values()), dict(sorted(broken.items())), bits


def read(source: Source, request: ReadRequest) -> Task[Pictures]:
    path, like, labelled = source.path, request.like, request.labelled
    if path.is_dir():
        found = yield from labelling.find_labels(path, request)
    elif labelled:
        raise LcguiError(
            f"{path.name} is one picture. To learn from pictures, open a folder that has a "
            "folder for each class."
        )
    else:
        found = labelling.LabelledPictures(path.parent, [str(path)], [None])
    top, files, notes = found.top, found.files, found.notes
    if not files:
        raise LcguiError(f"There are no pictures in {path.name}.")
    given = [label for label in dict.fromkeys(found.labels) if label is not None]
    classes, of_label = classes_of(given)
    code = dict(zip([*given, None], [*of_label, UNLABELLED], strict=True))
    codes = np.array([code[label] for label in found.labels])
    limits.check_size(path.name, len(files), classes=len(classes))

    shape = pictures.wanted_shape(like) if like else (yield from _common_shape(files))
    while True:
        limits.check_size(path.name, len(files), math.prod(shape))
        images, shapes, broken, bits = yield from _decode(
            files, shape, request.options.depth, bit_depth.bits_of(like)
        )
        channels = max(original[2] for original in shapes)
        if like or channels <= shape[2]:
            break
        shape = (*shape[:2], channels)  # the sample missed the few that are in colour

    resized = sum(original[:2] != shape[:2] for original in shapes)
    notes.append(
        f"The pictures are {pictures.described(shape)}"
        + (
            f"; {resized:,} of {len(shapes):,} had another size and were resized."
            if resized
            else "."
        )
    )
    if bits not in (0, 16):
        notes.append(f"Their values fit in {bits} bits, so {2**bits - 1:,} is white.")
    named = zip(listing.relative((files[row] for row in broken), top), broken.values(), strict=True)
    notes += listing.left_out_note(
        "broken picture", [f"{name} ({error.reason})" for name, error in named]
    )
    codes = np.delete(codes, list(broken))
    readable = (file for row, file in enumerate(files) if row not in broken)
    names = tuple(listing.relative(readable, top))
    layout_fields = {"label": found.column, "brightness": (0, 2**bits - 1) if bits else None}
    return Pictures(images, codes, classes, names, tuple(notes), layout_fields)


def recognises(source: Source) -> bool:
    path = source.path
    if not source.is_folder:
        return image_file.is_picture(path.name)
    return listing.has_pictures(path) or any(map(listing.has_pictures, listing.subfolders(path)))


def test_set(source: Source) -> Path | None:
    return sets.test_set(sets.open_set(source.path)) if source.is_folder else None


def companions(source: Source) -> list[Path]:
    return sets.label_tables(source.path) if source.is_folder else []


FORMAT = Format("pictures", recognises, read, test_set, companions)
