"""The slow part of a picture, made off the GUI thread: regions, and points when there are many."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.canvas import shading
from lcgui.core.canvas.emphasis import Emphasis, emphasis
from lcgui.core.data.grid import Regions
from lcgui.core.models.fitted import Model
from lcgui.gui.widgets.theme import Colours, class_colour, rgb
from lcgui.gui.workspaces.canvas.markers import marker_kinds, sprite
from lcgui.gui.workspaces.canvas.scene import Scene

MOST_PAINTED = 600
"""Qt takes some microseconds a marker, so more points than this are stamped into the picture."""
MOST_LINES = 5
SKETCH_DISTANCES = 2_000_000


@dataclass(frozen=True, eq=False)
class Layer:
    """One pane's picture."""

    pixels: np.ndarray | None = None
    drawn: tuple[Model, Regions] | None = None
    emphasis: Emphasis = field(default_factory=Emphasis)

    @cached_property
    def hatched(self) -> bool:
        """Whether enough of the picture is hatched to call for a key."""
        tied = self.drawn[1].tied if self.drawn else None
        return tied is not None and bool(tied[::8, ::8].mean() > 0.01)

    def image(self) -> QImage | None:
        """A view of `pixels`, valid for as long as the layer lives."""
        if self.pixels is None:
            return None
        height, width = self.pixels.shape
        return QImage(self.pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)


@dataclass(frozen=True, eq=False)
class Frame:
    scene: Scene
    layers: tuple[Layer, ...]
    disagreement: float | None = None
    """The share of the canvas on which a split view's halves differ."""
    stamped: bool = False
    """Whether the points are part of the pictures."""
    problem: str = ""
    """Why the models have no regions."""


@lru_cache(16)
def _tints(classes: int, colours: Colours, graded: bool) -> np.ndarray:
    each = [rgb(class_colour(code, colours)) for code in range(classes)]
    return shading.tint_table(np.array(each), np.array(rgb(colours.surface)), graded)


def render(scene: Scene, before: Frame | None = None, most: int = MOST_PAINTED) -> Task[Frame]:
    """Draw every pane exactly, at each device pixel."""
    grid = scene.viewport.grid(scene.ratio)
    drawn: list[tuple[Model, Regions] | None] = []
    for pane, whole in enumerate(scene.models):
        model = scene.plane.restrict(whole)
        old = before.layers[pane].drawn if before and pane < len(before.layers) else None
        if model is None:
            drawn.append(None)
        elif old is not None and old[0] is model and old[1].grid == grid:
            drawn.append(old)
        else:
            drawn.append((model, (yield from model.regions(grid, old))))

    stamped = len(scene.plane.points) > most
    ink, reach = QColor(scene.colours.ink).rgb(), max(round(scene.ratio * scene.scale + 0.2), 1)
    layers, disagreement = [], None
    for pane, item in enumerate(drawn):
        layer = Layer(drawn=item)
        if item is not None:
            model, regions = item
            other = drawn[1 - pane] if len(drawn) == 2 else None
            graded = regions.certainty is not None
            tints = _tints(int(model.classes[-1]) + 1, scene.colours, graded)
            pixels, share = shading.shade(regions, other and other[1], tints, ink, reach)
            disagreement = share if other else None
            marks = emphasis(model, scene.document, scene.lines, each_point=not stamped)
            if scene.batch and pane == len(drawn) - 1:
                marks = replace(marks, lit=scene.batch.rows())
            if len(marks.lines) > MOST_LINES:
                own = tuple(line for line in marks.lines if line.code == scene.picked_class)
                marks = replace(marks, lines=own)
            layer = Layer(pixels, item, marks)
        elif stamped:
            layer = Layer(np.full(grid.shape, QColor(scene.colours.surface).rgb(), np.uint32))
        if stamped and layer.pixels is not None:
            _stamp_points(scene, pane, layer.pixels)
        layers.append(layer)
    return Frame(scene, tuple(layers), disagreement, stamped)


def render_on_screen(scene: Scene, before: Frame | None) -> Task[Frame]:
    """The user may zoom out until the model's numbers overflow. The points are then drawn alone."""
    try:
        return (yield from render(scene, before))
    except LcguiError:
        frame = yield from render(replace(scene, models=(None,) * len(scene.models)))
        return replace(frame, problem="No regions: this far out, the numbers overflow. Zoom in.")


def _stamp_points(scene: Scene, pane: int, pixels: np.ndarray) -> None:
    kinds = marker_kinds(scene, pane)
    ringed = scene.wrong is not None
    sprites = None
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        square = sprite(kind, scene.radius, scene.ratio, scene.colours, ringed)
        if sprites is None:
            sprites = np.zeros((kinds.max() + 1, *square.shape), np.uint32)
        sprites[kind] = square
    assert sprites is not None
    shading.stamp(scene.viewport.to_pixels(scene.plane.points, scene.ratio), kinds, sprites, pixels)


def sketch(scene: Scene) -> Frame:
    """A coarse picture from `predict`, to show while the exact one's code loads or compiles."""
    viewport = scene.viewport
    cells = SKETCH_DISTANCES / max(len(scene.plane.points), 50)
    grid = viewport.grid(min((cells / (viewport.width * viewport.height)) ** 0.5, 1))
    layers = []
    for model in map(scene.plane.restrict, scene.models):
        layer = Layer()
        if model is not None:
            tints = _tints(int(model.classes[-1]) + 1, scene.colours, False)
            layer = replace(
                layer, pixels=tints[model.predict(grid.points()), 0].reshape(grid.shape)
            )
        layers.append(layer)
    return Frame(scene, tuple(layers))
