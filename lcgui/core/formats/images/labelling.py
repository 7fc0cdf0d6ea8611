"""Finding each picture's class: from its folder, from a table beside it, or from its name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.formats.declaration import ReadRequest
from lcgui.core.formats.images import listing, name_labels, set_names, sets, table_labels
from lcgui.core.formats.images.listing import left_out_note, relative
from lcgui.core.formats.images.set_names import PLAIN_TEST, PLAIN_TRAIN
from lcgui.core.formats.images.sets import PictureSet
from lcgui.core.formats.images.table_labels import Label

_POS_NEG_NAMES = ("pos", "neg", "positive", "negative", "positives", "negatives")
_is_number = re.compile(r"[+-]?[0-9]{1,15}").fullmatch


@dataclass
class LabelledPictures:
    top: Path
    """The folder to which the names of files are relative."""
    files: list[str] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    column: str | None = None
    """The column of the table that gave the classes."""


def _class_spellings(names: Iterable[str], trained: Iterable[str] = ()) -> dict[str, Label]:
    """Map each name to its class.

    A name that differs from a training class only in letter case gets the training spelling.
    """
    trained = list(trained)
    counts = Counter(name.lower() for name in trained)
    usual = {name.lower(): name for name in trained if counts[name.lower()] == 1}
    usual |= {name: name for name in _POS_NEG_NAMES}  # "Pos" would sort before "neg"
    spellings = {name: usual.get(name.lower(), name) for name in names}
    numbered = all(map(_is_number, spellings))
    return {name: int(name) if numbered else label for name, label in spellings.items()}


def _by_folder(
    found: LabelledPictures,
    within: Path,
    top_level: list[str],
    groups: Mapping[Path, list[str]],
    trained: Iterable[Path],
) -> None:
    non_empty = {folder: files for folder, files in groups.items() if files}
    spellings = _class_spellings(
        (folder.name for folder in non_empty), (folder.name for folder in trained)
    )
    found.files = [file for files in non_empty.values() for file in files]
    found.labels = [spellings[folder.name] for folder, files in non_empty.items() for _ in files]
    found.notes += left_out_note(
        "picture", relative(top_level, within), " outside the class folders"
    )


def _no_classes_error(folder: Path, unused: Iterable[Path] = ()) -> LcguiError:
    names = ", ".join(each.name for each in unused)
    return LcguiError(
        f"The pictures in {folder.name} have no classes. Put each class's pictures in a folder of "
        "its own, name them as in cat.12.jpg, or list them with their classes in labels.csv."
        + (f" To use the folders {names} as classes, use --folders classes." if names else "")
    )


def _left_out_notes(
    within: Path, other_files: list[str], groups: Mapping[Path, list[str]]
) -> list[str]:
    empty = [folder.name for folder, files in groups.items() if not files]
    return [
        *left_out_note("file", relative(other_files, within), " of another kind"),
        *left_out_note("folder", empty, " with no pictures"),
    ]


def _choose_set(whole: PictureSet, found: LabelledPictures, labelled: bool) -> PictureSet:
    """Choose the set to read, and add notes about the others."""
    training = whole.training
    if not whole.sets:
        return whole
    test = sets.test_set(whole)
    others = [each for each in whole.part("test", "predict") if each.path != test]
    unlabelled = [each for each in others if not each.is_labelled_like(training)]
    if unlabelled and not labelled:
        found.notes.append(f"These are the pictures in the folder {unlabelled[0].path.name}.")
        return unlabelled[0]
    if training is whole and not whole.others and len(whole.sets) == 1:
        training = next(iter(whole.part(*whole.sets.values())), whole)
    elif training is not whole:
        test_part = f", and {test.name} is the test set" if test else ""
        found.notes.append(f"The folder {training.path.name} is the training set{test_part}.")
    elif test:
        found.notes.append(f"The folder {test.name} is the test set.")
    found.notes += [
        f"The pictures in {each.path.name} have no classes, so they are for predicting."
        for each in unlabelled
    ]
    known = {training.path, test, *(each.path for each in unlabelled)}
    if training is whole:
        unused, why = list(whole.sets), " named like a training or test set"
    else:
        unused, why = whole.subfolders, f" beside {training.path.name}"
    found.notes += left_out_note("folder", [each.name for each in unused if each not in known], why)
    return training


def _by_table(
    found: LabelledPictures, chosen: PictureSet, request: ReadRequest
) -> Task[Path | None]:
    """Give the pictures the classes that a table lists, and return the table."""
    options, like = request.options, request.like
    listed = yield from table_labels.find(chosen.tables(), found.files, chosen.role, options)
    if listed is None:
        return None
    if like and like.label in listed.table.names:
        options = replace(options, label=like.label)
    elif like and not request.labelled and len(listed.others) > 1:
        return None
    if chosen.role not in (None, "train") and chosen.parents:
        training = PictureSet(chosen.parents[0]).training
        if training.role and not chosen.is_labelled_like(training):
            return None
    found.labels, found.column = yield from table_labels.labels(listed, options)
    column = f"the column {found.column!r} of " if found.column else ""
    found.notes.append(f"The classes are from {column}{listed.path.name}.")
    if absent := int((listed.picture_indices < 0).sum()):
        found.notes.append(f"It has {counted(absent, 'row')} with no picture in this set.")
    return listed.path


def find_labels(path: Path, request: ReadRequest) -> Task[LabelledPictures]:
    if request.options.folders == "classes":
        return (yield from _all_as_classes(path, request.labelled))
    whole = sets.open_set(path, unwrap=request.options.rules != "old")
    found = LabelledPictures(whole.folder)
    if whole.path != path:
        beside = [x.name for x in listing.subfolders(whole.path.parent) if x != whole.path]
        found.notes += left_out_note("folder", beside, f" beside {whole.path.name}")
    chosen = _choose_set(whole, found, request.labelled)
    other_files: list[str] = []
    top_level, groups = yield from chosen.pictures(other_files)
    found.files = top_level + [file for files in groups.values() for file in files]
    found.labels = [None] * len(found.files)
    is_test_set = chosen.role in ("test", "validation") and chosen.parents
    training_folders = PictureSet(chosen.parents[0]).training.others if is_test_set else []
    by_folder = chosen.has_class_folders and (request.labelled or not top_level)
    several = by_folder and sum(map(bool, groups.values())) > 1
    table = None
    if not several or request.options.label:
        table = yield from _by_table(found, chosen, request)
    if table:
        other_files = [file for file in other_files if Path(file) != table]
    elif not several and (
        names := name_labels.labels(
            found.files, bool(request.like and request.labelled and not by_folder)
        )
    ):
        spellings = _class_spellings(
            set(filter(None, names)), (folder.name for folder in training_folders)
        )
        found.labels = [name and spellings[name] for name in names]
        found.notes.append("The classes are from the names of the files.")
    elif by_folder:
        _by_folder(found, chosen.folder, top_level, groups, training_folders)
    if request.labelled:
        if all(label is None for label in found.labels):
            raise _no_classes_error(
                chosen.folder, whole.subfolders if len(whole.subfolders) > 1 else ()
            )
        pairs = list(zip(found.files, found.labels, strict=True))
        unlabelled = relative((file for file, label in pairs if label is None), chosen.folder)
        found.notes += left_out_note("picture", unlabelled, " with no class")
        found.files = [file for file, label in pairs if label is not None]
        found.labels = [label for label in found.labels if label is not None]
    found.notes += _left_out_notes(chosen.folder, other_files, groups)
    return found


def _training_folder(folder: Path) -> Path | None:
    found = set_names.by_plain_name(listing.subfolders(folder))
    named = (found[name] for name in PLAIN_TRAIN if name in found)
    return next((x for x in named if any(map(listing.has_pictures, listing.subfolders(x)))), None)


def _all_as_classes(path: Path, labelled: bool) -> Task[LabelledPictures]:
    """Label each picture by its subfolder, whatever that is called.

    If a subfolder named train has class folders of its own, only that one is read.
    """
    found = LabelledPictures(listing.unwrapped(path))
    training = _training_folder(found.top)
    within = listing.unwrapped(training) if training else found.top
    other_files: list[str] = []
    groups = {}
    for folder in listing.subfolders(within):
        groups[folder] = yield from listing.filter_pictures(listing.files(folder), other_files)
    top_level = yield from listing.filter_pictures(listing.top_level_files(within), other_files)
    if training:
        found.notes.append(f"The folder {training.name} is the training set.")
    is_test_set = not training and set_names.plain(found.top.name) in PLAIN_TEST
    trained = _training_folder(found.top.absolute().parent) if is_test_set else None
    if labelled and not any(groups.values()):
        raise _no_classes_error(within)
    named = [set_names.plain(folder.name) for folder, files in groups.items() if files]
    if not labelled and (top_level or set(named) <= {*PLAIN_TRAIN, *PLAIN_TEST}):
        found.files = top_level + [file for files in groups.values() for file in files]
        found.labels = [None] * len(found.files)
    else:
        _by_folder(found, within, top_level, groups, listing.subfolders(trained) if trained else [])
    found.notes += _left_out_notes(within, other_files, groups)
    return found
