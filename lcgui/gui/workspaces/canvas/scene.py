"""Everything that a picture of the canvas depends on, as one frozen value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lcgui.core.canvas.projection import Plane
from lcgui.core.canvas.stacks import Stacks
from lcgui.core.canvas.viewport import Viewport
from lcgui.core.document import Document
from lcgui.core.document.view import Window
from lcgui.core.learning.fitted import Model
from lcgui.core.linear.updates import Batch
from lcgui.gui.widgets.theme import Colours

GAP = 8
"""The pixels between the halves of a split view."""


@dataclass(frozen=True, eq=False)
class Scene:
    document: Document
    plane: Plane
    window: Window
    models: tuple[Model | None, ...]
    """The model of each pane. In a split view the held model is on the left."""
    size: tuple[int, int]
    """The whole canvas's width and height, in logical pixels."""
    ratio: float
    """Device pixels per logical pixel."""
    colours: Colours
    scale: float = 1.0
    lines: bool = False
    picked_class: int = 0
    """The class whose line is drawn when there are too many classes to draw all their lines."""
    wrong: np.ndarray | None = None
    """Whether the last pane's model gets each sample wrong. It is set only in a projection."""
    batch: Batch | None = None
    """The batch that the last pane's model trains on next."""
    tree: int | None = None
    """Which of the last pane's trees is drawn over its regions."""
    resampled: tuple[tuple[Model, ...], ...] = ()
    """For each pane, the models whose boundaries show its variance."""

    def __post_init__(self) -> None:
        assert len(self.plane.points) == self.document.data.samples  # the kernels trust it

    @cached_property
    def viewport(self) -> Viewport:
        """The viewport of one pane. All panes have the same."""
        panes = len(self.models)
        width = (self.size[0] - GAP * (panes - 1)) // panes
        return Viewport(self.window, max(width, 1), max(self.size[1], 1))

    @property
    def stacks(self) -> Stacks:
        return self.plane.stacked(self.document.data.codes)

    def left(self, pane: int) -> float:
        """A pane's left edge, on a whole device pixel."""
        return round(pane * (self.viewport.width + GAP) * self.ratio) / self.ratio

    @property
    def radius(self) -> float:
        """The radius of a marker. It shrinks as the number of points grows."""
        crowding = 300 / max(len(self.plane.points) * len(self.models), 300)
        return max(round(5.5 * crowding**0.25 * 4) / 4, 1.25) * self.scale
