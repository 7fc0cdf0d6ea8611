"""What a press, a drag and a release do on the canvas.

A gesture is a generator: it starts at the press, is sent each pixel that the pointer moves to, and
is sent None at the release.
"""

from collections.abc import Callable, Generator
from functools import partial

import numpy as np

from lcgui.core.canvas.lines import ScoreLine, with_row
from lcgui.core.document import edits
from lcgui.core.learning.fitted import Editable
from lcgui.gui.controllers.state import State
from lcgui.gui.workspaces.canvas.frames import FrameLayer
from lcgui.gui.workspaces.canvas.overlays import arrow
from lcgui.gui.workspaces.canvas.scene import Scene

Gesture = Generator[None, np.ndarray | None, None]

PICK_RADIUS = 9
"""How near, in pixels, a press must be to pick something."""
DRAG_THRESHOLD = 3
"""How many pixels the pointer may move before a click becomes a drag."""
BRUSH_RADIUS = 26
BRUSH_SPACING = 9

_random = np.random.default_rng(0)


def nearest(scene: Scene, pixel: np.ndarray) -> int | None:
    rows = scene.viewport.within(scene.plane.points, pixel, PICK_RADIUS * scene.scale)
    return int(rows[0]) if len(rows) else None


def begin(state: State, scene: Scene, layer: FrameLayer, pixel: np.ndarray) -> Gesture:
    """Start the gesture of the left button."""
    tool = state.tool
    if not scene.document.planar:
        return pan(state, scene, pixel, lambda: state.set_view(sample=nearest(scene, pixel)))
    if tool == "probe" or on_probe(state, scene, pixel):
        return _probe(state, scene, pixel)
    if tool in ("brush", "erase"):
        return _brush(state, scene, pixel) if tool == "brush" else _erase(state, scene, pixel)
    row = None if state.points_are_fixed else nearest(scene, pixel)
    if line_drag := _drag_line(state, scene, layer, pixel, tips_only=row is not None):
        return line_drag
    if state.points_are_fixed:
        say = partial(state.status_message.emit, "The goal holds the points fixed.")
        return pan(state, scene, pixel, say)
    if tool == "move" and row is None:
        return pan(state, scene, pixel)
    return _add_or_move(state, scene, pixel, row)


def delete(state: State, scene: Scene, pixel: np.ndarray) -> None:
    """Remove the probe, or else the nearest point. This is the right button's action."""
    if on_probe(state, scene, pixel):
        state.set_view(probe=None)
    elif scene.document.planar and (row := nearest(scene, pixel)) is not None:
        state.edit(edits.remove(state.document, np.array([row])))


def on_probe(state: State, scene: Scene, pixel: np.ndarray) -> bool:
    probe = state.view.probe
    radius = PICK_RADIUS * scene.scale
    return probe is not None and len(scene.viewport.within(np.array([probe]), pixel, radius)) > 0


def _until_dragged(start: np.ndarray) -> Generator[None, np.ndarray | None, np.ndarray | None]:
    """Wait for a drag to start, and return its first pixel.

    Returns None if the press was a click.
    """
    while (pixel := (yield)) is not None and np.hypot(*(pixel - start)) <= DRAG_THRESHOLD:
        pass
    return pixel


def pan(
    state: State, scene: Scene, start: np.ndarray, click: Callable[[], object] = lambda: None
) -> Gesture:
    pixel = yield from _until_dragged(start)
    if pixel is None:
        click()
    while pixel is not None:
        state.set_view(window=scene.viewport.panned(pixel - start))
        pixel = yield


def _add_or_move(state: State, scene: Scene, start: np.ndarray, row: int | None) -> Gesture:
    """Add a point, or drag one. A click adds a point even on top of another."""
    viewport, tool = scene.viewport, state.view.tool

    def add() -> None:
        point = viewport.to_data(start)[None]
        state.edit(edits.add(state.document, point, state.view.picked_class, tool == "validation"))

    if row is None:
        add()
        yield from move(state, scene, start, state.document.data.samples - 1)
    else:
        yield from move(state, scene, start, row, add if tool != "move" else None)


def move(
    state: State,
    scene: Scene,
    start: np.ndarray,
    row: int,
    click: Callable[[], object] | None = None,
) -> Gesture:
    """Drag a point. If the press turns out to be a click, call `click`."""
    viewport = scene.viewport
    offset = viewport.to_pixels(state.document.data.X[row]) - start
    pixel = yield from _until_dragged(start)
    if pixel is None and click:
        click()
    while pixel is not None:
        state.edit(edits.move(state.document, row, viewport.to_data(pixel + offset)))
        pixel = yield


def _brush(state: State, scene: Scene, start: np.ndarray) -> Gesture:
    last: np.ndarray = start
    centres = np.array([start] * 3)
    while True:
        if len(centres):
            angle = _random.random(len(centres)) * 2 * np.pi
            radius = np.sqrt(_random.random(len(centres))) * BRUSH_RADIUS * scene.scale
            pixels = centres + (radius * np.array([np.cos(angle), np.sin(angle)])).T
            state.edit(
                edits.add(state.document, scene.viewport.to_data(pixels), state.view.picked_class)
            )
            last = centres[-1]
        if (pixel := (yield)) is None:
            return
        centres = _between(last, pixel, BRUSH_SPACING)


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
    """Return evenly spaced pixels after `start`, so that a fast stroke leaves no gaps."""
    return np.linspace(start, end, int(np.hypot(*(end - start)) / spacing) + 1)[1:]


def _probe(state: State, scene: Scene, start: np.ndarray) -> Gesture:
    """Place and drag the probe. A click snaps to a nearby point, and a drag does not."""
    row = nearest(scene, start)
    point = scene.viewport.to_data(start) if row is None else scene.plane.points[row]
    state.set_view(probe=tuple(map(float, point)), panel="why")
    pixel = yield from _until_dragged(start)
    while pixel is not None:
        state.set_view(probe=tuple(scene.viewport.to_data(pixel).tolist()), panel="why")
        pixel = yield


def _drag_line(
    state: State, scene: Scene, layer: FrameLayer, start: np.ndarray, tips_only: bool
) -> Gesture | None:
    """Return a gesture for the line near the press, or None if there is none.

    Dragging a line shifts it, and dragging its arrow's tip turns it.
    """
    model = layer.drawn and layer.drawn[0]
    if not (layer.emphasis.editable and isinstance(model, Editable)):
        return None
    viewport, radius = scene.viewport, PICK_RADIUS * scene.scale
    handles: list[tuple[float, ScoreLine, np.ndarray | None]] = []
    for line in layer.emphasis.lines:
        tip = arrow(scene, line)[1]
        middle = np.array([viewport.width, viewport.height]) / 2
        foot = line.on_screen(viewport, middle)[0]
        handles.append((np.hypot(*(tip - start)) - radius, line, foot))
        if not tips_only:
            handles.append((np.hypot(*(line.on_screen(viewport, start)[0] - start)), line, None))
    near = [handle for handle in handles if handle[0] < 0.7 * radius]
    if not near:
        return None
    _, line, pivot = min(near, key=lambda handle: handle[0])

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
