"""The dial that rotates the data. L1's regions change shape, while L2's only rotate."""

from functools import partial

from PySide6.QtWidgets import QDial, QWidget

from lcgui.core.document import edits
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import described, label, row
from lcgui.gui.widgets.theme import look


class RotationDial(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.dial = described(QDial(), "Rotate the data", "Turn the points about their centre.")
        self.dial.setRange(-180, 180)
        self.dial.setWrapping(True)
        self.dial.setPageStep(15)
        self.dial.sliderPressed.connect(partial(state.set_gesture_active, True))
        self.dial.sliderReleased.connect(partial(state.set_gesture_active, False))
        self.dial.valueChanged.connect(self._turn)
        self._angle = label()
        row(self.dial, (self._angle, 1), on=self)
        state.changed.connect(self._refresh)
        look.changed.connect(self._refresh)
        self._refresh()

    def _turn(self, clockwise: int) -> None:
        if self._state.document.planar:
            self._state.edit(edits.rotate(self._state.document, -clockwise))

    def _refresh(self) -> None:
        clockwise = round((180 - self._state.document.angle) % 360 - 180)
        self.dial.setFixedSize(look.px(56), look.px(56))
        self.dial.blockSignals(True)
        self.dial.setValue(clockwise)
        self.dial.blockSignals(False)
        self._angle.setText(f"Rotate\n{clockwise}°".replace("-", "−"))
