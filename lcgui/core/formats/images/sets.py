"""Telling which of a folder's subfolders are training and test sets, and which are classes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats.images import listing, name_labels, set_names, table_labels
from lcgui.core.formats.images.set_names import SetRole

_DEFAULTS = ReadOptions()
_ALSO_CLASSES = ("train", "valid")
"""Names of sets that may also be classes: a train is a vehicle, and valid is not invalid."""
_DATA_WORDS = {"data", "dataset", "images", "pictures", "photos"}
_EXTRAS = {"assets", "demo", "docs", "example", "examples", "figures", "samples", "screenshots"}


@dataclass(frozen=True)
class PictureSet:
    """A folder that holds one set of pictures."""

    path: Path
    role: SetRole | None = None
    parents: tuple[Path, ...] = ()
    """The parent folders that may hold its table of labels."""

    @cached_property
    def folder(self) -> Path:
        return listing.unwrapped(self.path)

    @cached_property
    def subfolders(self) -> list[Path]:
        return listing.subfolders(self.folder)

    @cached_property
    def sets(self) -> dict[Path, SetRole]:
        """The subfolders that are named for a set, and so are not classes."""
        if self.role and len(self.subfolders) == 1:  # train/train, as unzipping leaves it
            return {}
        found = set_names.roles(self.subfolders)
        others = [each for each in self.subfolders if each not in found]
        if not (found and any(map(listing.has_pictures, others))):
            return found
        words = [each for each in found if each.name.lower() in _ALSO_CLASSES]
        candidates = [PictureSet(each, found[each], (self.folder,)) for each in words]
        # Among many classes, the names in the class train may well look like classes of their own.
        likely = not self.role and (len(others) == 1 or len(found) > len(words))
        if any(x.has_class_folders or (likely and x.has_other_labels) for x in candidates):
            return found
        return {each: role for each, role in found.items() if each not in words}

    @cached_property
    def others(self) -> list[Path]:
        return [each for each in self.subfolders if each not in self.sets]

    @cached_property
    def has_class_folders(self) -> bool:
        """Whether its subfolders are classes.

        A single folder named images is not a class. Nor are part_1 and part_2 beside a table.
        """
        with_pictures = [each.name for each in self.others if listing.has_pictures(each)]
        if len(with_pictures) == 1 and with_pictures[0].lower() in (
            "unknown",
            self.folder.name.lower(),
        ):
            return False
        words = {tuple(set_names.words(name)) for name in with_pictures}
        parts = len(with_pictures) > len(words) == 1 and {"images", "part"} & set(*words)
        generic = parts or all(map(set_names.is_generic, with_pictures))
        return bool(with_pictures) and not (generic and (len(with_pictures) == 1 or self.tables()))

    def part(self, *wanted: SetRole) -> list["PictureSet"]:
        """The sets inside it that have these roles, in that order."""
        return [
            self._parts[each]
            for role in wanted
            for each in sorted(self.sets, key=lambda each: set_names.plain(each.name) != role)
            if self.sets[each] == role and listing.has_pictures(each)
        ]

    @cached_property
    def _parts(self) -> dict[Path, "PictureSet"]:
        """The sets inside it. They are cached, so that each lists its files only once."""
        above = (self.folder, self.path, *self.parents)
        return {each: PictureSet(each, role, above) for each, role in self.sets.items()}

    @cached_property
    def training(self) -> "PictureSet":
        """The training set inside it, or else this set itself."""
        return next(iter(self.part("train")), self)

    def tables(self) -> list[Path]:
        places = [*self.others[: len(self.others) == 1], self.folder, self.path, *self.parents]
        return table_labels.candidates(list(dict.fromkeys(places)), self.role)

    def pictures(self, other_files: list[str]) -> Task[tuple[list[str], dict[Path, list[str]]]]:
        """List the pictures at the top level, and those in each subfolder that is not a set."""
        groups = {}
        for each in self.others:
            groups[each] = yield from listing.filter_pictures(listing.files(each), other_files)
        return (
            yield from listing.filter_pictures(listing.top_level_files(self.folder), other_files)
        ), groups

    @cached_property
    def files(self) -> list[str]:
        top_level, groups = finish(self.pictures([]))
        return top_level + [file for group in groups.values() for file in group]

    def classes_in_names(self, allow_few: bool = False) -> set[str]:
        return {name.lower() for name in name_labels.labels(self.files, allow_few) or () if name}

    @cached_property
    def label_table(self) -> table_labels.LabelTable | None:
        tables = self.tables()
        return (
            finish(table_labels.find(tables, self.files, self.role, _DEFAULTS)) if tables else None
        )

    @property
    def has_other_labels(self) -> bool:
        return bool(self.classes_in_names() or self.label_table)

    def is_labelled_like(self, training: "PictureSet") -> bool:
        """Whether this set has classes, and so can test what was learnt from `training`."""
        if self.has_class_folders:
            return True
        if training.has_class_folders:
            known = {each.name.lower() for each in training.others}
        else:
            known = training.classes_in_names()
        if known & self.classes_in_names(allow_few=True):
            return True
        try:
            ours = self.label_table
            theirs = training.label_table if ours else None
        except LcguiError:  # reading the set says what is wrong with its table
            return False
        if ours and theirs and ours.path == theirs.path:  # both may have a 1.png
            return not ((ours.picture_indices >= 0) & (theirs.picture_indices >= 0)).any()
        return bool(ours and (not theirs or len(ours.others) >= len(theirs.others)))


def _wrapped_set(whole: PictureSet) -> PictureSet:
    """Return the one subfolder that holds the classes, as Dataset does beside Examples.

    If there is none, return `whole`. The names must show it, since a class may have subfolders too.
    """
    words = {each: set(set_names.words(each.name)) for each in whole.others}
    rest = [each for each in words if not words[each] & _EXTRAS]
    named = rest if len(rest) == 1 else [each for each in rest if words[each] & _DATA_WORDS]
    if len(named) != 1 or len(words) < 2 or whole.sets or whole.role:
        return whole
    inner = PictureSet(named[0], parents=(whole.folder,))
    nested = any(PictureSet(each).training.has_class_folders for each in rest if each != inner.path)
    has_classes = len(inner.training.others) > 1 and inner.training.has_class_folders
    return inner if has_classes and not nested and not whole.label_table else whole


def open_set(path: Path, unwrap: bool = True) -> PictureSet:
    """Make a `PictureSet` for a folder or, if `unwrap`, for the one in it that holds the classes.

    If the folder is named for a set, or has a generic name such as images, its parent is also
    searched for a table of labels.
    """
    whole = path.absolute()
    try:
        siblings = listing.subfolders(whole.parent) if set_names.role_in_name(whole.name) else []
    except LcguiError:  # a folder may be readable within one that is not
        return PictureSet(path)
    role = set_names.roles(siblings).get(whole)
    beside = role or set_names.is_generic(whole.name)
    found = PictureSet(path, role, (whole.parent,) if beside else ())
    return _wrapped_set(found) if unwrap else found


def test_set(whole: PictureSet) -> Path | None:
    training = whole.training
    if training is whole and whole.role == "train":
        whole = PictureSet(whole.parents[0])
    elif whole.role not in (None, "train"):
        return None
    tests = whole.part("test", "validation")
    return next((each.path for each in tests if each.is_labelled_like(training)), None)


def label_tables(path: Path) -> list[Path]:
    """The tables from which any of the sets in a folder takes, or would take, its classes."""
    whole, found = open_set(path), []
    for each in (whole, *whole.part("train", "test", "validation")):
        for table in each.tables():
            try:
                if finish(table_labels.find([table], each.files, each.role, _DEFAULTS)):
                    found.append(table)
            except LcguiError:  # named as labels, but damaged
                found.append(table)
    return found
