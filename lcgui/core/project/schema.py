"""The file's shape, version 1. msgspec checks every type on reading."""

import hashlib
import math
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct

from lcgui.core.comparing.kept import Result
from lcgui.core.dataset import Dataset, Layout, ReadOptions
from lcgui.core.params import Settings
from lcgui.core.presets import Recipe
from lcgui.core.tasks import Progress, Task
from lcgui.core.view import View

FORMAT, VERSION = "lcgui project", 1
MOST_BYTES = 500_000_000

Index = Annotated[int, Meta(ge=0, le=2**31 - 1)]


class Stamp(Struct):
    """Read first, so that a newer file is refused for its version and not for its shape."""

    format: str
    version: int


class Held(Struct, tag="held", tag_field="source", omit_defaults=True):
    """Data that is in the project itself."""

    name: str
    layout: Layout
    classes: list[int | float | str]
    X: np.ndarray
    codes: np.ndarray
    notes: tuple[str, ...] = ()
    path: str | None = None
    options: ReadOptions = ReadOptions()


class Linked(Struct, tag="linked", tag_field="source", omit_defaults=True):
    path: str
    sha256: str
    options: ReadOptions = ReadOptions()


class Bundled(Struct, tag="bundled", tag_field="source", omit_defaults=True):
    key: str
    options: ReadOptions = ReadOptions()


class DocumentRecord(Struct, omit_defaults=True):
    settings: Settings
    data: Index | None = None
    """A place in the file's `data`; without it, the points are made from `example`."""
    ranks: Index | None = None
    """A place in the file's `ranks`; without it, the seeded split."""
    share: Annotated[float, Meta(ge=0, le=1)] = 0.2
    example: Recipe | None = None
    positive: Index | None = None
    held: Settings | None = None
    start: tuple[np.ndarray, np.ndarray] | None = None
    angle: Annotated[float, Meta(ge=-360, le=360)] = 0.0
    test: str | None = None


class KeptRecord(Struct):
    document: DocumentRecord
    result: Result


class StepRecord(Struct, omit_defaults=True):
    document: DocumentRecord
    say: str = ""
    ask: str = ""
    view: View = View()


class LessonRecord(Struct):
    title: str
    steps: Annotated[list[StepRecord], Meta(min_length=1)]


class File(Stamp, omit_defaults=True):
    document: DocumentRecord | None = None
    """A lesson may leave it out, and then opens on its first step."""
    view: View = View()
    test_looks: Index = 0
    lesson: LessonRecord | None = None
    kept: list[KeptRecord] = []
    data: list[Held | Linked | Bundled] = []
    ranks: list[np.ndarray] = []


class _Array(Struct):
    type: Literal["float64", "float32", "int64", "int32", "uint8"]
    shape: Annotated[list[Index], Meta(min_length=1, max_length=2)]
    values: list[int | float | None]


def encode_array(value: Any) -> Any:
    """An array as its type, its shape and its values in a row. NaN becomes null."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise NotImplementedError(type(value))
    flat, size = value.ravel(), 100_000  # in pieces, so that the GIL changes hands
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


def fingerprint(data: Dataset) -> Task[str]:
    """SHA-256 of the samples as they were read, so that saving a file anew does not change it."""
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
    return digest.hexdigest()
