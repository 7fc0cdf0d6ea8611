"""The document: data, split and settings as one frozen value.

Undo steps, projects, kept runs and lesson steps are all documents.
"""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from lcgui.core.data import splits
from lcgui.core.data.dataset import Column, Dataset, Layout
from lcgui.core.data.examples import PRESETS, Recipe
from lcgui.core.data.positive import positive_class
from lcgui.core.data.problem import Problem
from lcgui.core.data.search import Search
from lcgui.core.document.locked import Locked
from lcgui.core.learning.registry import learner
from lcgui.core.learning.settings import Settings

DRAWN = Layout("drawn", (Column("x"), Column("y")), label="class")
FIRST_SETTINGS = Settings(model="knn", k=7, solver="bgd", init="random")
"""The settings that drawings and examples start with.

BGD from random weights shows the boundary moving into place.
For opened data, see `opening.first_settings`.
"""

Weights = tuple[np.ndarray, np.ndarray]


def default_name(code: int) -> str:
    """Return the name of a new class: A, B, ... Z, then Z1, Z2, ..."""
    return chr(ord("A") + code) if code < 26 else f"Z{code - 25}"


def rotation_matrix(degrees: float) -> np.ndarray:
    """Return the matrix that rotates rows of (x, y) anticlockwise."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


@dataclass(frozen=True, eq=False)
class Origin:
    """Marks one opening of some data. All documents that are edited from it share this object."""

    path: Path | None = None
    """The data's file or folder. It is kept here because edited data has no `path`."""


