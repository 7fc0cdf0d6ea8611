"""What a format declares, what its reader is told, and what the reader gives back."""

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
    """What a file is read for."""

    like: Layout | None = None
    """How the training set was read, if this is its test set or a file to predict."""
    labelled: bool = True
    """False for a file to predict, which needs no labels and keeps every row."""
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
    """Grey or in colour, with channels last or first, and of any range."""
    codes: np.ndarray
    classes: list
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    layout_fields: dict[str, Any] = field(default_factory=dict)
    """Fields of the data's `Layout`, as in `Heading`."""


@dataclass(frozen=True)
class Format(Generic[Content]):
    name: str
    recognises: Callable[[Source], bool]
    """Asked of every path that no earlier format took, so it is quick and imports nothing heavy."""
    read: Callable[[Source, ReadRequest], Task[Content]]
    """Gives `Pictures`, or a `Table` whose `Heading` has what the file declares of its columns."""
    test_set: Callable[[Source], Path | None] = lambda source: None
    """The test set that goes with it. A file that holds both sets gives its own path."""
    companions: Callable[[Source], list[Path]] = lambda source: []
    """The other files that belong to the same data, which no output may replace."""
