"""The declaration of a format, the request that its reader gets, and the pictures it may return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Layout, ReadOptions
from lcgui.core.formats.source import Source

Content = TypeVar("Content", covariant=True)


@dataclass(frozen=True)
class ReadRequest:
    """The purpose and the options of reading a file."""

    like: Layout | None = None
    """How the training set was read, if this is its test set or a file to predict."""
    labelled: bool = True
    """Whether labels are needed. A file to predict needs none, and keeps every row."""
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def legacy(self) -> bool:
        """Whether to ignore most of what the file declares, as the first release did.

        Only a saved project or model asks for this, so that its data is read as it was then.
        """
        return self.options.declared == "guess"


@dataclass(frozen=True)
class Pictures:
    images: np.ndarray
    """The pictures: grey or in colour, with channels last or first, and of any range."""
    codes: np.ndarray
    classes: list
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    layout_fields: dict[str, Any] = field(default_factory=dict)
    """Fields to set in the data's `Layout`, as in `TableSchema`."""
    groups: np.ndarray | None = None
    """For crops of photographs, each one's photograph number. Splits keep equal ones together."""
    photographs: tuple[str, ...] = ()
    """For crops of photographs, the SHA-256 of each one's photograph."""


@dataclass(frozen=True)
class Format(Generic[Content]):
    name: str
    recognises: Callable[[Source], bool]
    """Tells whether a source has this format.

    It is called for every path that no earlier format took, so it must be quick and import nothing
    heavy.
    """
    read: Callable[[Source, ReadRequest], Task[Content]]
    """Reads a source as `Pictures` or as a `Table`."""
    test_set: Callable[[Source], Path | None] = lambda source: None
    """Finds the test set that goes with a source.

    A file that holds both sets gives its own path.
    """
    companions: Callable[[Source], list[Path]] = lambda source: []
    """Lists the other files that belong to the same data. No output may replace them."""
