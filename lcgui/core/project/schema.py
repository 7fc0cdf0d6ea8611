"""The structure of a project file. msgspec checks every type on reading."""

import math
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from lcgui.core.comparing.kept import RunRecord
from lcgui.core.data.dataset import Crop, Identity, Layout, ReadOptions
from lcgui.core.data.examples import Recipe
from lcgui.core.data.groups import Groups
from lcgui.core.data.ids import Ids
from lcgui.core.data.search import Search
from lcgui.core.document.locked import Key
from lcgui.core.document.view import View
from lcgui.core.learning.settings import Settings
from lcgui.core.project.contents import Student
from lcgui.core.project.questions import Question
from lcgui.core.project.report_draft import Addition
from lcgui.core.results.kinds import KINDS

FORMAT, VERSION = "lcgui project", 3
MOST_BYTES = 500_000_000

Index = Annotated[int, Meta(ge=0, le=2**31 - 1)]
SavedPath = str | list[Annotated[int, Meta(ge=0, le=255)]]
"""A path relative to the project's folder. A name that is not UTF-8 is given as its bytes."""


class FileHeader(Struct):
    """The fields that are read first, so that a newer file is refused for its version alone."""

    format: str
    version: int
    unsaved: list[str] = []
    """A description of the work that a recovery copy holds."""


class Held(Struct, tag="held", tag_field="source", omit_defaults=True):
    """Data that is in the project itself."""

    name: str
    layout: Layout
    classes: list[int | float | str]
    X: np.ndarray
    codes: np.ndarray
    notes: tuple[str, ...] = ()
    path: SavedPath | None = None
    options: ReadOptions = ReadOptions()
    derived_from: str = ""
    groups: Groups | None = None
    ids: Ids | None = None
    texts: tuple[Ids, ...] = ()


class Linked(Struct, tag="linked", tag_field="source", omit_defaults=True):
    path: SavedPath
    sha256: str
    """Of the samples as read: int32 codes, then pixels or float32 features, little-endian."""
    options: ReadOptions = ReadOptions()
    label: str | None = None
    """A table's label column, however it was chosen. Version 1 did not record it."""
    weights: str = ""
    derived_from: str = ""


class Bundled(Struct, tag="bundled", tag_field="source", omit_defaults=True):
    key: str
    options: ReadOptions = ReadOptions()
    weights: str = ""


class Rest(Struct, tag="rest", tag_field="source", omit_defaults=True):
    """The rows of other data that remain when a test share is locked away."""

    lock: Index
    """An index into the file's `locks`."""
    features: str | None = None
    """The image feature, if it differs from that of the whole data."""
    weights: str = ""


class Extended(Struct, tag="extended", tag_field="source", omit_defaults=True):
    """Another set of pictures, with crops from photographs added after them."""

    base: Index
    """The index of an earlier entry in the file's `data`."""
    features: str
    crops: list[Index] = []
    """Indices into the file's `crops`."""
    photographs: list[str] = []
    placing: np.ndarray | None = None
    mined: bool = False
    weights: str = ""


class LockRecord(Struct):
    data: Index
    """The index of the whole data in the file's `data`."""
    key: Key


DataRecord = Held | Linked | Bundled | Rest | Extended


class DocumentRecord(Struct, omit_defaults=True):
    settings: Settings
    data: Index | None = None
    """An index into the file's `data`. Without it, the points are made from `example`."""
    ranks: Index | None = None
    """An index into the file's `ranks`. Without it, the seeded split is used."""
    share: Annotated[float, Meta(ge=0, le=1)] = 0.2
    example: Recipe | None = None
    positive: Index | None = None
    held: Settings | None = None
    start: tuple[np.ndarray, np.ndarray] | None = None
    angle: Annotated[float, Meta(ge=-360, le=360)] = 0.0
    test: SavedPath | None = None
    test_sha256: str | None = None
    held_weights: tuple[np.ndarray, np.ndarray] | None = None
    shift: tuple[float, float] | None = None
    """See `Document.shift`. Without it, the points were rotated about the mean they have now."""
    labels: tuple[int | float | str, ...] | None = None
    origin: SavedPath | None = None
    """The file that edited points came from."""
    search: Search = Search()
    lock: Index | None = None
    """An index into the file's `locks`."""
    before_learning: "DocumentRecord | None" = None


