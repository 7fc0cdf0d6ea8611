"""Reading a detection set, which has photographs and boxes, as crops of two classes."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.data.splits import evenly_spaced
from lcgui.core.features import pictures
from lcgui.core.formats.boxes import albums, cutting
from lcgui.core.formats.boxes.albums import Album, Photograph
from lcgui.core.formats.boxes.pairing import AnnotationFiles
from lcgui.core.formats.declaration import Format, Pictures, ReadRequest
from lcgui.core.formats.images import image_folder, listing, set_names, sets
from lcgui.core.formats.source import Source

_MOST_WITH_OBJECT, _MOST_WITHOUT = cutting.MOST_OBJECTS, 250
"""The most photographs that are cut."""
_SAMPLED_FILES = 200
_ALTERED_COPY = re.compile(r"\.rf\.[0-9a-f]{32}\.\w+$")
"""The ending by which Roboflow tells apart the altered copies of one photograph."""


def recognises(source: Source) -> bool:
    """Whether it is a folder of photographs with true boxes, and without class folders.

    Boxes that lie outside the folder count only if nothing else gives its pictures classes.
    """
    if not source.is_folder:
        return False
    top = source.path.absolute()
    training = sets.open_set(top, unwrap=False).training
    folders = [
        each.name
        for each in training.others
        if listing.has_pictures(each) and not albums.MASK_FOLDERS.fullmatch(each.name)
    ]
    if len(folders) > 1 and not any(map(set_names.is_generic, folders)):
        return False
    try:
        annotations = finish(AnnotationFiles.near(top, recursive=True))
        files = list(albums.picture_files(top)) if annotations else []
        for file in files[:: len(files) // _SAMPLED_FILES + 1]:
            if (found := annotations.of(file)) and found.boxes:
                return top in annotations.file_of[file].parents or not training.has_other_labels
        has_unused_file = bool(annotations.notes)
    except LcguiError:
        has_unused_file = True
    return has_unused_file and listing.has_pictures(top)  # reading says what is wrong with it


def with_defaults(
    path: Path, options: ReadOptions, features: str | None = None, kind: str | None = None
) -> ReadOptions:
    """Return the options for opening a path. A detection set gets HOG, which can slide.

    `features` and `kind` are the image feature and the kind of box, if the user chose them.
    """
    if options.boxes == "ignore" or not recognises(Source(path.expanduser())):
        return options
    return replace(options, features=features or "hog", label=options.label or kind)


def read(source: Source, request: ReadRequest) -> Task[Pictures]:
    like = request.like
    if not (like.zoom if like else request.options.boxes == "auto"):
        return (yield from image_folder.read(source, request))
    album = yield from albums.read(source.path)
    if not album.kinds:
        raise LcguiError(" ".join([f"{album.name} has no true boxes.", *album.notes]))
    part = album.test_part and (album.test_part if like else "train")
    chosen = [each for each in album.annotated if not part or each.part == part]
    kinds = Counter(x.kind.casefold() for y in chosen for x in y.marked or () if not x.ignored)
    ranked = tuple(kind for kind, _ in kinds.most_common())
    kind = album.kind(like.label if like else request.options.label, "".join(ranked[:1]))
    chosen = albums.distinct(chosen, kind)
    boxes = [each.truth(kind).objects for each in chosen]
    if like and like.zoom:
        shape, zoom = pictures.wanted_shape(like), like.zoom
    elif any(map(len, boxes)):
        shape, zoom = cutting.window_for(np.concatenate(boxes))
    else:
        raise LcguiError(f"{album.name} has no true box of “{kind}” to train on.")
    has_object = np.array([len(each) > 0 for each in boxes])
    rows = np.union1d(
        evenly_spaced(np.flatnonzero(has_object), _MOST_WITH_OBJECT),
        evenly_spaced(np.flatnonzero(~has_object), _MOST_WITHOUT),
    )
    used = [chosen[row] for row in rows]
    cuts, broken = yield from cutting.cut(used, kind, shape, zoom)
    every = [(photograph, x) for photograph, own in zip(used, cuts, strict=True) for x in own]
    is_object = np.array([x.is_object for _, x in every], bool)
    if not (every if like else is_object.any()):
        raise LcguiError(broken[0] if broken else f"The boxes in {album.name} are too small.")

    classes, objects = sorted([kind, f"not {kind}"]), int(is_object.sum()) // 2
    of_all = f" of {len(chosen):,}" * (len(used) < len(chosen))
    notes = [
        f"Crops of {shape[1]} x {shape[0]} pixels were cut from {len(used):,}{of_all} "
        f"photograph{'s' * (len(chosen) > 1)}: {counted(objects, 'true box', 'true boxes')} of "
        f"“{kind}”, their mirror images, and {(~is_object).sum():,} of the background.",
        *([] if like else _choice_notes(album, [x for x in ranked if x != kind])),
        *album.notes,
        *([f"Left out {counted(len(broken), 'photograph')}. {broken[0]}"] if broken else []),
    ]
    originals = [_original(photograph) for photograph, _ in every]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(originals))}
    return Pictures(
        np.stack([x.picture for _, x in every]),
        np.where(is_object, classes.index(kind), 1 - classes.index(kind)),
        classes,
        tuple(photograph.crop_name(x.window) for photograph, x in every),
        tuple(notes),
        {"label": kind, "label_choices": ranked[:50], "zoom": zoom, "split": album.test_part},
        groups=np.array([numbers[name] for name in originals]),
        photographs=tuple(photograph.sha256 for photograph, _ in every),
    )


def _original(photograph: Photograph) -> str:
    """Return a key that a photograph shares with its copies."""
    name, is_altered = _ALTERED_COPY.subn("", photograph.name)
    return name if is_altered else photograph.sha256


def _choice_notes(album: Album, other_kinds: list[str]) -> list[str]:
    notes = []
    if other_kinds:
        notes.append(
            f"The other kinds of box count as background: {', '.join(other_kinds[:20])}. Choose "
            "one with --object, or under Object in Detect."
        )
    if album.test_part:
        tests = sum(each.part == album.test_part for each in album.annotated)
        rest = sum(each.part not in ("train", album.test_part) for each in album.annotated)
        notes.append(
            f"The set's own training part is used for training, and its {album.test_part} part is "
            "the test set: "
            f"{counted(tests, 'photograph')}." + f" The other {rest:,} are not used." * bool(rest)
        )
    return notes


def test_set(source: Source) -> Path | None:
    """Find the test or validation folder beside a folder that is named for training.

    A set that holds its own test part says so in `Layout.split`.
    """
    opened = sets.open_set(source.path, unwrap=False)
    whole = sets.PictureSet(opened.parents[0]) if opened.role == "train" else opened
    beside = (each.path for each in whole.part("test", "validation"))
    return next((path for path in beside if recognises(Source(path))), None)


FORMAT: Format[Pictures] = replace(
    image_folder.FORMAT, name="detection set", recognises=recognises, read=read, test_set=test_set
)
