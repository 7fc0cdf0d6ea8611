"""A photograph or a folder of them, each paired with its true boxes."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import file_stamp
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted, escape_undecodable
from lcgui.core.data import scenes
from lcgui.core.features import pictures
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.boxes import parts
from lcgui.core.formats.boxes.pairing import AnnotationFiles
from lcgui.core.formats.boxes.reading import Annotation, Id, TrueBox
from lcgui.core.formats.images import image_file, listing
from lcgui.core.formats.images.set_names import SetRole

MOST_PHOTOGRAPHS = 200_000
USUAL_PIXELS = 1_000_000
"""The size to which a larger photograph is reduced by default. It sets the smallest object."""
MASK_FOLDERS = re.compile(r"(ped|.*[\W_])?masks?|segmentation(class|object)", re.IGNORECASE)
_SCENES = 24


class Truth(NamedTuple):
    """A photograph's true boxes of one kind."""

    boxes: np.ndarray
    """(n, 4) in pixels."""
    ignored: np.ndarray
    """(n,) whether each is a crowd or a difficult object."""
    crowds: np.ndarray

    @property
    def objects(self) -> np.ndarray:
        """The boxes to learn from: those that are neither ignored nor empty."""
        return self.boxes[~self.ignored & (self.boxes[:, 2:] > self.boxes[:, :2]).all(1)]


@dataclass(frozen=True, eq=False)
class Photograph:
    name: str
    size: tuple[int, int]
    """Its width and height after it is turned upright."""
    source: Path | np.ndarray
    marked: Sequence[TrueBox] | None = None
    """Its true boxes, or None if it has no annotation."""
    coco_id: Id | None = None
    part: SetRole | None = None
    """The part of its set that it belongs to. None unless the set has a training part and more."""

    @cached_property
    def sha256(self) -> str:
        if isinstance(self.source, np.ndarray):
            return hashlib.sha256(self.source.tobytes()).hexdigest()
        try:
            with self.source.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise image_file.BrokenPictureError(self.source, str(error.strerror)) from error

    def pixels(self, shape: Shape) -> np.ndarray:
        if isinstance(self.source, np.ndarray):
            return pictures.fitted(pictures.as_image(self.source), shape)
        return image_file.read(self.source, shape)[0]

    def decoded(self, zoom: float) -> Image.Image:
        """Decode it at `zoom`. It is never enlarged, nor reduced below `USUAL_PIXELS`."""
        zoom = min(max(zoom, math.sqrt(USUAL_PIXELS / math.prod(self.size))), 1)
        width, height = (max(round(side * zoom), 1) for side in self.size)
        return pictures.as_image(self.pixels((height, width, 3)))

    def crop(self, picture: Image.Image, window: np.ndarray, shape: Shape) -> np.ndarray:
        """Cut a window out of the `decoded` picture. Outside it, its edge is repeated."""
        height, width, _ = shape
        box = window * np.tile(np.divide(picture.size, self.size), 2)
        reach = math.ceil((box[3] - box[1]) / height) + 1
        start, stop = np.floor(box[:2]).astype(int) - reach, np.ceil(box[2:]).astype(int) + reach
        low = start.clip(0, np.subtract(picture.size, 1))
        high = stop.clip(low + 1, picture.size)
        part = np.asarray(picture.crop((*low.tolist(), *high.tolist())))
        for axis, at in enumerate((1, 0)):
            part = part.take(np.arange(start[at], stop[at]) - low[at], axis, mode="clip")
        inner = tuple((box - np.tile(start, 2)).tolist())
        cut = Image.fromarray(part).resize((width, height), Image.Resampling.BILINEAR, inner)
        return pictures.fitted(cut, shape)

    def crop_name(self, window: np.ndarray) -> str:
        return f"{self.name} at {window[0]:.0f}, {window[1]:.0f}"

    def truth(self, kind: str) -> Truth:
        own = [each for each in self.marked or () if each.kind.casefold() == kind]
        boxes = [np.multiply(x.box, self.size * 2 if x.relative else 1) for x in own]
        flags = np.array([(x.ignored, x.crowd) for x in own], bool).reshape(-1, 2)
        return Truth(np.array(boxes, float).reshape(-1, 4), *flags.T)


@dataclass(frozen=True, eq=False)
class Album:
    name: str
    photographs: tuple[Photograph, ...]
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    """The files and folders that it was read from. No output may replace them."""

    @cached_property
    def annotated(self) -> list[Photograph]:
        return [each for each in self.photographs if each.marked is not None]

    @cached_property
    def kinds(self) -> list[str]:
        return sorted({x.kind.casefold() for each in self.annotated for x in each.marked or ()})

    @cached_property
    def test_part(self) -> SetRole | None:
        """The part that tests: the test part if it has true boxes, or else the validation part."""
        found = {each.part for each in self.photographs if each.marked}
        return "test" if "test" in found else "validation" if "validation" in found else None

    def kind(self, chosen: str | None, positive: str) -> str:
        """Return the kind of box that is the object.

        That is the chosen kind, or else the only kind, or else the kind named as the positive
        class.
        """
        name = (chosen or (self.kinds[0] if len(self.kinds) == 1 else positive)).casefold()
        if name in self.kinds or not self.kinds:
            return name
        raise LcguiError(
            f"No true box is a “{name}”: they are {', '.join(self.kinds[:20])}. Say which is the "
            "object, with --object or under Object in the window."
        )


