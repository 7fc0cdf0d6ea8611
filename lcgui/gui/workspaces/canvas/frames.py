"""The slow part of a picture, made off the GUI thread: regions, and points when there are many."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from time import perf_counter

import numpy as np
from PySide6.QtGui import QColor, QImage, QPainter

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task, finish, relay
from lcgui.core.canvas import shading
from lcgui.core.canvas.emphasis import Emphasis, emphasis
from lcgui.core.canvas.resampling import Boundaries, boundaries
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.learning import chunked
from lcgui.core.learning.external_model import ExternalModelError
from lcgui.core.learning.fitted import Model
from lcgui.gui.widgets.theme import Colours, class_colour, rgb
from lcgui.gui.workspaces.canvas.markers import draw_stacks, marker_kinds, sprite
from lcgui.gui.workspaces.canvas.scene import Scene

MOST_PAINTED = 600
"""The most points that Qt paints one by one, at some microseconds each.

With more, the points are copied into the picture's pixels on the worker.
"""
MOST_LINES = 5
SKETCH_DISTANCES = 2_000_000
ROUGH_SECONDS = 0.1
"""The time after which an unfinished picture is shown at a lower resolution."""
OVERFLOW = "No regions: these coordinates are too large to compute with. Zoom in."
TIES = "hatched: a tied vote"

ModelRegions = tuple[Model, Regions]


@dataclass(frozen=True, eq=False)
class FrameLayer:
    """One pane's picture."""

    pixels: np.ndarray | None = None
    drawn: ModelRegions | None = None
    emphasis: Emphasis = field(default_factory=Emphasis)
    error: str = ""
    """Why the model has no regions."""
    resampled: Boundaries | None = None

    @cached_property
    def hatched(self) -> bool:
        """Whether enough of the picture is hatched for ties to need a legend."""
        tied = self.drawn[1].tied if self.drawn else None
        return tied is not None and bool(tied[::8, ::8].mean() > 0.01)

    @property
    def key(self) -> str:
        """What the model's own marks mean, if the picture has any."""
        if self.resampled is not None:
            return self.resampled.key
        return self.emphasis.key or TIES * self.hatched

    def image(self) -> QImage | None:
        """A view of `pixels`, valid for as long as the layer lives."""
        if self.pixels is None:
            return None
        height, width = self.pixels.shape
        return QImage(self.pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)


@dataclass(frozen=True, eq=False)
class Frame:
    scene: Scene
    layers: tuple[FrameLayer, ...]
    disagreement: float | None = None
    """The share of the canvas on which a split view's halves differ."""
    stamped: bool = False
    """Whether the points are part of the pictures."""

    @property
    def rough(self) -> bool:
        return any(layer.drawn and layer.drawn[1].rough for layer in self.layers)


@lru_cache(16)
def _tints(classes: int, colours: Colours, graded: bool) -> np.ndarray:
    each = [rgb(class_colour(code, colours)) for code in range(classes)]
    return shading.tint_table(np.array(each), np.array(rgb(colours.surface)), graded)


def render(
    scene: Scene, before: Frame | None = None, most: int = MOST_PAINTED, on_screen: bool = False
) -> Task[Frame]:
    """Compute every pane's picture exactly, at each device pixel.

    If `on_screen` is true, a model that fails leaves its pane with only the points, and a slow
    model's rough frames are yielded as `partial`.
    """
    grid = scene.viewport.grid(scene.ratio)
    models = list(map(scene.plane.restrict, scene.models))
    drawn: list[ModelRegions | None] = [None] * len(models)
    tasks, errors = {}, [""] * len(models)
    for pane, model in enumerate(models):
        old = before.layers[pane].drawn if before and pane < len(before.layers) else None
        old = None if old and old[1].rough else old
        if old is not None and old[0] is model and old[1].grid == grid:
            drawn[pane] = old
        elif model is not None:
            tasks[pane] = model, model.regions(grid, old)
    rough, shown, began = None, None, perf_counter()
    while tasks:
        for pane, (model, task) in list(tasks.items()):  # in turn, so that no pane waits
            try:
                progress = next(task)
            except StopIteration as end:
                drawn[pane] = model, end.value
                del tasks[pane]
                continue
            except LcguiError as error:
                if not on_screen:
                    raise
                drawn[pane] = None
                errors[pane] = str(error) if isinstance(error, ExternalModelError) else OVERFLOW
                del tasks[pane]
                continue
            if on_screen and isinstance(progress.partial, Regions):
                drawn[pane] = model, progress.partial
            so_far = [item and item[1] for item in drawn]
            late = perf_counter() - began > ROUGH_SECONDS
            if late and so_far != shown and all(drawn[each] for each in tasks):
                rough, shown = _compose(scene, drawn, errors, most), so_far
            yield replace(progress, partial=rough)
    resampled: list[Boundaries | None] = [None] * len(scene.resampled)
    for pane, layer in enumerate(before.layers[: len(resampled)] if before else ()):
        resampled[pane] = layer.resampled

    def with_boundaries(pane: int, progress: Progress) -> Progress:
        nonlocal rough, began
        if (
            on_screen
            and progress.partial is not resampled[pane]
            and perf_counter() - began > ROUGH_SECONDS
        ):
            resampled[pane] = progress.partial
            fitting = [x if x and x.grid == grid else None for x in resampled]
            rough, began = _compose(scene, drawn, errors, most, fitting), perf_counter()
        return replace(progress, partial=rough)

    for pane, each in enumerate(scene.resampled):
        finding = boundaries(each * bool(drawn[pane]), grid, scene.plane.points, resampled[pane])
        resampled[pane] = yield from relay(finding, partial(with_boundaries, pane))
    return _compose(scene, drawn, errors, most, resampled)


