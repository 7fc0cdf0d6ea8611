"""Which of a folder's subfolders are training and test sets or classes, and their pictures."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.formats import folders
from lcgui.core.formats.images.image_file import is_picture
from lcgui.core.formats.source import Source

_PEEKED = 2000
_NAMED = 10

_TRAIN = ("train", "training")
_TEST = ("test", "testing", "val", "valid", "validation")
_SET = re.compile(r"[ _-]?(set|data|dataset|images)$")
_SIGNS = ("pos", "neg", "positive", "negative", "positives", "negatives")

Groups = dict[Path | None, list[str]]
"""The picture files of each class folder, or under None if there are no classes."""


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


def _by_role(siblings: Sequence[Path]) -> dict[str, Path]:
    """By name in lower case, with "train" for train_set, or for seg_train beside seg_test."""
    names = [folder.name.lower() for folder in siblings]
    prefixes = {name[: name.find("_") + 1] for name in names}
    shared = prefixes.pop() if len(prefixes) == 1 < len(names) else ""
    roles = [_SET.sub("", name.removeprefix(shared)) for name in names]
    return dict(zip(roles + names, [*siblings, *siblings], strict=True))


def _part(folder: Path, names: Sequence[str]) -> Path | None:
    """The first subfolder with one of these names that has class folders of pictures."""
    found = _by_role(_subfolders(folder))
    for name in names:
        if name in found and any(_has_pictures(_files(each)) for each in _subfolders(found[name])):
            return found[name]
    return None


def _is_part(folder: Path, names: Sequence[str]) -> bool:
    return _SET.sub("", folder.name.lower()) in names


def _unwrapped(folder: Path) -> Path:
    """The folder itself, or the only one inside it, as unzipping leaves it."""
    inside = _subfolders(folder)
    wrapper = len(inside) == 1 and not inside[0].is_symlink() and _subfolders(inside[0])
    return _unwrapped(inside[0]) if wrapper else folder


def recognises(source: Source) -> bool:
    path = source.path
    if not source.is_folder:
        return is_picture(path.name)
    return _has_pictures(_files(path)) or any(
        _has_pictures(_files(folder)) for folder in _subfolders(path)
    )


def test_set(source: Source) -> Path | None:
    path = source.path
    if not source.is_folder:
        return None
    if _part(top := _unwrapped(path), _TRAIN):
        return _part(top, _TEST)
    whole = path.absolute()
    return _part(whole.parent, _TEST) if _is_part(whole, _TRAIN) else None


def _spellings(top: Path) -> dict[str, str]:
    """Class names by their lower case, where letter case must not tell classes apart."""
    training = _part(top.absolute().parent, _TRAIN) if _is_part(top, _TEST) else None
    names = [folder.name for folder in _subfolders(training)] if training else []
    counts = Counter(name.lower() for name in names)
    trained = {name.lower(): name for name in names if counts[name.lower()] == 1}
    # "Pos" would sort before "neg", and the later class is the positive one.
    return trained | {name: name for name in _SIGNS}


def left_out(noun: str, names: Sequence[str], why: str = "") -> list[str]:
    """A note on what was left out, if anything was."""
    if not names:
        return []
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return [f"Left out {counted(len(names), noun)}{why}: {', '.join(names[:_NAMED])}{more}."]


def _gather(top: Path, labelled: bool) -> Task[tuple[Groups, list[str]]]:
    """The pictures, and notes on what else there is."""
    groups: Groups = {}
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
    splits = groups and all(_is_part(folder, _TRAIN + _TEST) for folder in groups if folder)
    if labelled and (splits or not groups):
        raise LcguiError(
            f"The pictures in {top.name} have no classes. Put each class's pictures in a folder "
            "of its own, named after the class."
        )
    if not labelled and (loose or splits):
        groups, loose = {None: loose + [file for files in groups.values() for file in files]}, []
    return groups, [
        *left_out("picture", relative(loose, top), " outside the class folders"),
        *left_out("file", relative(stray, top), " of another kind"),
        *left_out("folder", empty, " with no pictures"),
    ]


def relative(files: Iterable[str], top: Path) -> list[str]:
    return [file.removeprefix(f"{top}{os.sep}") for file in files]


def survey(path: Path, labelled: bool) -> Task[tuple[Path, Groups, list[str], dict[str, str]]]:
    """The folder that holds the data, its pictures, notes, and the spellings of class names."""
    top = _unwrapped(path)
    training = _part(top, _TRAIN)
    groups, notes = yield from _gather(_unwrapped(training) if training else top, labelled)
    if training:
        test = _part(top, _TEST)
        roles = f", and {test.name} is the test set" if test else ""
        unused = [each.name for each in _subfolders(top) if each not in (training, test)]
        notes[:0] = [f"The folder {training.name} is the training set{roles}."]
        notes += left_out("folder", unused, f" beside {training.name}")
    return top, groups, notes, _spellings(training or top)
