"""A data set, and what is known of how it was read."""

import hashlib
from bisect import bisect_left
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Literal, get_args, get_origin
from weakref import WeakKeyDictionary

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.files import FileStamp
from lcgui.core.base.tasks import Progress, Task, finish
from lcgui.core.base.words import escape_undecodable
from lcgui.core.data.choices import DEFAULT_FEATURES, NA, Boxes, Dates, Depth, Folders, Pixels
from lcgui.core.data.groups import Groups
from lcgui.core.data.ids import Ids

UNLABELLED = -1
SAVED_FILES_ONLY = ("declared", "as_stored", "negatives", "rules")
TYPE_OPTIONS = {"number": "numbers", "categories": "categories", "text": "text"}
"""The field of `ReadOptions` that lists the columns to read as each type."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices about how to read a file.

    `project.migration` sets them so that old projects read their data as they used to. The options
    in `SAVED_FILES_ONLY` exist only for that: no command and no function offers them.
    """

    label: str | None = None
    """The label column: its name, "first" or "last". None works it out."""
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    """Columns to use although they would be left out, such as one named as an id."""
    numbers: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    """Columns to read as numbers, as categories, and as free text, which becomes word counts."""
    features: str = DEFAULT_FEATURES
    """The name of an image feature."""
    dates: Dates = "auto"
    """Whether the day or the month comes first in 01/02/2024.

    "text" reads dates and times as text.
    """
    na: NA = "auto"
    """What the cell NA means. By default it is a category only beside others such as EU and AS."""
    split: str | None = None
    """The column that marks the test rows, or "none"; None works it out."""
    group: str | None = None
    """The column whose equal values stay on one side of every split; None works it out.

    "none" splits by single samples, and so also parts copies.
    """
    time: str | None = None
    """The column by which the past trains and the future scores, or "none"; None works it out."""
    multiline: bool = False
    """Whether a quoted cell may hold lines that look like rows of the table."""
    encoding: str | None = None
    """The encoding of a text file, such as "cp1250". None works it out."""
    declared: Literal["trust", "guess"] = "trust"
    """Whether to trust all the metadata in ARFF, Orange, LIBSVM, array and workbook files."""
    folders: Folders = "auto"
    """Where classes come from. With "classes", only from folders, even one that is named test1."""
    boxes: Boxes = "auto"
    """Whether crops are cut from photographs that have true boxes. `label` is the kind of box."""
    depth: Depth = "auto"
    """How to scale deep integer pictures. With "16", 0 is always black and 65,535 is white."""
    pixels: Pixels = "auto"
    """Whether a table with a column for each pixel becomes pictures. With "columns" it does not."""
    as_stored: bool = False
    """Whether to leave EMNIST on its side, and to read CIFAR's .mat files as plain arrays."""
    negatives: Literal["auto", "text"] = "auto"
    """How to read (1.09) and 1.09-. With "text" they are text, even among numbers."""
    rules: Literal["current", "old"] = "current"
    """With "old", a file is read as it was when projects had format 2."""

    def __post_init__(self) -> None:
        for each in fields(self):
            value, choices = getattr(self, each.name), get_args(each.type)
            if get_origin(each.type) is Literal and value not in choices:
                allowed = " or ".join(map(repr, choices))
                raise LcguiError(f"{each.name} is {value!r}; it must be {allowed}.")

    def changed(self, label: str | None, drop: tuple[str, ...]) -> "ReadOptions":
        """Return the options with this label, and with some more columns left out."""
        kept: dict[str, Any] = {
            option: tuple(name for name in getattr(self, option) if name not in (label, *drop))
            for option in ("keep", *TYPE_OPTIONS.values())
        }
        drop = tuple(name for name in (*self.drop, *drop) if name != label)
        group, time = (None if name == label and name else name for name in (self.group, self.time))
        return replace(self, label=label, drop=drop, group=group, time=time, **kept)

    @property
    def offered(self) -> "ReadOptions":
        """The options that a command or a script can give. The others are at their defaults."""
        return replace(self, **{name: getattr(ReadOptions, name) for name in SAVED_FILES_ONLY})

    @property
    def chosen(self) -> dict[str, Any]:
        """The fields that are not at their defaults."""
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if value != each.default}