def _compose(
    scene: Scene,
    drawn: list[ModelRegions | None],
    errors: list[str],
    most: int,
    resampled: Sequence[Boundaries | None] = (),
) -> Frame:
    grid = scene.viewport.grid(scene.ratio)
    stamped = len(scene.plane.points) > most
    ink, line_width = (
        QColor(scene.colours.ink).rgb(),
        max(round(scene.ratio * scene.scale + 0.2), 1),
    )
    layers, disagreement = [], None
    exact = not any(item[1].rough for item in drawn if item)  # else stripes would be guesses
    for pane, item in enumerate(drawn):
        layer = FrameLayer(drawn=item)
        if item is not None:
            model, regions = item
            other = drawn[1 - pane] if len(drawn) == 2 and exact and not resampled else None
            graded = regions.certainty is not None
            tints = _tints(int(model.classes[-1]) + 1, scene.colours, graded)
            pixels, share = shading.shade(regions, other and other[1], tints, ink, line_width)
            disagreement = share if other else None
            tree = scene.tree if pane == len(drawn) - 1 else None
            marks = emphasis(model, scene.document, scene.lines, not stamped, grid.bounds, tree)
            spread = resampled[pane] if resampled else None
            if spread is not None:  # the model's own marks would hide the resamples' lines
                marks = Emphasis()
                shading.trace(pixels, spread.counts, ink, 0.45)
            if marks.own.margins and regions.certainty is not None:
                margins = shading.edges(regions.certainty == 255, 2 * line_width)
                hues = [class_colour(code, scene.colours).rgb() for code in range(len(tints))]
                shading.trace(pixels, margins, np.take(hues, regions.codes[margins]), 1)
            if (outlined := marks.own.outlined) is not None:
                outline = shading.edges(finish(outlined.regions(grid)).codes, 3 * line_width)
                shading.trace(pixels, outline, class_colour(4, scene.colours).rgb(), 1)
            if scene.batch and pane == len(drawn) - 1:
                marks = replace(marks, lit=scene.batch.rows())
            if len(marks.lines) > MOST_LINES:
                own = tuple(line for line in marks.lines if line.code == scene.picked_class)
                marks = replace(marks, lines=own)
            layer = FrameLayer(pixels, item, marks, resampled=spread)
        elif stamped:
            layer = FrameLayer(np.full(grid.shape, QColor(scene.colours.surface).rgb(), np.uint32))
        if stamped and layer.pixels is not None:
            _stamp_points(scene, pane, layer.pixels)
        layers.append(replace(layer, error=errors[pane]))
    return Frame(scene, tuple(layers), disagreement, stamped)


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
    single = scene.stacks.single if len(scene.stacks.rows) else slice(None)
    places = scene.viewport.to_pixels(scene.plane.points[single], scene.ratio)
    shading.stamp(places, kinds[single], sprites, pixels)
    if len(scene.stacks.rows) and (image := FrameLayer(pixels).image()) is not None:
        image.setDevicePixelRatio(scene.ratio)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_stacks(painter, scene)


def sketch(scene: Scene) -> Frame:
    """Make a coarse picture from `predict`, to show while the exact code loads or compiles."""
    viewport = scene.viewport
    cells = SKETCH_DISTANCES / max(len(scene.plane.points), 50)
    grid = viewport.grid(min((cells / (viewport.width * viewport.height)) ** 0.5, 1))
    layers = []
    for model in map(scene.plane.restrict, scene.models):
        layer = FrameLayer()
        if model is not None:
            tints = _tints(int(model.classes[-1]) + 1, scene.colours, False)
            layer = replace(layer, pixels=tints[_rough_regions(model, grid).codes, 0])
        layers.append(layer)
    return Frame(scene, tuple(layers))


def _rough_regions(model: Model, grid: Grid) -> Regions:
    task, due = chunked.regions(model, grid), perf_counter() + ROUGH_SECONDS
    try:
        while (so_far := next(task).partial) is None or perf_counter() < due:
            pass
    except StopIteration as end:
        return end.value
    return so_far
