"""Telling which photographs of a detection set are in its training, validation and test parts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath

from lcgui.core.formats.boxes import reading
from lcgui.core.formats.boxes.pairing import AnnotationFiles
from lcgui.core.formats.images import image_file, set_names
from lcgui.core.formats.images.set_names import SetRole

_LISTS: dict[str, SetRole] = {
    "trainval": "train",
    "test": "test",
    **dict.fromkeys(("val", "valid", "validation"), "validation"),
    "train": "train",
}
"""The names of lists, and the fields of data.yaml. Of two with the same picture, the later wins."""
_OTHER_VOC_TASKS = ("segmentation", "layout", "action")


def of_pictures(top: Path, pictures: Sequence[Path], files: AnnotationFiles) -> dict[Path, SetRole]:
    """Return the part of each picture that has one. Empty unless there are two parts or more.

    The part comes from the first of these that gives one: a list such as ImageSets/Main/test.txt, a
    folder that data.yaml names, a folder's own name, and the name of a COCO file. If no part is
    for training, the pictures with no part are.
    """
    folders = {x for each in {x.parent for x in pictures} for x in (each, *each.parents)}
    by_folder = set_names.roles([each for each in folders if top in each.parents])
    by_stem: dict[str, SetRole] = {}
    for path, role in _declared(top, files):
        if path.is_dir():
            by_folder[path] = role
        else:
            by_stem |= dict.fromkeys(_listed_stems(path), role)
    stems = Counter(each.stem.casefold() for each in pictures)

    def part_of(picture: Path) -> SetRole | None:
        if stems[stem := picture.stem.casefold()] == 1 and stem in by_stem:
            return by_stem[stem]
        if folder := next((each for each in picture.parents if each in by_folder), None):
            return by_folder[folder]
        file = files.file_of.get(picture)
        is_coco = file is not None and file.suffix.lower() == ".json"
        return set_names.role_in_name(file.stem) if file and is_coco else None

    found = {each: part_of(each) for each in pictures}
    rest: SetRole | None = None if "train" in found.values() else "train"
    parts = {each: part for each, role in found.items() if (part := role or rest)}
    annotated = {parts.get(each) for each in files.file_of}
    return parts if "train" in annotated and annotated & {"test", "validation"} else {}


def _declared(top: Path, files: AnnotationFiles) -> Iterator[tuple[Path, SetRole]]:
    """Yield the lists of pictures and the folders that make up each part."""
    yamls = [x for x in files.name_files if x.suffix.lower() in (".yaml", ".yml")]
    fields = {file: reading.yaml_fields(file) for file in yamls if top in file.parents}
    for name, role in _LISTS.items():
        for file in files.single_files.get(name, ()):
            if file.parent.name.lower() not in _OTHER_VOC_TASKS:
                yield file, role
        for file, values in fields.items():
            given = values.get(name)
            for text in given if isinstance(given, list) else [given]:
                if isinstance(text, str) and (path := _found_within(file.parent, text)):
                    yield path, role


def _found_within(folder: Path, text: str) -> Path | None:
    """Find the longest ending of a path in a folder, since it was written on another computer."""
    names = [name for name in PureWindowsPath(text).parts if name.strip("./\\") and ":" not in name]
    endings = (folder.joinpath(*names[start:]) for start in range(len(names)))
    return next(filter(Path.exists, endings), None)


def _listed_stems(path: Path) -> Iterator[str]:
    for line in reading.text_of(path).casefold().splitlines():
        listed = PureWindowsPath(line.strip())
        yield listed.stem if image_file.is_picture(listed.name) else listed.name