@dataclass(frozen=True)
class Column:
    """A column of a table that is in use. It gives one feature, or one a category or word."""

    name: str
    categories: tuple[str, ...] | None = None
    dates: Dates | None = None
    """How 01/02/2024 is read, if it holds dates or times. They become days since 1970."""
    words: tuple[str, ...] | None = None
    """The vocabulary, if it holds free text. Each word's feature is its count."""
    marks_missing: bool = False
    """Whether it gives one more feature, its last, which is 1 where the cell is missing."""
    ignores_text: bool = False
    """Whether text among its numbers is missing, and not an error: see `ReadOptions.numbers`."""

    @property
    def feature_names(self) -> list[str]:
        if self.words is not None:
            names = [f"“{word}” in {self.name}" for word in self.words]
        elif self.categories is not None:
            names = [f"{self.name} = {value}" for value in self.categories]
        else:
            names = [self.name]
        return names + [f"{self.name} was missing"] * self.marks_missing

    @property
    def width(self) -> int:
        """The number of its features."""
        values = self.categories if self.words is None else self.words
        return (1 if values is None else len(values)) + self.marks_missing


def is_word_count(feature: str) -> bool:
    """Whether one of `Column.feature_names` is that of a word."""
    return feature.startswith("“") and "” in " in feature


def is_yes_or_no(feature: str) -> bool:
    """Whether one of `Column.feature_names` is a statement, which is true where the value is 1."""
    return " = " in feature or feature.endswith(" was missing")


@dataclass(frozen=True)
class Layout:
    """How input becomes features. A test file, or a file to predict, is read in the same way."""

    kind: str = "table"
    """One of "drawn", "table" and "study"; for pictures, the name of their image feature."""
    columns: tuple[Column, ...] = ()
    label: str | None = None
    left_out: tuple[str, ...] = ()
    image_shape: tuple[int, int, int] | None = None
    """The height, width and channels (1 or 3) to which every picture is converted."""
    pixel_columns: tuple[str, ...] = ()
    pixel_shape: tuple[int, ...] = ()
    """For pictures from a table, the columns of their pixels and the shape that those fill."""
    zoom: float | None = None
    """For crops that were cut from true boxes, the zoom at which a detector starts to search."""
    weights: str = ""
    """The published weights that the image feature needs, as `ImageFeature.needs` names them."""
    header: tuple[str, ...] = ()
    """Every column of the table in the file's order, for a test file that has no header."""
    decimal_commas: bool = False
    encoding: str = field(default="", compare=False)
    """The code page of a text file. A test file that is not in Unicode is read in it too."""
    named: bool | None = field(default=None, compare=False)
    """Whether the file itself named its columns. None where that was not recorded."""
    test_sheet: bool = False
    """Whether it is a workbook that has its test set on another sheet."""
    numbering: tuple[tuple[int, str], ...] = ()
    """The class that each number stands for, in a file of arrays that names its classes."""
    brightness: tuple[float, float] | None = None
    """The values that became black and white, for an array of pictures that was not 8-bit."""
    split: str | None = None
    """The column that marks the test rows, or the part that tests, if it is its own test set."""
    test_marks: tuple[str, ...] = ()
    """The values of `split` that mark a test row."""
    na_names: tuple[str, ...] = ()
    """The columns in which the cell NA is a category, and not a missing value."""
    id_column: str | None = field(default=None, compare=False)
    """The column that identifies the rows, if one was found."""
    label_choices: tuple[str, ...] = field(default=(), compare=False)
    """The columns that could be the label, likeliest first: at most 50, with `label` among them."""
    group_choices: tuple[str, ...] = field(default=(), compare=False)
    """The columns that the window offers for `ReadOptions.group`."""
    time_choices: tuple[str, ...] = field(default=(), compare=False)
    """The columns that the window offers for `ReadOptions.time`."""

    @property
    def spans(self) -> list[slice]:
        """The features that each of `columns` gives."""
        widths = (column.width for column in self.columns)
        return [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]

    @property
    def word_features(self) -> np.ndarray:
        """The indices of the features that count a word of free text."""
        spans = (
            span for column, span in zip(self.columns, self.spans, strict=True) if column.words
        )
        return np.array([at for span in spans for at in range(span.start, span.stop)], np.intp)


