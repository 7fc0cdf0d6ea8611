"""The wall: every model's regions side by side, for data with two features."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QImage, QMouseEvent, QPainter

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import scale_progress
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.canvas.emphasis import Emphasis
from lcgui.core.canvas.projection import Plane
from lcgui.core.comparing import single_run, wall
from lcgui.core.comparing.leaderboard.board import Leaderboard
from lcgui.core.comparing.wall import WallModel
from lcgui.core.document import Document
from lcgui.core.learning import registry, settings_text
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import button
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.widgets.printing import Figure, stacked
from lcgui.gui.widgets.theme import Colours, look, rgb
from lcgui.gui.workspaces.canvas import frames, painting, tools
from lcgui.gui.workspaces.canvas.figures import as_image
from lcgui.gui.workspaces.canvas.legend import legend
from lcgui.gui.workspaces.canvas.scene import Scene

_SIDE, _RATIO, _SCALE = 220, 2.5, 0.85
"""A picture's logical side, its pixels for each of those, and the size of its text.

The gallery scales the pictures down, so resizing the window draws nothing again.
"""
_SLOW = "This model would be slow on so many samples, so it has not been trained."


@dataclass(frozen=True, eq=False)
class _Drawn:
    fitted: WallModel
    picture: np.ndarray
    colours: Colours


class _SmallScene(Scene):
    @property
    def radius(self) -> float:
        """Smaller than on the canvas, so that many points do not hide the regions."""
        return round(float(np.clip(50 / len(self.plane.points) ** 0.5, 1, 3.3)), 1)


def _scene(document: Document, colours: Colours) -> Scene:
    plane, size = Plane.of_two_features(document.data), (_SIDE, _SIDE)
    return _SmallScene(
        document, plane, plane.first_window(), (None,), size, _RATIO, colours, _SCALE
    )


def _draw_model(document: Document, colours: Colours, before: _Drawn | None) -> Task[_Drawn]:
    if before and before.fitted.document.same_run(document):
        if before.colours == colours:
            return before
        fitted = before.fitted
    else:
        fitted = yield from wall.trained(document)
    scene = replace(_scene(replace(document, held=None), colours), models=(fitted.model,))
    frame = yield from frames.render(scene, on_screen=True)
    (layer,) = frame.layers
    if layer.error:
        fitted = replace(fitted, fault="no regions", message=layer.error)
    plain = replace(frame, layers=(replace(layer, emphasis=Emphasis()),))  # a tile is too small

    def paint(painter: QPainter) -> None:
        painting.paint(painter, scene, plain, exported=True)
        painter.setPen(QColor(colours.edge))
        painter.drawRect(0, 0, _SIDE, _SIDE)

    image = as_image(paint, scene.size, _RATIO, colours.surface)
    image.convertTo(QImage.Format.Format_RGBX8888)
    pixels = np.asarray(image.constBits()).reshape(image.height(), image.width(), 4)
    return _Drawn(fitted, pixels[..., :3].copy(), colours)


def _draw_models(
    documents: Mapping[str, Document], colours: Colours, before: Mapping[str, _Drawn]
) -> Task[dict[str, _Drawn]]:
    drawn: dict[str, _Drawn] = {}
    for at, (name, document) in enumerate(documents.items()):
        yield Progress(at, len(documents), "", drawn)
        task = _draw_model(document, colours, before.get(name))
        one = yield from scale_progress(task, at, at + 1, len(documents), "", drawn)
        drawn = drawn | {name: one}
    return drawn


class Wall(Gallery):
    opened = Signal(object)
    """Sent with the document of the model that the user opens."""
    centred = True

    def __init__(self, state: State) -> None:
        tip = "Click a model to open it in Explore. Drag a point to move it in every picture."
        super().__init__("The regions of every model", tip, 130)
        self._drag: tuple[int, tools.Gesture] | None = None
        """The tile on which a point is being dragged, and that gesture."""
        self._state, self._score = state, ""
        self._documents: dict[str, Document] = {}
        self._wanted: dict[str, Document] = {}
        """The models that may be trained: the quick ones, unless the user asked for all."""
        self._drawn: dict[str, _Drawn] = {}
        self._query: Query[dict[str, _Drawn]] = Query(self, lambda _: self._show({}))
        self._asked_for: object = None
        tip = "Also train the models that would be slow on so many samples."
        self.draw_slow = button("Draw the slow models", tip, self._ask_for_all)
        self.picked.connect(lambda at: self.opened.emit(list(self._documents.values())[at]))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_models(self, board: Leaderboard | None, score: str) -> None:
        """Show the open document's models, with a leaderboard's settings if there is one."""
        self._documents, self._score = wall.documents(self._state.document, board), score
        self.note = wall.heading(board)
        self._update()

    def _ask_for_all(self) -> None:
        self._asked_for = self._state.document.data.identity
        self._update()

    def _update(self) -> None:
        document, data = self._state.document, self._state.document.data
        self._wanted = {
            name: each
            for name, each in self._documents.items()
            if self._asked_for == data.identity or single_run.is_quick(data, each.settings)
        }
        self.draw_slow.setVisible(len(self._wanted) < len(self._documents))
        # Other data's pictures would be wrong. Those of this data before an edit are only late.
        self._drawn = {
            name: each
            for name, each in self._drawn.items()
            if name in self._wanted and each.fitted.document.origin is document.origin
        }
        split = data, id(document.ranks), document.share, document.positive, id(document.start)
        key = (
            document.origin,
            split,
            look.colours,
            [each.settings for each in self._wanted.values()],
        )
        first = {}
        if self._drag is None:
            self._query.clear_unless(key)
        elif (name := list(self._documents)[self._drag[0]]) in self._wanted:
            first = {name: self._wanted[name]}
        work = partial(_draw_models, first | self._wanted, look.colours, self._drawn)
        self._query.ask(key, work, self._show, lambda progress: self._show(progress.partial))
        self._show({})

    def _show(self, drawn: Mapping[str, _Drawn]) -> None:
        self._drawn = {**self._drawn, **drawn}
        self.show_tiles(len(self._documents), list(map(self._tile, self._documents)).__getitem__)

    def _tile(self, name: str) -> Tile:
        document, drawn = self._documents[name], self._drawn.get(name)
        if drawn and drawn.fitted.document.same_run(document):
            fitted = drawn.fitted
        elif name not in self._wanted:
            fitted = WallModel(document, fault="slow: not trained", message=_SLOW)
        else:
            fitted = WallModel(document, fault="failed" if self._query.error else "training…")
        title, caption = registry.learner(name).title, fitted.caption(self._score)
        if fitted.scores and fitted.fault:
            title += f" ({fitted.fault})"
        captions = (
            TileCaption(title),
            TileCaption(caption, colour="warning" if fitted.fault and fitted.message else "muted"),
            TileCaption(""),  # keeps the captions apart from the picture below
        )
        tip = f"{settings_text.title(document.settings)}\n{caption}\n{fitted.message}".strip()
        blank = np.full((1, 1, 3), rgb(look.colours.window), np.uint8)
        return Tile(drawn.picture if drawn else blank, captions, tip)

    def figure(self) -> Figure | None:
        if not self._drawn or (tiles := super().figure()) is None:
            return None
        scene = _scene(next(iter(self._drawn.values())).fitted.document, look.colours)
        return stacked(tiles, legend(replace(scene, size=tiles.size, scale=look.scale), ""))

    def _pixel(self, place: int, event: QMouseEvent) -> np.ndarray:
        """Return where the mouse is in a tile's scene."""
        box = self.picture_box(place)
        offset = np.array((event.position() - box.center()).toTuple())
        return _SIDE * (0.5 + offset / min(box.width(), box.height()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        state, place = self._state, self.place_at(event.position().toPoint())
        if place is not None and event.button() == Qt.MouseButton.LeftButton:
            scene, pixel = _scene(state.document, look.colours), self._pixel(place, event)
            if (row := tools.nearest(scene, pixel)) is not None:
                self._drag = (
                    place,
                    tools.move(state, scene, pixel, row, partial(self.picked.emit, place)),
                )
                next(self._drag[1])
                state.set_gesture_active(True)
                return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag and self._state.in_gesture:  # undo, or other data, ends the gesture
            with suppress(LcguiError, StopIteration):
                self._drag[1].send(self._pixel(self._drag[0], event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag is None:
            super().mouseReleaseEvent(event)
            return
        self._state.set_gesture_active(False)
        with suppress(StopIteration):
            drag[1].send(None)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._query.stop()