def distinct(photographs: Sequence[Photograph], kind: str) -> list[Photograph]:
    """Keep one of each set of identical files: the one with the most true boxes of a kind.

    Some sets hold every photograph twice, once for each form of annotation.
    """
    stamps = [(file_stamp(x.source) if isinstance(x.source, Path) else None) for x in photographs]
    sizes = Counter(stamp.size for stamp in stamps if stamp)
    kept: dict[object, Photograph] = {}
    for each, stamp in zip(photographs, stamps, strict=True):
        key = each.sha256 if stamp and sizes[stamp.size] > 1 else each
        kept[key] = max(kept.get(key, each), each, key=lambda x: len(x.truth(kind).boxes))
    return list(kept.values())


def synthetic() -> Task[Album]:
    photographs = []
    for number in range(1, _SCENES + 1):
        picture, boxes = scenes.street(number)
        marked = [TrueBox("person", box) for box in boxes]
        photographs.append(Photograph(f"Synthetic scene {number}", scenes.SIZE, picture, marked))
        yield Progress(number, _SCENES, "Drawing synthetic scenes")
    return Album("Synthetic scenes", tuple(photographs))


def read(path: Path) -> Task[Album]:
    """List the photographs at a path, with their true boxes.

    Only the pictures' headers are read. A damaged picture is left out, with a note.
    """
    path = path.expanduser().absolute()
    if not path.exists():
        raise LcguiError(f"There is no file or folder {path}.")
    top = path if path.is_dir() else path.parent
    files = []
    for file in picture_files(path):
        files.append(file)
        if len(files) > MOST_PHOTOGRAPHS:
            raise LcguiError(f"{path.name} has more than {MOST_PHOTOGRAPHS:,} photographs.")
        yield Progress(0, 0, "Listing photographs")
    annotations = yield from AnnotationFiles.near(top, recursive=path.is_dir())
    found = yield from annotations.of_all(files)
    roles = parts.of_pictures(top, files, annotations)
    photographs, broken, changes = [], [], Counter[str]()
    for done, file in enumerate(files):
        try:
            height, width, _ = image_file.shape_of(file)
        except image_file.BrokenPictureError as error:
            broken.append(str(error))
            continue
        name = escape_undecodable(file.relative_to(top).as_posix())
        photograph = Photograph(name, (width, height), file, part=roles.get(file))
        if annotation := found.get(file):
            marked, change = _fitted_boxes(annotation, file, width, height)
            changes[change] += 1
            photograph = replace(photograph, marked=marked, coco_id=annotation.coco_id)
        photographs.append(photograph)
        yield Progress(done, len(files), "Listing photographs")
    if not photographs:
        raise LcguiError(broken[0] if broken else f"There are no pictures in {path}.")
    notes = [f"Left out {counted(len(broken), 'file')}. {broken[0]}"] if broken else []
    if 0 < (unannotated := sum(each.marked is None for each in photographs)) < len(photographs):
        notes.append(f"No true boxes were found for {counted(unannotated, 'photograph')}.")
    notes += [f"The boxes of {counted(n, 'photograph')} {x}." for x, n in changes.items() if x]
    notes += annotations.notes
    used = annotations.file_of.values()
    inputs = dict.fromkeys([path, *(x if x.parent == top else x.parent for x in used)])
    outside = (each for each in inputs if path not in each.parents)
    return Album(escape_undecodable(path.name), tuple(photographs), tuple(notes), tuple(outside))


def picture_files(path: Path) -> Iterator[Path]:
    """Yield the pictures at a path, except those in folders of masks."""
    if not path.is_dir():
        yield path
    for file in map(Path, filter(image_file.is_picture, listing.files(path))):
        if not any(map(MASK_FOLDERS.fullmatch, file.relative_to(path).parts[:-1])):
            yield file


def _fitted_boxes(
    annotation: Annotation, file: Path, width: int, height: int
) -> tuple[list[TrueBox], str]:
    """Move boxes from the picture size that their file states to the upright photograph.

    Also returns what was done to them, as the end of a sentence.
    """
    boxes, stated = annotation.boxes, annotation.size
    if not boxes or not all(0 < side < np.inf for side in stated) or stated == (width, height):
        return boxes, ""
    shares = np.array([each.box for each in boxes]) / (stated * 2)
    if shares.max() > 1.1:  # they were not drawn on a picture of that size
        return boxes, ""
    change = "were scaled, since their files state another picture size"
    if (stated[0] - stated[1]) * (width - height) < 0:
        with Image.open(file) as picture:
            orientation = picture.getexif().get(ExifTags.Base.Orientation)
        if orientation in (5, 6, 7, 8):
            change, shares = "were turned upright with the pictures", shares[:, [1, 0, 3, 2]]
            if orientation in (6, 7):
                shares[:, [0, 2]] = 1 - shares[:, [2, 0]]
            if orientation in (7, 8):
                shares[:, [1, 3]] = 1 - shares[:, [3, 1]]
        elif stated == (height, width):  # some tools write the two sides in the wrong order
            return boxes, ""
    moved = (shares * (width, height, width, height)).tolist()
    return [replace(x, box=tuple(box)) for x, box in zip(boxes, moved, strict=True)], change
