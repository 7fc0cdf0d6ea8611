"""The canvas widget. It paints the renderer's frames, and turns mouse and keys into gestures."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import described
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.canvas import annotations, overlays, tools
from lcgui.gui.workspaces.canvas.frames import FrameLayer
from lcgui.gui.workspaces.canvas.painting import paint
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.canvas.scene import Scene

Key, Button, Modifier = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
REPAINT_DELAY_MS = 30
"""How long a repaint waits for the regions after a change, so that they appear with the points."""
COMPILE_HINT_MS = 700
_ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}


def _is_from_trackpad(event: QWheelEvent) -> bool:
    """Whether a wheel event comes from a trackpad.

    Only trackpads scroll in phases. X11 has no phases, so there the device type decides. Elsewhere
    a mouse may be reported as a touchpad.
    """
    if event.phase() != Qt.ScrollPhase.NoScrollPhase:
        return True
    pad = event.deviceType() == QInputDevice.DeviceType.TouchPad
    return pad and not event.pixelDelta().isNull() and QGuiApplication.platformName() == "xcb"


class Canvas(QWidget):
    painted = Signal()
    pressed = Signal()

    def __init__(self, state: State, training: Training, renderer: CanvasRenderer) -> None:
        super().__init__()
        self._state, self._training, self.renderer = state, training, renderer
        self._gesture: tools.Gesture | None = None
        self._pane = 0
        self._pointer: np.ndarray | None = None
        self._keyboard = False
        self._repaint_timer = QTimer(self, singleShot=True, interval=REPAINT_DELAY_MS)
        self._repaint_timer.timeout.connect(self.update)
        described(
            self,
            "Canvas",
            "Click to add a point, drag to move one, right-click to delete. The wheel or a pinch "
            "zooms; the middle button or two fingers pan. Keys: arrows, Enter and Delete.",
        )
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 160)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        renderer.scene_changed.connect(self._update_soon)
        renderer.repaint_needed.connect(self.update)
        training.run_changed.connect(self._show_hint)
        self._hint = ""
        self._hint_timer = QTimer(self, singleShot=True, interval=COMPILE_HINT_MS)
        self._hint_timer.timeout.connect(self._explain_wait)
        training.model_changed.connect(self._show_hint)
        state.changed.connect(self._on_document_changed)
        state.data_replaced.connect(self._end_gesture)
        self._in_gesture_step = False

    def fit(self) -> None:
        if scene := self.renderer.scene:
            self._state.set_view(window=scene.plane.fitted())

    def zoom(self, factor: float, pixel: np.ndarray | None = None) -> None:
        if (scene := self.renderer.scene) and self._gesture is None:
            viewport = scene.viewport
            middle = np.array([viewport.width, viewport.height]) / 2
            self._state.set_view(window=viewport.zoomed(factor, middle if pixel is None else pixel))

    def pan(self, pixels: np.ndarray) -> None:
        if (scene := self.renderer.scene) and self._gesture is None and pixels.any():
            self._state.set_view(window=scene.viewport.panned(pixels))

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.ToolTip:
            return True  # it would cover the neighbours; the tools and Help say the same
        if isinstance(event, QNativeGestureEvent):
            event.setAccepted(self._trackpad_gesture(event))
            return event.isAccepted()
        if kind == QEvent.Type.Hide:
            self._end_gesture()
            self.renderer.resize((0, 0), 1)
        elif kind in (QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange):
            if self.isVisible():
                self.renderer.resize((self.width(), self.height()), self.devicePixelRatioF())
        elif kind in (QEvent.Type.Leave, QEvent.Type.FocusOut) and self._gesture is None:
            self._point_at(None)
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._repaint_timer.stop()
        renderer, scene = self.renderer, self.renderer.scene
        with QPainter(self) as painter:
            if scene is None:
                painter.fillRect(self.rect(), QColor(look.colours.surface))
                painter.setPen(look.colours.muted)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(
                    QRectF(self.rect()), flags, renderer.error or "Projecting the data…"
                )
                return
            paint(painter, scene, renderer.frame, renderer.probes, renderer.hovers)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(scene.left(len(scene.models) - 1), 0)
            if renderer.highlighted_line is not None:
                overlays.line_segments(painter, scene, renderer.highlighted_line)
            if renderer.highlighted_box is not None:
                painter.setClipRect(QRectF(0, 0, scene.viewport.width, scene.viewport.height))
                overlays.box(painter, scene, renderer.highlighted_box, lit=True)
                painter.setClipping(False)
            annotations.draw_notes(painter, scene, renderer, self._hint)
            if not scene.document.planar:
                annotations.draw_picked_sample(painter, scene, self._state.view.sample)
            painter.resetTransform()
            self._paint_pointer(painter, scene)
        self.painted.emit()

    def _paint_pointer(self, painter: QPainter, scene: Scene) -> None:
        if self._pointer is None:
            return
        pixel = self._pointer + np.array([scene.left(self._pane), 0])
        if scene.document.planar and self._state.tool in ("brush", "erase"):
            overlays.ring(painter, scene, pixel, tools.BRUSH_RADIUS * scene.scale)
        elif self._keyboard:
            overlays.ring(painter, scene, pixel, tools.PICK_RADIUS * scene.scale)

    def _update_soon(self) -> None:
        if not self._repaint_timer.isActive():
            self._repaint_timer.start()

    def _show_hint(self) -> None:
        if self._training.model is None and not self._hint_timer.isActive():
            self._hint_timer.start()
        if self._training.hint != self._hint:
            self._hint = self._training.hint
            self.update()

    def _explain_wait(self) -> None:
        training = self._training
        if training.model is None and training.busy and training.progress is None:
            self._hint = "Getting ready… This takes a few seconds, the first time only."
            self.update()

    def _locate(self, position: QPointF, scene: Scene) -> np.ndarray:
        """Convert a position to pixels within its pane.

        A gesture stays in the pane where it began.
        """
        if self._gesture is None:
            self._pane = int(len(scene.models) > 1 and position.x() >= scene.left(1))
        self._keyboard = False
        return np.array([position.x() - scene.left(self._pane), position.y()])

    def _point_at(self, pixel: np.ndarray | None) -> None:
        scene, tool = self.renderer.scene, self._state.tool
        had_ring = self._keyboard or tool in ("brush", "erase")
        self._pointer = pixel
        quiet = self._gesture is not None or tool in ("brush", "erase")
        if scene is None or pixel is None or quiet or tools.on_probe(self._state, scene, pixel):
            self.renderer.hover(None)
        else:
            self.renderer.hover(scene.viewport.to_data(pixel))
        if had_ring:
            self.update()

    def _press(self, button: Qt.MouseButton, pixel: np.ndarray, scene: Scene) -> None:
        self.pressed.emit()
        if button == Button.RightButton:
            tools.delete(self._state, scene, pixel)
            return
        frame = self.renderer.frame
        live = frame is not None and self._pane == len(frame.layers) - 1
        layer = frame.layers[-1] if frame and live else FrameLayer()
        if button == Button.LeftButton:
            self._gesture = tools.begin(self._state, scene, layer, pixel)
        else:
            self._gesture = tools.pan(self._state, scene, pixel)
        self._state.set_gesture_active(True)
        self._point_at(pixel)
        self._send(None)

    def _send(self, pixel: np.ndarray | None) -> None:
        if self._gesture is None:
            return
        self._in_gesture_step = True
        try:
            with suppress(StopIteration):
                self._gesture.send(pixel)
        except LcguiError as error:
            self._state.status_message.emit(str(error))
        finally:
            self._in_gesture_step = False

    def _release(self) -> None:
        self._send(None)
        self._end_gesture()

    def _on_document_changed(self) -> None:
        """End the gesture on a change from elsewhere, which may have removed the dragged point."""
        if not self._in_gesture_step:
            self._end_gesture()

    def _end_gesture(self) -> None:
        if self._gesture is not None:
            self._gesture = None
            self._state.set_gesture_active(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (scene := self.renderer.scene) and self._gesture is None:
            self._press(event.button(), self._locate(event.position(), scene), scene)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._state.document.planar and self._state.view.sample is not None:
            self._state.set_view(workspace="inspect")
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if scene := self.renderer.scene:
            pixel = self._locate(event.position(), scene)
            self._send(pixel)
            self._point_at(pixel)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Button.NoButton:
            self._release()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom or pan.

        Windows reports a two-finger scroll as a wheel, so Shift+wheel pans too. It reports a pinch
        as Ctrl+wheel.
        """
        if scene := self.renderer.scene:
            pixel, keys = self._locate(event.position(), scene), event.modifiers()
            from_trackpad = _is_from_trackpad(event)
            pans = from_trackpad and not keys & Modifier.ControlModifier
            if pans or keys & Modifier.ShiftModifier:
                shift = event.pixelDelta() if from_trackpad else event.angleDelta() / 2
                self.pan(np.array([shift.x(), shift.y()]))
            else:
                self.zoom(1.0015 ** max(min(event.angleDelta().y(), 1200), -1200), pixel)
            self._point_at(pixel)

    def _trackpad_gesture(self, event: QNativeGestureEvent) -> bool:
        """Handle a pinch or a double tap on a trackpad, and return whether it was handled."""
        scene, kind, kinds = self.renderer.scene, event.gestureType(), Qt.NativeGestureType
        if scene is None or kind not in (kinds.ZoomNativeGesture, kinds.SmartZoomNativeGesture):
            return False
        at = self.mapFromGlobal(event.globalPosition())  # Qt leaves `position` as the window's
        pixel = self._locate(at, scene)
        if kind == kinds.ZoomNativeGesture:
            self.zoom(max(1 + event.value(), 0.1), pixel)
        elif self._gesture is None:
            self.fit()
        self._point_at(pixel)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        scene, key = self.renderer.scene, event.key()
        enter, delete = (Key.Key_Return, Key.Key_Enter), (Key.Key_Delete, Key.Key_Backspace)
        if scene is None or self._gesture is not None or key not in (*_ARROWS, *enter, *delete):
            super().keyPressEvent(event)
            return
        size = np.array([scene.viewport.width, scene.viewport.height])
        pixel = size / 2 if self._pointer is None else self._pointer
        self._keyboard, self._pane = True, min(self._pane, len(scene.models) - 1)
        if key in _ARROWS:
            stride = 10 * np.array(_ARROWS[Key(key)])
            if event.modifiers() & Modifier.ControlModifier:
                self.pan(-4 * stride)
            elif event.modifiers() & Modifier.ShiftModifier:
                self._press(Button.LeftButton, pixel, scene)
                pixel = pixel + stride
                self._send(pixel)
                self._release()
            else:
                pixel = (pixel + stride).clip(0, size)
        else:
            self._press(Button.LeftButton if key in enter else Button.RightButton, pixel, scene)
            self._release()
        self._point_at(pixel)
