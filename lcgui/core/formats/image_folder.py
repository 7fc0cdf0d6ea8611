"""A folder of class folders of pictures; for prediction, also a flat folder or one picture."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median_low

import numpy as np

from lcgui.core import limits, pictures
from lcgui.core.dataset import UNLABELLED, Dataset, Layout, ReadOptions
from lcgui.core.errors import LcguiError
from lcgui.core.formats import folders, image_file
from lcgui.core.formats.image_file import BrokenPictureError, is_picture
from lcgui.core.formats.labels import classes_of
from lcgui.core.pacing import paced
from lcgui.core.tasks import Progress, Task

LARGEST_AREA = 128 * 128
"""Larger pictures are reduced to about this many pixels."""
_SMALLEST_AREA = 32 * 32
"""To fit the size limit, pictures are reduced further, but not below this."""
_SURVEYED = 256
_PEEKED = 2000
_NAMED = 10

_TRAIN = ("train", "training")
_TEST = ("test", "testing", "val", "valid", "validation")
_is_number = re.compile(r"[+-]?[0-9]{1,15}").fullmatch
_SIGNS = ("pos", "neg", "positive", "negative", "positives", "negatives")


def _files(folder: Path) -> Iterator[str]:
    """Every file at any depth that is not hidden, in natural order."""
    for parent, children, names in os.walk(folder):
        children[:] = sorted(filter(folders.visible, children), key=folders.natural)
        for name in sorted(filter(folders.visible, names), key=folders.natural):
            yield f"{parent}{os.sep}{name}"


def _loose(folder: Path) -> list[str]:
    return [str(entry) for entry in folders.entries(folder) if entry.is_file()]


def _subfolders(folder: Path) -> list[Path]:
    return [entry for entry in folders.entries(folder) if entry.is_dir()]


def _has_pictures(files: Iterable[str]) -> bool:
    """Whether there are pictures, other than a stray one among files of another kind."""
    seen = [is_picture(file) for file, _ in zip(files, range(_PEEKED), strict=False)]
    return sum(seen) > len(seen) // 20


def _part(folder: Path, names: Sequence[str]) -> Path | None:
    """The first subfolder with one of these names that has class folders of pictures."""
    found = {child.name.lower(): child for child in _subfolders(folder)}
    for name in names:
        if name in found and any(_has_pictures(_files(each)) for each in _subfolders(found[name])):
            return found[name]
    return None


def _unwrapped(folder: Path) -> Path:
    """The folder itself, or the only one inside it, as unzipping leaves it."""
    inside = _subfolders(folder)
    wrapper = len(inside) == 1 and not inside[0].is_symlink() and _subfolders(inside[0])
    return _unwrapped(inside[0]) if wrapper else folder


def recognises(path: Path) -> bool:
    if not path.is_dir():
        return is_picture(path.name)
    return _has_pictures(_files(path)) or any(
        _has_pictures(_files(folder)) for folder in _subfolders(path)
    )


def find_test(path: Path) -> Path | None:
    if not path.is_dir():
        return None
    if _part(top := _unwrapped(path), _TRAIN):
        return _part(top, _TEST)
    whole = path.absolute()
    return _part(whole.parent, _TEST) if whole.name.lower() in _TRAIN else None


def _spellings(top: Path) -> dict[str, str]:
    """Class names by their lower case, where letter case must not tell classes apart."""
    training = _part(top.absolute().parent, _TRAIN) if top.name.lower() in _TEST else None
    names = [folder.name for folder in _subfolders(training)] if training else []
    counts = Counter(name.lower() for name in names)
    trained = {name.lower(): name for name in names if counts[name.lower()] == 1}
    # "Pos" would sort before "neg", and the later class is the positive one.
    return trained | {name: name for name in _SIGNS}


def _listed(noun: str, names: Sequence[str], why: str = "") -> list[str]:
    """A note on what was left out, if anything was."""
    if not names:
        return []
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    count = f"{len(names):,} {noun}{'s' if len(names) > 1 else ''}"
    return [f"Left out {count}{why}: {', '.join(names[:_NAMED])}{more}."]


def _gather(top: Path, labelled: bool) -> Task[tuple[dict[Path | None, list[str]], list[str]]]:
    """The picture files of each class folder (under None if there are no classes), and notes."""
    groups: dict[Path | None, list[str]] = {}
    stray: list[str] = []
    empty: list[str] = []
    for folder in _subfolders(top):
        files: list[str] = []
        for count, file in enumerate(_files(folder)):
            (files if is_picture(file) else stray).append(file)
            if count % 5000 == 0:
                yield Progress(0, 0, f"Listing {folder.name}")
        if files:
            groups[folder] = files
        else:
            empty.append(folder.name)
    loose: list[str] = []
    for file in _loose(top):
        (loose if is_picture(file) else stray).append(file)
    splits = groups and {folder.name.lower() for folder in groups if folder} <= {*_TRAIN, *_TEST}
    if labelled and (splits or not groups):
        raise LcguiError(
            f"The pictures in {top.name} have no classes. Put each class's pictures in a folder "
            "of its own, named after the class."
        )
    if not labelled and (loose or splits):
        groups, loose = {None: loose + [file for files in groups.values() for file in files]}, []
    return groups, [
        *_listed("picture", _relative(loose, top), " outside the class folders"),
        *_listed("file", _relative(stray, top), " of another kind"),
        *_listed("folder", empty, " with no pictures"),
    ]


def _relative(files: Iterable[str], top: Path) -> list[str]:
    return [file.removeprefix(f"{top}{os.sep}") for file in files]


def _common_shape(files: Sequence[str]) -> Task[pictures.Shape]:
    """The size of most pictures, or else the median one, reduced if it is large."""
    shapes: list[pictures.Shape] = []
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
    files: Sequence[str], shape: pictures.Shape
) -> Task[tuple[np.ndarray, list[pictures.Shape], dict[int, BrokenPictureError]]]:
    """The pictures that can be read, the shapes that they had, and why each other one cannot."""
    images = np.empty((len(files), *shape), np.uint8)
    shapes: list[pictures.Shape] = []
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


def read(path: Path, options: ReadOptions, like: Layout | None, labelled: bool) -> Task[Dataset]:
    groups: dict[Path | None, list[str]]
    if path.is_dir():
        top = _unwrapped(path)
        training = _part(top, _TRAIN)
        groups, notes = yield from _gather(training or top, labelled)
        if training:
            test = _part(top, _TEST)
            roles = f", and {test.name} is the test set" if test else ""
            unused = [each.name for each in _subfolders(top) if each not in (training, test)]
            notes[:0] = [f"The folder {training.name} is the training set{roles}."]
            notes += _listed("folder", unused, f" beside {training.name}")
        spellings = _spellings(training or top)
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
    named = zip(_relative((files[row] for row in broken), top), broken.values(), strict=True)
    notes += _listed("broken picture", [f"{name} ({error.reason})" for name, error in named])
    codes = np.delete(codes, list(broken))
    data = yield from pictures.dataset_from_images(images, codes, classes, options, like)
    return replace(data, notes=tuple(notes))
