"""A Mac's keys and menus, and trackpads, by synthetic events."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from lcgui.core.base import platforms
from lcgui.gui.application.help import ShortcutsDialog
from lcgui.gui.controllers.lessons import bundled_lessons
from lcgui.gui.workspaces.listing import WORKSPACES
from tests.gui_support import dialogs, press

Keys, Phase, Kind = Qt.KeyboardModifier, Qt.ScrollPhase, Qt.NativeGestureType
AT = QPointF(200, 150)


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(platforms, "MAC", True)


def test_a_mac_has_its_own_keys_and_reads_no_ctrl(mac, window):
    commands = window.menus.commands
    moved = {name for name, each in commands.items() if each.menuRole() != QAction.MenuRole.NoRole}
    assert moved == {"Quit", "About lcgui"}
    for keys, presenting in (("F11", False), ("Ctrl+Shift+F", True), ("Ctrl+Shift+F", False)):
        press(window, keys)
        assert window.state.presenting == presenting
    press(window, "Ctrl+K")
    window.wait_until_idle()
    for name in WORKSPACES:
        window.state.set_view(workspace=name)
    window.state.set_view(workspace="compare", page="runs")
    window.wait_until_idle()
    texts = [each.toolTip() for each in window.findChildren(QWidget)]
    texts += [each.text() for each in window.findChildren(QLabel)]
    press(window, "Ctrl+/")
    (dialog,) = dialogs(window, ShortcutsDialog)
    texts += [keys for _, keys in dialog.rows]
    assert not [text for text in texts if "Ctrl" in text]
    assert {("Save as", "Cmd+Shift+S"), ("Present", "Cmd+Shift+F")} <= set(dialog.rows)
    assert "Cmd+K" in window.keep.toolTip()
    window.lesson_bar.ask_caption.show_caption("Save your copy (Ctrl+S).")
    assert window.lesson_bar.ask_caption.text() == "Save your copy (Cmd+S)."


def test_no_lesson_names_a_key_that_a_mac_lacks(mac):
    for path in bundled_lessons().values():
        text = platforms.key_names(path.read_text("utf-8"))
        assert "Ctrl" not in text and "F11" not in text


def wheel(pixels, angle, phase=Phase.NoScrollPhase, keys=Keys.NoModifier):
    none = Qt.MouseButton.NoButton
    return QWheelEvent(AT, AT, QPoint(*pixels), QPoint(*angle), none, keys, phase, False)


def gesture(canvas, kind, value=0.0):
    """Make a gesture as the system sends it: to the window, and in the window's coordinates."""
    device, at = QPointingDevice.primaryPointingDevice(), canvas.mapTo(canvas.window(), AT)
    return QNativeGestureEvent(kind, device, 2, at, at, canvas.mapToGlobal(AT), value, QPointF())


def test_fingers_pan_and_pinch_while_a_wheel_zooms(window):
    canvas, top, notch = window.explore.canvas, window.windowHandle(), 1.0015**120
    first = canvas.renderer.scene.viewport.window
    for event, zoom, shift in (
        (wheel((0, 0), (0, 120)), notch, (0, 0)),
        (wheel((0, 2), (0, 120)), notch, (0, 0)),  # a Mac's mouse wheel has pixels too
        (wheel((0, 0), (0, 0), Phase.ScrollBegin), 1, (0, 0)),
        (wheel((7, -30), (14, -60), Phase.ScrollUpdate), 1, (7, -30)),
        (wheel((0, 5), (0, 10), Phase.ScrollMomentum), 1, (0, 5)),
        (wheel((0, 60), (0, 120), Phase.ScrollUpdate, Keys.ControlModifier), notch, (0, 0)),
        (wheel((0, 0), (0, -120), keys=Keys.ControlModifier), 1 / notch, (0, 0)),
        (wheel((0, 0), (40, 16), keys=Keys.ShiftModifier), 1, (20, 8)),
        (gesture(canvas, Kind.ZoomNativeGesture, 0.25), 1.25, (0, 0)),
        (gesture(canvas, Kind.ZoomNativeGesture, -0.5), 0.5, (0, 0)),
        (gesture(canvas, Kind.RotateNativeGesture, 30), 1, (0, 0)),
    ):
        before = canvas.renderer.scene.viewport
        QApplication.sendEvent(canvas if isinstance(event, QWheelEvent) else top, event)
        after, pixel = canvas.renderer.scene.viewport, np.array(AT.toTuple())
        assert before.unit / after.unit == pytest.approx([zoom, zoom])
        assert after.to_pixels(before.to_data(pixel)) - pixel == pytest.approx(shift, abs=1e-6)
    assert canvas.renderer.scene.viewport.window != first
    QApplication.sendEvent(top, gesture(canvas, Kind.SmartZoomNativeGesture))
    assert window.state.view.window == canvas.renderer.scene.plane.fitted()
