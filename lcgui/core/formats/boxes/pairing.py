"""Finding the annotation files near some photographs, and which belongs to which."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats.boxes import reading
from lcgui.core.formats.boxes.reading import Annotation
from lcgui.core.formats.images import listing
from lcgui.core.formats.images.set_names import role_in_name

_BOX_FOLDERS = re.compile(r"annot(ation)?s?|labels?|xmls?", re.IGNORECASE)
_NAME_FILES = ("classes.txt", ".names", ".yaml", ".yml")
_ENDINGS = (".txt", ".xml", ".json", *_NAME_FILES)


def _nearby_files(top: Path, recursive: bool) -> Iterator[str]:
    """The files in a folder, and those in annotation folders up to two levels above it."""
    yield from listing.files(top) if recursive else listing.top_level_files(top)
    for above in (top, *top.parents[:2])[recursive:]:
        with suppress(LcguiError):
            folders = [x for x in listing.subfolders(above) if _BOX_FOLDERS.fullmatch(x.name)]
            for folder in folders:
                yield from listing.files(folder)
            yield from listing.top_level_files(above, _NAME_FILES)


class AnnotationFiles:
    """Finds a photograph's annotation by its name."""

    def __init__(self) -> None:
        self.file_of: dict[Path, Path] = {}
        """The annotation file that each picture was given."""
        self.single_files: dict[str, list[Path]] = defaultdict(list)
        """The text and XML files, by their names in lower case without the suffix."""
        self.name_files: list[Path] = []
        """The files that may name YOLO's classes, those within the opened folder first."""
        self.notes: list[str] = []
        self._coco: dict[str, list[tuple[Path, PureWindowsPath, Annotation]]] = defaultdict(list)
        self._names = cache(self._nearest_names)
        self._rival_folders = cache(_rival_folders)

    @classmethod
    def near(cls, top: Path, recursive: bool) -> Task["AnnotationFiles"]:
        found = cls()
        files = (x for x in _nearby_files(top, recursive) if x.lower().endswith(_ENDINGS))
        for file in map(Path, files):
            if file.name.lower().endswith(_NAME_FILES):
                found.name_files.append(file)
            if file.suffix.lower() in (".txt", ".xml"):
                found.single_files[file.stem.casefold()].append(file)
            elif file.suffix.lower() == ".json":
                try:
                    for listed, annotation in reading.read_coco(file).items():
                        found._coco[listed.name.casefold()].append((file, listed, annotation))
                except reading.DetectionsFileError as error:
                    found.notes.append(str(error))
            yield Progress(0, 0, "Looking for true boxes")
        return found

    def __bool__(self) -> bool:
        return bool(self.single_files or self._coco)

    def _nearest_names(self, folder: Path) -> dict[str, str]:
        """Read the class names for a folder of labels, from the nearest file that has any."""
        above = {folder, *folder.parents}
        files = sorted(self.name_files, key=lambda file: -len(above.intersection(file.parents)))
        return next(filter(None, map(reading.kind_names, files)), {})

    def of_all(self, pictures: Sequence[Path]) -> Task[dict[Path, Annotation]]:
        """Return the annotations of the pictures that have one.

        In a folder with YOLO labels, a picture with no label file has no objects.
        """
        found = {}
        for done, picture in enumerate(pictures):
            if annotation := self.of(picture):
                found[picture] = annotation
            yield Progress(done, len(pictures), "Reading the true boxes")
        yolo = {x.parent for x, y in found.items() if any(box.relative for box in y.boxes)}
        if empty := [x for x in pictures if x not in found and x.parent in yolo]:
            self.notes.append(
                "Assumed to show no object, because they have no YOLO label file: "
                f"{counted(len(empty), 'photograph')}."
            )
        return found | dict.fromkeys(empty, Annotation([]))

    def of(self, picture: Path) -> Annotation | None:
        """Return a picture's annotation.

        If names repeat, as in train/ and val/, the file with the most similar path is used.
        """
        candidates: list[tuple[Path, PureWindowsPath, Annotation | None]] = [
            (file, PureWindowsPath(picture.name), None)
            for file in self.single_files.get(picture.stem.casefold(), ())
        ]
        candidates += self._coco.get(picture.name.casefold(), ())
        folders = {part.casefold() for part in picture.parent.parts}

        def similarity(candidate: tuple[Path, PureWindowsPath, Annotation | None]) -> tuple:
            file, listed, entry = candidate
            names = {part.casefold() for part in (*file.parent.parts, file.stem, *listed.parts)}
            return entry is None, file.parent == picture.parent, len(folders & names)

        for file, listed, entry in sorted(candidates, key=similarity, reverse=True):
            hints = (file.stem, *listed.parent.parts) if entry else ()
            if self._is_for_another_picture(file, hints, picture):
                continue
            if annotation := entry or reading.read_single(file, self._names(file.parent)):
                self.file_of[picture] = file
                return annotation
        return None

    def _is_for_another_picture(self, file: Path, hints: tuple[str, ...], picture: Path) -> bool:
        """Whether a file lies beside, or names the folder of, a different picture of this name.

        `hints` are a COCO file's own name, and the folders in the path that it lists.
        """
        is_here = file.parent == picture.parent or picture.parent.name in hints[1:]
        if not is_here and (file.parent / picture.name).exists():
            return True
        rivals = self._rival_folders(file.parent, hints, picture.parent)
        return any((folder / picture.name).exists() for folder in rivals)


def _rival_folders(place: Path, hints: tuple[str, ...], folder: Path) -> list[Path]:
    """Return the folders of pictures that an annotation's place and hints fit better than `folder`.

    labels/train fits images/train better than images/val, and so does instances_train.json.
    """
    own = (each.name for each in (place, *place.parents) if not folder.is_relative_to(each))
    names = {name.casefold() for name in (*own, *hints)}
    roles = set(filter(None, map(role_in_name, names)))

    def fit(each: Path) -> tuple[bool, bool]:
        return each.name.casefold() in names, role_in_name(each.name) in roles

    rivals = []
    for level in (folder, *folder.parents[:2]):
        with suppress(LcguiError):
            better = (x for x in listing.subfolders(level.parent) if fit(x) > fit(level))
            if not place.is_relative_to(level) or hints:
                rivals += [each / folder.relative_to(level) for each in better]
    return rivals