@dataclass(frozen=True, eq=False)
class Crop:
    """A sample that was cut from a photograph."""

    png: bytes
    code: int
    name: str
    photograph: str = ""
    """The SHA-256 of its photograph. Empty where that was not recorded."""


@dataclass(frozen=True, eq=False)
class Added:
    """What was added to a set of pictures from photographs. The crops are its last rows."""

    base: "Dataset"
    """The data without the crops. It may have another image feature."""
    crops: tuple[Crop, ...] = ()
    photographs: frozenset[str] = frozenset()
    """The SHA-256 of each photograph that was learnt from."""
    placing: np.ndarray | None = None
    """Where the true boxes lie in their windows: see `detection.placing`."""
    mined: bool = False
    """Whether whole photographs were searched for false alarms."""


@dataclass(frozen=True)
class Identity:
    """Identifies a data set by its content and its edits. Names and paths play no part."""

    original: str = ""
    """A hash of the data before any edit.

    It stays the same when points, columns, crops or the test share change. It changes with the
    label column.
    """
    samples: str = ""
    """A hash of the samples, their groups and the class names as they are now."""
    features: str = ""
    """The name of the image feature. Empty unless the samples are pictures."""

    def is_related(self, other: "Identity") -> bool:
        """Whether both are the same data, perhaps before and after some edits."""
        return self.original == other.original or self.samples == other.samples


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples and their classes. A data set is never changed in place: an edit makes a new one."""

    X: np.ndarray
    """(samples, features): float64, float32 for large data, uint8 for pixels. NaN is missing."""
    codes: np.ndarray
    """(samples,) int32 indices into `classes`, or `UNLABELLED` in a file read for prediction."""
    classes: list
    """The labels, sorted, as Python numbers or text. A class may have no samples."""
    name: str = ""
    layout: Layout = field(default_factory=Layout)
    images: np.ndarray | None = None
    """(samples, height, width, channels) uint8. For pixel features, `X` is a view of it."""
    files: tuple[str, ...] = ()
    """Each picture's file, relative to its folder.

    Empty unless the data is a folder of pictures.
    """
    photographs: tuple[str, ...] = ()
    """For crops that were cut from true boxes, the SHA-256 of each one's photograph."""
    notes: tuple[str, ...] = ()
    """What was chosen, encoded, missing or left out on reading, a sentence each."""
    path: Path | None = None
    """The file or folder that was opened, if there was one."""
    bundled: str | None = None
    """The key of a bundled data set, if it is one."""
    options: ReadOptions = field(default_factory=ReadOptions)
    places: np.ndarray | None = None
    """Each sample's row in the whole data, if some rows are locked away."""
    ids: Ids | None = None
    """The id column of a table, if it has one."""
    texts: tuple[Ids, ...] = ()
    """The cells of each column of free text, to show with a sample."""
    added: Added | None = None
    derived_from: str = ""
    """The `original` of the data before it was edited. Empty if it was not."""
    file_stamp: FileStamp | None = field(default=None, compare=False)
    """The size and time of the file at `path` when it was read, if they are known."""
    groups: Groups | None = None
    """The samples that every split keeps on one side. None splits by single samples."""

    def __post_init__(self) -> None:
        """Escape the names. They come from the file system, so they may not be valid text."""
        object.__setattr__(self, "name", escape_undecodable(self.name))
        object.__setattr__(self, "notes", tuple(map(escape_undecodable, self.notes)))
        if any(
            isinstance(label, str) and escape_undecodable(label) != label for label in self.classes
        ):
            object.__setattr__(
                self, "classes", [escape_undecodable(label) for label in self.classes]
            )

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the samples as they were read.

        Saving the file again does not change it.
        """
        return finish(fingerprinting(self))

    @property
    def original(self) -> str:
        """The `fingerprint` that the data had when it was opened, before any edit."""
        return self.derived_from or self.fingerprint

    @cached_property
    def identity(self) -> "Identity":
        """What identifies the data by its content. For large data, run `fingerprinting` first."""
        samples = hashlib.sha256(repr((self.fingerprint, self.class_names)).encode())
        if self.groups is not None:
            samples.update(
                bytes([self.in_time_order]) + self.groups.numbers.astype("<i4").tobytes()
            )
        features = "" if self.images is None else self.layout.kind
        return Identity(self.original, samples.hexdigest(), features)

    @cached_property
    def y(self) -> np.ndarray:
        """(samples,) the label of each sample."""
        return np.asarray(self.classes)[self.codes]

    @property
    def label_choices(self) -> tuple[str, ...]:
        return self.layout.label_choices

    @property
    def samples(self) -> int:
        return self.X.shape[0]

    @property
    def features(self) -> int:
        return self.X.shape[1]

    @cached_property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.classes]

    def sample_number(self, row: int) -> int:
        """Return a sample's number from 1 among all samples, those of a test share included."""
        if self.places is None:
            return row + 1
        last = min(row, len(self.places) - 1)  # added crops come after the others
        return int(self.places[last]) + row - last + 1

    def row_numbered(self, number: int, downwards: bool = False) -> int:
        """Return the row of a `sample_number`. If that is locked away, return the next open one."""
        rows = range(self.samples)
        row = bisect_left(rows, number + downwards, key=self.sample_number) - downwards
        return min(max(row, 0), self.samples - 1)

    def sample_name(self, row: int) -> str:
        """Name a sample by its file or its id, or else by its number in the data as it was read."""
        if self.files:
            return escape_undecodable(self.files[row])
        return (self.ids and self.ids.sample_name(row)) or f"sample {self.sample_number(row):,}"

    @cached_property
    def counts(self) -> np.ndarray:
        """(classes,) the number of samples in each class."""
        return np.bincount(self.codes[self.codes != UNLABELLED], minlength=len(self.classes))

    @cached_property
    def feature_names(self) -> list[str]:
        names = [name for column in self.layout.columns for name in column.feature_names]
        return names or [f"feature {number}" for number in range(1, self.features + 1)]

    @cached_property
    def has_unequal_scales(self) -> bool:
        """Whether one of two features has over three times the other's standard deviation."""
        subset = self.X[:: max(self.samples // 10_000, 1), :2].astype(np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            spreads = [
                column[finite].std() for column in subset.T if (finite := np.isfinite(column)).any()
            ]
        return len(spreads) == 2 and bool(0 < 3 * min(spreads) < max(spreads))

    @cached_property
    def has_low_variance_features(self) -> bool:
        """Whether some features hardly vary.

        That is, whether one in a hundred has under a quarter of the median standard deviation.
        """
        subset = self.X[:: self.samples // 200 + 1]
        low, median = np.quantile(subset.std(0), [0.01, 0.5]) if subset.size else (0, 0)
        return bool(4 * low <= median)

    @property
    def ordered(self) -> bool:
        """Whether neighbouring rows may be near copies, which shuffled splits would leak."""
        from_folder = self.path is not None and self.path.is_dir()
        return self.layout.kind == "study" or (self.images is not None and from_folder)

    @property
    def split_sentence(self) -> str:
        """A sentence on what every split keeps together."""
        if self.groups is not None:
            return self.groups.sentence
        if self.options.group == "none":
            return (
                "Split by single samples. "
                "If some are copies or belong together, the scores are too high."
            )
        return "Split by single samples, with the same share of each class."

    @property
    def in_time_order(self) -> bool:
        """Whether it is split past to future."""
        return bool(self.groups and self.groups.time)


_fingerprints: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


def with_original(data: Dataset, original: str) -> Task[Dataset]:
    """Mark data that was just read as a later state of other data. It is hashed only once."""
    fingerprint = yield from fingerprinting(data)
    if data.original != original:
        data = replace(data, derived_from=original)
        _fingerprints[data] = fingerprint
    return data


def fingerprinting(data: Dataset) -> Task[str]:
    """Compute `Dataset.fingerprint` with progress reports, and cache it."""
    if data in _fingerprints:
        return _fingerprints[data]
    digest = hashlib.sha256(data.codes.astype("<i4").tobytes())
    rows = max(2_000_000 // data.features, 1)
    for start in range(0, data.samples, rows):
        if data.images is not None:
            digest.update(np.ascontiguousarray(data.images[start : start + rows]).data)
        else:
            with np.errstate(over="ignore"):
                values = data.X[start : start + rows].astype("<f4")
            values[np.isnan(values)] = np.nan  # one bit pattern on every machine
            digest.update(np.ascontiguousarray(values).data)
        yield Progress(start, data.samples, f"Checking {data.name}")
    _fingerprints[data] = digest.hexdigest()
    return _fingerprints[data]