@dataclass(frozen=True, eq=False)
class Document:
    data: Dataset
    ranks: np.ndarray
    """(samples,) a row is held out if its rank is below `share`: see `splits.holdout_ranks`."""
    share: float = splits.VALIDATION_SHARE
    settings: Settings = field(default=FIRST_SETTINGS)
    positive: int | None = None
    """The code of the class that the user made the positive one."""
    held: Settings | None = None
    """The settings of the left half of a split view."""
    start: Weights | None = None
    """W and b as the user set them, in the units of the input. Training goes on from there."""
    recipe: Recipe | None = None
    """The example that generated the points. None once they are edited."""
    angle: float = 0.0
    """How far the user has rotated the points, in degrees."""
    test: Path | None = None
    """The test set that belongs with the data."""
    held_weights: Weights | None = None
    """Hand-set W and b that the left half of a split view shows as they are."""
    shift: tuple[float, float] = (0.0, 0.0)
    """The offset after rotation: a point read at p is now at p rotated about zero, plus this."""
    labels: tuple | None = None
    """The classes as they were read, and as a test set has them. None until one is renamed."""
    origin: Origin = field(default_factory=Origin)
    locked: Locked | None = None
    """The rows that were taken out of `data`. They are its test set, unless it has a `test`."""
    search: Search = field(default_factory=Search)
    before_learning: "Document | None" = None
    """The document before it last learnt from photographs, so that Detect can compare the two."""

    @classmethod
    def of(cls, data: Dataset, settings: Settings = FIRST_SETTINGS, **others: Any) -> "Document":
        """Make a document of a data set, with its seeded split."""
        ranks = splits.ranks_of(data, settings.seed)
        return cls(data, ranks, settings=settings, origin=Origin(data.path), **others)

    @classmethod
    def example(
        cls, recipe: Recipe, settings: Settings = FIRST_SETTINGS, **others: Any
    ) -> "Document":
        X, codes = recipe.points()
        preset = PRESETS[recipe.name]
        names = [default_name(code) for code in range(codes.max() + 1)]
        ranks = splits.holdout_ranks(codes, recipe.seed)
        ranks[: preset.pinned] = splits.ALWAYS_TRAINS
        data = Dataset(X, codes, names, preset.title, DRAWN)
        return cls(data, ranks, settings=settings, recipe=recipe, **others)

    @property
    def planar(self) -> bool:
        """Whether the canvas shows the data without projecting it, so that it can be edited."""
        return self.data.features == 2 and self.data.images is None

    @property
    def portable(self) -> bool:
        """Whether its models are lcgui's own, so that another process or computer has them too."""
        return all(learner(x.model).portable for x in (self.settings, self.held) if x)

    @property
    def whole_data(self) -> Dataset:
        """The data as it was read, with the rows of any test share. No model may train on it."""
        return self.locked.all_rows() if self.locked else self.data

    @cached_property
    def validates(self) -> np.ndarray:
        """(samples,) whether each row is held out."""
        return self.ranks < self.share

    @cached_property
    def validation_hash(self) -> str:
        """A hash of which rows are held out."""
        return hashlib.sha256(self.validates.data).hexdigest()[:16]

    @cached_property
    def positive_class(self) -> int | None:
        """The user's positive class, or else the usual one. None unless two classes are in use."""
        return positive_class(self.data, self.positive)

    def class_at(self, point: np.ndarray, otherwise: int) -> int:
        """Return the class of the sample that lies exactly at a point, or else `otherwise`."""
        codes = self.data.codes[(point == self.data.X).all(1)]
        return otherwise if otherwise in codes or not len(codes) else int(codes[0])

    def problem(self) -> Problem:
        train, validation = splits.holdout(self.ranks, self.share)
        return Problem(self.data, train, validation, self.positive, start=self.start)

    def same_split(self, other: "Document") -> bool:
        """Whether both train and validate on the same rows of the same data."""
        return self.data is other.data and self.ranks is other.ranks and self.share == other.share

    def same_problem(self, other: "Document") -> bool:
        same_setup = self.positive_class == other.positive_class and self.start is other.start
        return same_setup and self.same_split(other)

    def same_run(self, other: "Document") -> bool:
        """Whether training either of them gives the same run."""
        return self.same_problem(other) and self.settings == other.settings

    def same_as(self, other: "Document") -> bool:
        """Whether nothing that a project saves differs."""
        plain = attrgetter("settings", "held", "angle", "test", "search")
        same_held_weights = self.held_weights is other.held_weights
        return self.same_problem(other) and same_held_weights and plain(self) == plain(other)

    def with_new_origin(self) -> "Document":
        """Return a copy with a new `origin`, so that it counts as separate work."""
        return replace(self, origin=Origin(self.origin.path))

    def split(self, shown: Weights | None = None) -> "Document":
        """Open or close the split view. `shown` are the weights on screen, if there are any."""
        if self.held is not None:
            return replace(self, held=None, held_weights=None)
        by_hand = None if self.start is None else shown or self.start
        return replace(self, held=self.settings, held_weights=by_hand)

    def swapped(self, shown: Weights | None = None) -> "Document":
        """Swap the two halves of the split view."""
        if self.held is None:
            return self
        left = self.split().split(shown)
        return replace(left, settings=self.held, start=self.held_weights)

    def tuned(self, **changes: Any) -> "Document":
        """Return the document with other settings.

        Weights that were set by hand are dropped if they no longer fit the model.
        """
        drawn = self.data.layout.kind == DRAWN.kind
        settings = replace(with_model(self.settings, changes.get("model"), drawn), **changes)
        if settings.model != self.settings.model and isinstance(self.settings.threshold, float):
            settings = replace(settings, threshold=changes.get("threshold"))  # its scale differs
        if "terms" in changes and "degree" not in changes:  # only one of the two can be in use
            settings = replace(settings, degree=1)
        elif settings.degree > 1:
            settings = replace(settings, terms=changes.get("terms"))
        solvers = learner(settings.model).solvers
        if solvers and settings.solver not in (*solvers, "auto"):
            settings = replace(settings, solver=solvers[0] if drawn else "auto")
        if settings == self.settings:
            return self
        shape = attrgetter("degree", "terms")
        fits = learner(settings.model).warm_starts and shape(settings) == shape(self.settings)
        return replace(self, settings=settings, start=self.start if fits else None)


def with_model(settings: Settings, model: str | None, drawn: bool = True) -> Settings:
    """Switch to another model, and reset the settings for which either has its own defaults.

    Unless the data is `drawn`, they are reset to the defaults of the command line.
    """
    if model is None or model == settings.model:
        return settings
    old, new = (learner(name).starting_settings for name in (settings.model, model))
    reset = {name: getattr(FIRST_SETTINGS if drawn else Settings(), name) for name in (*old, *new)}
    return replace(settings, model=model, **reset | dict(new if drawn else {}))


def reset_for_new_features(settings: Settings) -> Settings:
    """Reset the settings that depend on the features, for other features of the same samples."""
    return replace(settings, step_size=None, standardize=None, degree=1, terms=None)
