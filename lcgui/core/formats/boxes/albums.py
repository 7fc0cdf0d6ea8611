"""A photograph or a folder of them, each paired with its true boxes."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted, escape_undecodable
from lcgui.core.data import scenes
from lcgui.core.features import pictures
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.boxes import reading
from lcgui.core.formats.boxes.reading import Id, TrueBox
from lcgui.core.formats.images import image_file, listing

MOST_PHOTOGRAPHS = 200_000
_BOX_FOLDERS = re.compile(r"annotations?|labels?|xmls?", re.IGNORECASE)
_MASK_FOLDERS = re.compile(r"(ped|.*[\W_])?masks?|segmentation(class|object)", re.IGNORECASE)
_NAME_LISTS = ("classes.txt", "obj.names", "classes.names")
_SCENES = 24


@dataclass(frozen=True, eq=False)
class Photograph:
    name: str
    size: tuple[int, int]
    """Its width and height after it is turned upright."""
    source: Path | np.ndarray
    marked: Sequence[TrueBox] | None = None
    """Its true boxes, or None if it has no annotation."""
    coco_id: Id | None = None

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

    def truth(self, kind: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the (n, 4) true boxes of one kind in pixels, and whether each is ignored."""
        own = [each for each in self.marked or () if each.kind.casefold() == kind]
        boxes = [np.multiply(x.box, self.size * 2 if x.relative else 1) for x in own]
        return np.array(boxes, float).reshape(-1, 4), np.array([x.ignored for x in own], bool)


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
    files = yield from _pictures(path)
    annotations = yield from _AnnotationIndex.near(top, recursive=path.is_dir())
    photographs, broken = [], []
    for done, file in enumerate(files):
        try:
            height, width, _ = image_file.shape_of(file)
        except image_file.BrokenPictureError as error:
            broken.append(str(error))
            continue
        name = escape_undecodable(file.relative_to(top).as_posix())
        photographs.append(Photograph(name, (width, height), file, *annotations.of(file)))
        yield Progress(done, len(files), "Listing photographs")
    if not photographs:
        raise LcguiError(broken[0] if broken else f"There are no pictures in {path}.")
    notes = [f"Left out {counted(len(broken), 'file')}. {broken[0]}"] if broken else []
    if 0 < (unannotated := sum(each.marked is None for each in photographs)) < len(photographs):
        notes.append(f"No true boxes were found for {counted(unannotated, 'photograph')}.")
    inputs = dict.fromkeys([path, *(x if x.parent == top else x.parent for x in annotations.used)])
    outside = (each for each in inputs if path not in each.parents)
    return Album(escape_undecodable(path.name), tuple(photographs), tuple(notes), tuple(outside))


def _pictures(path: Path) -> Task[list[Path]]:
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    for file in map(Path, listing.files(path)):
        masks = any(map(_MASK_FOLDERS.fullmatch, file.relative_to(path).parts[:-1]))
        if image_file.is_picture(file.name) and not masks:
            found.append(file)
        if len(found) > MOST_PHOTOGRAPHS:
            raise LcguiError(f"{path.name} has more than {MOST_PHOTOGRAPHS:,} photographs.")
        yield Progress(0, 0, "Listing photographs")
    return found


def _nearby_files(top: Path, recursive: bool) -> Iterator[str]:
    """The files in a folder, and those in annotation folders up to two levels above it."""
    yield from listing.files(top) if recursive else listing.top_level_files(top)
    for above in (top, *top.parents[:2])[recursive:]:
        with suppress(LcguiError):
            for folder in listing.subfolders(above):
                if _BOX_FOLDERS.fullmatch(folder.name):
                    yield from listing.files(folder)
            yield from (str(above / name) for name in _NAME_LISTS if (above / name).is_file())


_BoxesAndId = tuple[list[TrueBox] | None, Id | None]


class _AnnotationIndex:
    """Finds a photograph's boxes by its name."""

    def __init__(self) -> None:
        self.used: dict[Path, None] = {}
        self._single_files: dict[str, list[Path]] = defaultdict(list)
        self._coco_entries: dict[str, list[tuple[Path, tuple[str, ...], _BoxesAndId]]] = (
            defaultdict(list)
        )
        self._names: list[str] = []

    @classmethod
    def near(cls, top: Path, recursive: bool) -> Task["_AnnotationIndex"]:
        annotations = cls()
        for file in map(Path, _nearby_files(top, recursive)):
            if file.name.lower() in _NAME_LISTS:
                annotations._names = annotations._names or reading.kind_names(file)
            elif file.suffix.lower() in (".txt", ".xml"):
                annotations._single_files[file.stem.casefold()].append(file)
            elif file.suffix.lower() == ".json":
                for parts, entry in reading.read_coco(file).items():
                    annotations._coco_entries["".join(parts[-1:])].append((file, parts, entry))
            yield Progress(0, 0, "Looking for true boxes")
        return annotations

    def of(self, picture: Path) -> _BoxesAndId:
        """Return a picture's true boxes and its COCO id.

        If names repeat, as in train/ and val/, the file with the most similar path is used.
        """
        folders = {part.casefold() for part in picture.parts[:-1]}

        def path_similarity(file: Path, *more: str) -> tuple[bool, int]:
            parts = {part.casefold() for part in (*file.parent.parts, file.stem, *more)}
            return file.parent == picture.parent, len(folders & parts)

        def is_for_another_picture(file: Path) -> bool:
            """Whether the file lies beside a different picture of the same name."""
            return file.parent != picture.parent and (file.parent / picture.name).exists()

        own = (
            file
            for file in self._single_files.get(picture.stem.casefold(), ())
            if not is_for_another_picture(file)
        )
        for file in sorted(own, key=path_similarity, reverse=True):
            if (marked := reading.read_single(file, self._names)) is not None:
                self.used[file] = None
                return marked, None
        if listed := self._coco_entries.get(picture.name.casefold()):
            file, _, entry = max(listed, key=lambda each: path_similarity(each[0], *each[1]))
            self.used[file] = None
            return entry
        return None, None
