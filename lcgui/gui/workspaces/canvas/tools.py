"""What a press, a drag and a release do on the canvas.

A gesture is a generator: it starts at the press, is sent each pixel that the pointer moves to, and
is sent None at the release.
"""

from collections.abc import Callable, Generator

import numpy as np

from lcgui.core.canvas.lines import ScoreLine, with_row
from lcgui.core.document import edits
from lcgui.core.learning.fitted import Editable
from lcgui.gui.controllers.state import State
from lcgui.gui.workspaces.canvas.frames import FrameLayer
from lcgui.gui.workspaces.canvas.overlays import arrow
from lcgui.gui.workspaces.canvas.scene import Scene

Gesture = Generator[None, np.ndarray | None, None]

REACH = 9
"""Pixels: how near a press must be to take hold of something."""
SLACK = 3
"""Pixels that the pointer may slip within a click."""
BRUSH_RADIUS = 26
BRUSH_SPACING = 9

_spray = np.random.default_rng(0)


def nearest(scene: Scene, pixel: np.ndarray) -> int | None:
    rows = scene.viewport.within(scene.plane.points, pixel, REACH * scene.scale)
    return int(rows[0]) if len(rows) else None


def begin(state: State, scene: Scene, layer: FrameLayer, pixel: np.ndarray) -> Gesture:
    """The left button's gesture."""
    tool = state.view.tool
    if not scene.document.planar:
        return pan(state, scene, pixel, lambda: state.look(sample=nearest(scene, pixel)))
    if tool == "probe" or on_probe(state, scene, pixel):
        return _probe(state, scene, pixel)
    if tool in ("brush", "erase"):
        return _brush(state, scene, pixel) if tool == "brush" else _erase(state, scene, pixel)
    row = nearest(scene, pixel)
    if line_drag := _hold_line(state, scene, layer, pixel, tips_only=row is not None):
        return line_drag
    if tool == "move" and row is None:
        return pan(state, scene, pixel)
    return _place(state, scene, pixel, row)


def delete(state: State, scene: Scene, pixel: np.ndarray) -> None:
    """The right button: remove the probe, or the nearest point."""
    if on_probe(state, scene, pixel):
        state.look(probe=None)
    elif scene.document.planar and (row := nearest(scene, pixel)) is not None:
        state.edit(edits.remove(state.document, np.array([row])))


def on_probe(state: State, scene: Scene, pixel: np.ndarray) -> bool:
    probe = state.view.probe
    reach = REACH * scene.scale
    return probe is not None and len(scene.viewport.within(np.array([probe]), pixel, reach)) > 0


def _until_dragged(start: np.ndarray) -> Generator[None, np.ndarray | None, np.ndarray | None]:
    """The first pixel beyond the slack, or None if the press turns out to be a click."""
    while (pixel := (yield)) is not None and np.hypot(*(pixel - start)) <= SLACK:
        pass
    return pixel


def pan(
    state: State, scene: Scene, start: np.ndarray, click: Callable[[], object] = lambda: None
) -> Gesture:
    pixel = yield from _until_dragged(start)
    if pixel is None:
        click()
    while pixel is not None:
        state.look(window=scene.viewport.panned(pixel - start))
        pixel = yield


def _place(state: State, scene: Scene, start: np.ndarray, row: int | None) -> Gesture:
    """Add a point, or drag one. A click adds a point even on top of another."""
    viewport, tool = scene.viewport, state.view.tool

    def add() -> None:
        point = viewport.to_data(start)[None]
        state.edit(edits.add(state.document, point, state.view.picked_class, tool == "validation"))

    held = row
    if held is None:
        add()
        held = state.document.data.samples - 1
    grip = viewport.to_pixels(state.document.data.X[held]) - start
    pixel = yield from _until_dragged(start)
    if pixel is None and row is not None and tool != "move":
        add()
    while pixel is not None:
        state.edit(edits.move(state.document, held, viewport.to_data(pixel + grip)))
        pixel = yield


def _brush(state: State, scene: Scene, start: np.ndarray) -> Gesture:
    last: np.ndarray = start
    dabs = np.array([start] * 3)
    while True:
        if len(dabs):
            angle = _spray.random(len(dabs)) * 2 * np.pi
            radius = np.sqrt(_spray.random(len(dabs))) * BRUSH_RADIUS * scene.scale
            pixels = dabs + (radius * np.array([np.cos(angle), np.sin(angle)])).T
            state.edit(
                edits.add(state.document, scene.viewport.to_data(pixels), state.view.picked_class)
            )
            last = dabs[-1]
        if (pixel := (yield)) is None:
            return
        dabs = _between(last, pixel, BRUSH_SPACING)


def _erase(state: State, scene: Scene, start: np.ndarray) -> Gesture:
    last: np.ndarray = start
    pixel: np.ndarray | None = start
    radius = BRUSH_RADIUS * scene.scale
    while pixel is not None:
        points = state.document.data.X
        along = (*_between(last, pixel, radius / 2), pixel)
        rows = np.concatenate([scene.viewport.within(points, each, radius) for each in along])
        state.edit(edits.remove(state.document, rows))
        last, pixel = pixel, (yield)


def _between(start: np.ndarray, end: np.ndarray, spacing: float) -> np.ndarray:
    """Evenly spaced pixels after `start`, so that a fast stroke leaves no gaps."""
    return np.linspace(start, end, int(np.hypot(*(end - start)) / spacing) + 1)[1:]


def _probe(state: State, scene: Scene, start: np.ndarray) -> Gesture:
    """A click on a point probes that very point. A drag snaps to none."""
    row = nearest(scene, start)
    point = scene.viewport.to_data(start) if row is None else scene.plane.points[row]
    state.look(probe=tuple(map(float, point)), panel="why")
    pixel = yield from _until_dragged(start)
    while pixel is not None:
        state.look(probe=tuple(scene.viewport.to_data(pixel).tolist()), panel="why")
        pixel = yield


def _hold_line(
    state: State, scene: Scene, layer: FrameLayer, start: np.ndarray, tips_only: bool
) -> Gesture | None:
    """Dragging a line shifts it; dragging its arrow's tip turns it."""
    model = layer.drawn and layer.drawn[0]
    if not (layer.emphasis.editable and isinstance(model, Editable)):
        return None
    viewport, reach = scene.viewport, REACH * scene.scale
    grips: list[tuple[float, ScoreLine, np.ndarray | None]] = []
    for line in layer.emphasis.lines:
        tip = arrow(scene, line)[1]
        middle = np.array([viewport.width, viewport.height]) / 2
        foot = line.on_screen(viewport, middle)[0]
        grips.append((np.hypot(*(tip - start)) - reach, line, foot))
        if not tips_only:
            grips.append((np.hypot(*(line.on_screen(viewport, start)[0] - start)), line, None))
    near = [grip for grip in grips if grip[0] < 0.7 * reach]
    if not near:
        return None
    _, line, pivot = min(near, key=lambda grip: grip[0])

    def drag() -> Gesture:
        pixel = yield from _until_dragged(start)
        while pixel is not None:
            if pivot is None:
                moved = line.through(viewport.to_data(pixel))
            else:
                moved = line.turned(viewport, pivot, start, pixel)
            values = np.append(moved.weights, moved.bias)
            state.edit(with_row(state.document, model, line.row, values))
            pixel = yield

    return drag()
