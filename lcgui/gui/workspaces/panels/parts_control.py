"""A control for a setting of several whole numbers, such as the units of each hidden layer."""

from itertools import takewhile

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QSpinBox, QWidget

from lcgui.core.learning.params import Setting
from lcgui.gui.widgets.basic import described, row


class PartsControl(QWidget):
    """A spin box for each part of a value. The value ends before the first that reads "none"."""

    changed = Signal(object)

    def __init__(self, param: Setting) -> None:
        super().__init__()
        self.boxes = [
            described(QSpinBox(), f"{param.title} {place + 1}", param.help)
            for place in range(param.parts)
        ]
        for place, box in enumerate(self.boxes):
            box.setRange(0 if place else int(param.least), int(param.most))
            box.setSpecialValueText("none" if place else "")
            box.setKeyboardTracking(False)
            box.setAccelerated(True)
            box.valueChanged.connect(self._change)
        row(*((box, 1) for box in self.boxes), on=self, spacing=5)

    def show_value(self, value: tuple[int, ...]) -> None:
        for place, box in enumerate(self.boxes):
            with QSignalBlocker(box):
                box.setValue(value[place] if place < len(value) else 0)
            box.setEnabled(place <= len(value))

    def _change(self) -> None:
        self.changed.emit(tuple(takewhile(bool, (box.value() for box in self.boxes))))
