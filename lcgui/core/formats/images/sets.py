"""Which of a folder's subfolders are training and test sets, and which are classes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task, finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.formats.images import listing, name_labels, set_names, table_labels
from lcgui.core.formats.images.set_names import Role

_DEFAULTS = ReadOptions()
_ALSO_CLASSES = ("train", "valid")
"""A vehicle, and the opposite of invalid."""


@dataclass(frozen=True)
class PictureSet:
    """A folder that holds one set of pictures."""

    path: Path
    role: Role | None = None
    above: tuple[Path, ...] = ()
    """The folders further up in which its table of labels may lie."""

    @cached_property
    def folder(self) -> Path:
        return listing.unwrapped(self.path)

    @cached_property
    def inside(self) -> list[Path]:
        return listing.subfolders(self.folder)

    @cached_property
    def sets(self) -> dict[Path, Role]:
        """The subfolders that are named for a set, and so are no classes."""
        if self.role and len(self.inside) == 1:  # train/train, as unzipping leaves it
            return {}
        found = set_names.roles(self.inside)
        others = [each for each in self.inside if each not in found]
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
        return [each for each in self.inside if each not in self.sets]

    @cached_property
    def has_class_folders(self) -> bool:
        """One folder named images is no class, nor are part_1 and part_2 beside a table."""
        held = [each.name for each in self.others if listing.has_pictures(each)]
        if len(held) == 1 and held[0].lower() in ("unknown", self.folder.name.lower()):
            return False
        words = {tuple(set_names.words(name)) for name in held}
        parts = len(held) > len(words) == 1 and {"images", "part"} & set(*words)
        bare = parts or all(map(set_names.is_container, held))
        return bool(held) and not (bare and (len(held) == 1 or self.tables()))

    def part(self, *wanted: Role) -> list["PictureSet"]:
        """The sets inside it that have these roles, in that order."""
        return [
            self._parts[each]
            for role in wanted
            for each in sorted(self.sets, key=lambda each: set_names.plain(each.name) != role)
            if self.sets[each] == role and listing.has_pictures(each)
        ]

    @cached_property
    def _parts(self) -> dict[Path, "PictureSet"]:
        """Made once, so that each lists its files once."""
        above = (self.folder, self.path, *self.above)
        return {each: PictureSet(each, role, above) for each, role in self.sets.items()}

    @cached_property
    def training(self) -> "PictureSet":
        """Itself, unless a training set lies inside it."""
        return next(iter(self.part("train")), self)

    def tables(self) -> list[Path]:
        places = [*self.others[: len(self.others) == 1], self.folder, self.path, *self.above]
        return table_labels.candidates(list(dict.fromkeys(places)), self.role)

    def pictures(self, stray: list[str]) -> Task[tuple[list[str], dict[Path, list[str]]]]:
        """Those that lie loose, and those in each subfolder that is no set."""
        groups = {}
        for each in self.others:
            groups[each] = yield from listing.sorted_out(listing.files(each), stray)
        return (yield from listing.sorted_out(listing.loose(self.folder), stray)), groups

    @cached_property
    def files(self) -> list[str]:
        loose, groups = finish(self.pictures([]))
        return loose + [file for group in groups.values() for file in group]

    def classes_in_names(self, few: bool = False) -> set[str]:
        return {name.lower() for name in name_labels.labels(self.files, few) or () if name}

    @cached_property
    def listed(self) -> table_labels.Listed | None:
        tables = self.tables()
        return (
            finish(table_labels.find(tables, self.files, self.role, _DEFAULTS)) if tables else None
        )

    @property
    def has_other_labels(self) -> bool:
        return bool(self.classes_in_names() or self.listed)

    def is_labelled_like(self, training: "PictureSet") -> bool:
        """Whether this set has classes, and so can test what was learnt from `training`."""
        if self.has_class_folders:
            return True
        if training.has_class_folders:
            known = {each.name.lower() for each in training.others}
        else:
            known = training.classes_in_names()
        if known & self.classes_in_names(few=True):
            return True
        try:
            ours = self.listed
            theirs = training.listed if ours else None
        except LcguiError:  # reading the set says what is wrong with its table
            return False
        if ours and theirs and ours.path == theirs.path:  # both may have a 1.png
            return not ((ours.places >= 0) & (theirs.places >= 0)).any()
        return bool(ours and (not theirs or len(ours.others) >= len(theirs.others)))


def opened(path: Path) -> PictureSet:
    """The folder, knowing of the one above if it is itself a set or holds only the pictures."""
    whole = path.absolute()
    try:
        siblings = listing.subfolders(whole.parent) if set_names.mentioned(whole.name) else []
    except LcguiError:  # a folder may be readable within one that is not
        return PictureSet(path)
    role = set_names.roles(siblings).get(whole)
    beside = role or set_names.is_container(whole.name)
    return PictureSet(path, role, (whole.parent,) if beside else ())


def test_set(whole: PictureSet) -> Path | None:
    training = whole.training
    if training is whole and whole.role == "train":
        whole = PictureSet(whole.above[0])
    elif whole.role not in (None, "train"):
        return None
    tests = whole.part("test", "validation")
    return next((each.path for each in tests if each.is_labelled_like(training)), None)


def label_tables(path: Path) -> list[Path]:
    """The tables from which any of the sets in a folder takes, or would take, its classes."""
    whole, found = opened(path), []
    for each in (whole, *whole.part("train", "test", "validation")):
        for table in each.tables():
            try:
                if finish(table_labels.find([table], each.files, each.role, _DEFAULTS)):
                    found.append(table)
            except LcguiError:  # named as labels, but damaged
                found.append(table)
    return found
