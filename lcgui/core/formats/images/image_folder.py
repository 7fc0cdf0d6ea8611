"""A folder of class folders of pictures; for prediction, also a flat folder or one picture."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from statistics import median_low

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import paced
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.features import pictures
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.declaration import Format, Pictures, Request
from lcgui.core.formats.images import class_folders, image_file
from lcgui.core.formats.images.image_file import BrokenPictureError
from lcgui.core.formats.source import Source
from lcgui.core.formats.tables.class_names import classes_of

LARGEST_AREA = 128 * 128
"""Larger pictures are reduced to about this many pixels."""
_SMALLEST_AREA = 32 * 32
"""To fit the size limit, pictures are reduced further, but not below this."""
_SURVEYED = 256


_is_number = re.compile(r"[+-]?[0-9]{1,15}").fullmatch


def _common_shape(files: Sequence[str]) -> Task[Shape]:
    """The size of most pictures, or else the median one, reduced if it is large."""
    shapes: list[Shape] = []
    step = math.ceil(len(files) / _SURVEYED)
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
    room = max(limits.VALUES // (3 * len(files)), _SMALLEST_AREA)
    factor = min(math.sqrt(min(LARGEST_AREA, room) / (height * width)), 1)
    return max(int(height * factor), 1), max(int(width * factor), 1), max(channels)


def _decode(
    files: Sequence[str], shape: Shape
) -> Task[tuple[np.ndarray, list[Shape], dict[int, BrokenPictureError]]]:
    """The pictures that can be read, the shapes that they had, and why each other one cannot."""
    images = np.empty((len(files), *shape), np.uint8)
    shapes: list[Shape] = []
    broken: dict[int, BrokenPictureError] = {}

    def work(rows: Iterator[int]) -> Iterator[float]:
        for row in rows:
            try:
                images[row], own = image_file.read(files[row], shape)
                shapes.append(own)
            except BrokenPictureError as error:
                broken[row] = BrokenPictureError(files[row], error.reason)  # without its pixels
            yield 1

    yield from paced(work, range(len(files)), "Reading pictures")
    if not shapes:
        raise broken[0]
    if broken:  # close the gaps in place: a copy would double the memory
        for target, row in enumerate(row for row in range(len(files)) if row not in broken):
            images[target] = images[row]
    return images[: len(shapes)], shapes, dict(sorted(broken.items()))


def read(source: Source, request: Request) -> Task[Pictures]:
    path, like, labelled = source.path, request.like, request.labelled
    groups: class_folders.Groups
    if path.is_dir():
        top, groups, notes, spellings = yield from class_folders.survey(path, labelled)
    elif labelled:
        raise LcguiError(
            f"{path.name} is one picture. To learn from pictures, open a folder that has a "
            "folder for each class."
        )
    else:
        top, groups, notes, spellings = path.parent, {None: [str(path)]}, [], {}
    files = [file for group in groups.values() for file in group]
    if not files:
        raise LcguiError(f"There are no pictures in {path.name}.")
    classes: list
    if None in groups:
        classes, codes = [], np.full(len(files), UNLABELLED)
    else:
        names = [folder.name for folder in groups if folder]
        names = [spellings.get(name.lower(), name) for name in names]
        numbered = all(map(_is_number, names))
        classes, of_group = classes_of([int(name) if numbered else name for name in names])
        codes = np.repeat(of_group, [len(group) for group in groups.values()])
    limits.check_size(path.name, len(files), classes=len(classes))

    shape = pictures.wanted_shape(like) if like else (yield from _common_shape(files))
    while True:
        limits.check_size(path.name, len(files), math.prod(shape))
        images, shapes, broken = yield from _decode(files, shape)
        channels = max(own[2] for own in shapes)
        if like or channels <= shape[2]:
            break
        shape = (*shape[:2], channels)  # the survey missed the few that are in colour

    resized = sum(own[:2] != shape[:2] for own in shapes)
    notes.append(
        f"The pictures are {pictures.described(shape)}"
        + (
            f"; {resized:,} of {len(shapes):,} had another size and were resized."
            if resized
            else "."
        )
    )
    named = zip(
        class_folders.relative((files[row] for row in broken), top), broken.values(), strict=True
    )
    notes += class_folders.left_out(
        "broken picture", [f"{name} ({error.reason})" for name, error in named]
    )
    codes = np.delete(codes, list(broken))
    whole = (file for row, file in enumerate(files) if row not in broken)
    return Pictures(images, codes, classes, tuple(class_folders.relative(whole, top)), tuple(notes))


FORMAT = Format("pictures", class_folders.recognises, read, class_folders.test_set)
