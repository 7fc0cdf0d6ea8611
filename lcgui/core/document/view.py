"""How a document is shown. Projects and lesson steps save the view; undo does not change it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lcgui.core.base.errors import LcguiError

Workspace = Literal["explore", "compare", "inspect", "detect"]
Panel = Literal["curves", "why", "trees", "weights", "surface", "lambda", "features"]
Tool = Literal["point", "validation", "brush", "move", "erase", "probe"]

LARGEST = 1e100


@dataclass(frozen=True)
class Window:
    """A box that must be visible. A canvas of another shape shows more around it."""

    x: float = 0.0
    y: float = 0.0
    width: float = 2.1
    height: float = 2.1
    aspect: float = 1.0
    """The units of y in a pixel, divided by the units of x. With 1, a circle is round."""

    def __post_init__(self) -> None:
        sizes = (self.width, self.height, self.aspect)
        if not (all(0 < size < math.inf for size in sizes) and math.isfinite(self.x + self.y)):
            raise LcguiError("The view's window must be finite, and of positive size.")

    @classmethod
    def around(cls, points: np.ndarray, equal: bool) -> "Window":
        """Fit a box around (n, 2) points.

        Unless `equal`, the axes get separate scales if their ranges are very different.
        """
        points = points[np.isfinite(points).all(1)]
        if not len(points):
            return cls()
        low, high = np.clip([points.min(0), points.max(0)], -LARGEST, LARGEST, dtype=np.float64)
        spans = np.where(high - low > 1 / LARGEST, high - low, (high - low).max())
        width, height = np.where(spans > 1 / LARGEST, spans * 1.16, np.maximum(2, abs(low) * 1e-6))
        aspect = 1.0 if equal or 1 / 3 < height / width < 3 else height / width
        x, y = (low + high) / 2
        return cls(float(x), float(y), float(width), float(height), float(aspect))


@dataclass(frozen=True)
class View:
    workspace: Workspace = "explore"
    page: str = ""
    """The open page of Compare, Inspect or Detect. An unknown one means the first."""
    window: Window | None = None
    """The part of the plane on the canvas; None fits the data."""
    axes: tuple[int, int] | None = None
    """The two features on the canvas, if there are more. None shows the principal components."""
    panel: Panel = "curves"
    tool: Tool = "point"
    probe: tuple[float, float] | None = None
    lines: bool = False
    """Whether each class's zero-score line and weight arrow are drawn."""
    step: int | None = None
    """The iteration or round that is shown; None follows the run to its end."""
    batch: int | None = None
    """How many batches of SGD's next pass are done as well; None steps by whole passes."""
    gradient: bool = False
    """Whether the Weights panel shows the gradient and an update, in place of the loss."""
    racers: tuple[str, ...] | None = None
    """The solvers whose paths the loss surface shows; None shows all."""
    sample: int | None = None
    """The row that the user picked."""
    controls: tuple[str, ...] | None = None
    """The only controls that show while presenting; None shows all of the model's."""
    picked_class: int = 0
    """The class that the tools add.

    The probe takes it as the true class where there is no point.
    """
    linear_axis: bool = False
    """Whether the curves have a linear axis, for a model whose usual axis is logarithmic."""
    all_curves: bool = False
    """Whether the lower plot also has accuracy, and the scores of the training samples."""
    scenes: bool = False
    """Whether Detect shows the synthetic scenes."""
    tree: int = 0
    """Which tree of a forest, or of boosting, the Tree panel shows."""
    resamples: bool = False
    """Whether the boundaries from resamples of the training points are drawn."""

    def __post_init__(self) -> None:
        indices = (
            self.step or 0,
            self.batch or 0,
            self.sample or 0,
            self.picked_class,
            self.tree,
            *(self.axes or ()),
        )
        if min(indices) < 0 or not all(map(math.isfinite, self.probe or ())):
            raise LcguiError("The view has a negative position, or a probe that is not finite.")