class KeptRecord(Struct, omit_defaults=True):
    document: DocumentRecord
    result: RunRecord
    outdated: bool = False
    name: str = ""


class StepRecord(Struct, omit_defaults=True):
    document: DocumentRecord
    say: str = ""
    ask: str = ""
    view: View = View()
    question: Question | None = None


class LessonRecord(Struct):
    title: str
    steps: Annotated[list[StepRecord], Meta(min_length=1)]


class ResultRecord(Struct, tag_field="kind", omit_defaults=True, kw_only=True):
    """The fields of a `Result`. Each kind has a subclass, with its types of request and value."""

    request: Any
    value: Any
    data: Identity
    data_name: str
    test: str = ""
    asked: bool = True
    source: SavedPath | None = None


RESULT_RECORDS: dict[type, Any] = {
    kind: msgspec.defstruct(
        f"{kind.__name__}Record",
        [("request", kind), ("value", kind.value_type)],
        bases=(ResultRecord,),
        tag=kind.kind,
        kw_only=True,
    )
    for kind in KINDS
}
if TYPE_CHECKING:
    AnyResult = ResultRecord
else:
    AnyResult = reduce(or_, RESULT_RECORDS.values())


class SectionRecord(Struct, omit_defaults=True):
    subject: str | Index | Addition
    """The name of a section, an index into the file's `results`, or what the user added."""
    heading: str = ""
    text: str = ""
    shown: bool | None = None


class ReportRecord(Struct, omit_defaults=True):
    title: str = ""
    author: str = ""
    sections: tuple[SectionRecord, ...] = ()


class File(FileHeader, omit_defaults=True):
    document: DocumentRecord | None = None
    """The open document. With a lesson it may be left out, and is then the step's own."""
    view: View = View()
    lesson: LessonRecord | None = None
    step: Index | None = None
    """The step that is open. A lesson without it is a handout."""
    changes: dict[Index, StepRecord] = {}
    answers: dict[str, str] = {}
    student: Student | None = None
    kept: list[KeptRecord] = []
    results: list[AnyResult] = []
    looks: dict[str, Index] = {}
    """How often each test set was scored, by its hash."""
    unseen: dict[str, np.ndarray | None] = {}
    """By data's `original` hash, the rows that were locked away during every choice of settings."""
    aside: list[DocumentRecord] = []
    """Only in a recovery copy: unsaved documents that other data replaced."""
    name: str = ""
    data: list[DataRecord] = []
    locks: list[LockRecord] = []
    crops: list[Crop] = []
    ranks: list[np.ndarray] = []
    album: SavedPath | None = None
    """The photograph or folder that Detect has open."""
    photograph: str = ""
    report: ReportRecord | None = None


class _Array(Struct):
    type: Literal["float64", "float32", "int64", "int32", "uint8"]
    shape: Annotated[list[Index], Meta(min_length=1, max_length=2)]
    values: list[int | float | None]


def encode_array(value: Any) -> Any:
    """Encode an array as its type, its shape and a flat list of its values. NaN becomes null."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise NotImplementedError(type(value))
    flat, size = value.ravel(), 100_000  # in pieces, so that other threads get the GIL
    pieces = (
        msgspec.json.encode(flat[at : at + size].tolist())[1:-1] for at in range(0, flat.size, size)
    )
    values = msgspec.Raw(b"[" + b",".join(pieces) + b"]")
    return {"type": value.dtype.name, "shape": value.shape, "values": values}


def decode_array(kind: type, value: Any) -> np.ndarray:
    array = msgspec.convert(value, _Array)
    if math.prod(array.shape) != len(array.values):
        raise ValueError("an array's values do not fill its shape")
    try:
        with np.errstate(over="raise"):
            return np.array(array.values, array.type).reshape(array.shape)
    except ArithmeticError as error:
        raise ValueError("an array has a value outside its type") from error
