"""How a document is being looked at. Projects and lesson steps save it; undo leaves it alone."""

import math
from dataclasses import dataclass
from typing import Literal

from lcgui.core.canvas.viewport import Window
from lcgui.core.errors import LcguiError

Workspace = Literal["explore", "compare", "inspect"]
Panel = Literal["curves", "why", "weights", "surface"]
Tool = Literal["point", "validation", "brush", "move", "erase", "probe"]


@dataclass(frozen=True)
class View:
    workspace: Workspace = "explore"
    page: str = ""
    """The open page of Compare or Inspect. An unknown one means the first."""
    window: Window | None = None
    """The part of the plane on the canvas; None fits the data."""
    axes: tuple[int, int] | None = None
    """With more than two features, the two on the canvas; None for the principal components."""
    panel: Panel = "curves"
    tool: Tool = "point"
    probe: tuple[float, float] | None = None
    lines: bool = False
    """Whether each class's zero-score line and weight arrow are drawn."""
    step: int | None = None
    """The iteration or round that is shown; None follows the run to its end."""
    sample: int | None = None
    """The row that the user picked."""
    controls: tuple[str, ...] | None = None
    """While presenting, the only controls that show; None shows all of the model's."""
    picked_class: int = 0
    """The class that the tools add, and that the probe takes to be the true one."""

    def __post_init__(self) -> None:
        places = (self.step or 0, self.sample or 0, self.picked_class, *(self.axes or ()))
        if min(places) < 0 or not all(map(math.isfinite, self.probe or ())):
            raise LcguiError("The view has a negative position, or a probe that is not finite.")
