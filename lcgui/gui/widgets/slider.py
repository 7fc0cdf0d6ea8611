"""A slider with a number that can be typed."""

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QStyle, QToolTip, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.param import Param
from lcgui.gui.widgets.basic import column, described, label, plain_tip, row, set_role
from lcgui.gui.widgets.theme import look

_DECADE = (1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)


@lru_cache(64)
def stops(low: float, high: float, log: bool, whole: bool, zero: bool) -> tuple[float, ...]:
    """Return the round values at which a slider stops.

    A log slider has finer steps at its low end.
    """
    if high <= low:
        return (low,)
    if not log:
        count = min(int(high - low), 1000) if whole else 100
        values = [low + (high - low) * index / count for index in range(count + 1)]
    else:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        values = [float(f"{digit}e{power}") for power in powers for digit in _DECADE]
        values += [low, high, *(range(1, 20) if whole else ())]
    inside = {round(value, None if whole else 15) for value in values if low <= value <= high}
    return tuple(sorted(inside | ({0} if zero else set())))


def _short(value: float) -> str:
    """Format a number with at most three digits, to fit the six characters of a field."""
    text = f"{value:.3g}" if abs(value) < 999.5 or abs(value) > 999_999 else f"{value:.0f}"
    if len(text) <= 6 or abs(value) >= 1:
        return text
    digits, power = f"{value:.1e}".split("e")
    return min(f"{value:.2g}", f"{digits.removesuffix('.0')}e{int(power)}", key=len)


class Slider(QSlider):
    """A slider that jumps to a click.

    `gesture` is sent with True as a drag starts, and False as it ends.
    """

    gesture = Signal(bool)

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        described(self, name, tip)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.gesture.emit(True)
            self.setSliderDown(True)
            self._move_to_pointer(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self._move_to_pointer(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setSliderDown(False)
            self.gesture.emit(False)

    def show_position(self, position: int, most: int) -> None:
        """Move the handle without sending a signal."""
        self.blockSignals(True)
        self.setMaximum(most)
        self.setValue(position)
        self.blockSignals(False)

    def _move_to_pointer(self, event: QMouseEvent) -> None:
        knob = look.px(16)
        place, span = round(event.position().x() - knob / 2), self.width() - knob
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), place, span))


class NumberSlider(QWidget):
    """The control for a numeric `Param`. `changed` is sent for the user's changes only.

    If `titled`, its title and its number stand above the slider.
    """

    changed = Signal(object)
    gesture = Signal(bool)

    def __init__(
        self, param: Param, shown: Callable[[float], str] | None = None, titled: bool = False
    ) -> None:
        super().__init__()
        self._param = param
        self._shown = shown or (str if param.type is int else _short)
        self._value: float = param.slider[0]
        self.slider = Slider(param.title, param.help)
        hint = " Type a number" + (f", or {param.unset}." if param.automatic else ".")
        self.field = described(QLineEdit(), f"{param.title}, typed", param.help + hint)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        if titled:
            title = described(label(param.title), param.title, param.help)
            column(row((title, 1), self.field, spacing=2), self.slider, on=self, spacing=1)
        else:
            row((self.slider, 1), self.field, on=self)
        self.setFocusProxy(self.slider)
        self.slider.setPageStep(5)
        self.slider.gesture.connect(self.gesture)
        self.slider.valueChanged.connect(self._on_moved)
        self.field.editingFinished.connect(self._typed)
        self.field.returnPressed.connect(self.slider.setFocus)  # so that shortcuts work again
        look.changed.connect(self._restyle)
        self._restyle()
        self.end_at(param.slider[1])

    def end_at(self, high: float) -> None:
        """Set the slider's upper end."""
        param = self._param
        zero = param.log and param.least == 0
        self._stops = stops(param.slider[0], high, param.log, param.type is int, zero)
        self._move_handle()

    def show_value(self, value: float | None, derived: bool = False) -> None:
        """Show a value without sending `changed`.

        A `derived` value was chosen automatically, and is shown in italics.
        """
        set_role(self.field, "derived" if derived else "")
        if value is None:
            self.field.setText(self._param.unset)
            if self._param.endless:
                self._value = self._stops[-1]
                self._move_handle()
            return
        typing = self.field.isModified() and value == self._value
        self._value = value
        self._move_handle()
        if not typing:
            self.field.setText(self._shown(value))
            self.field.setCursorPosition(0)  # if it is too long, its start matters most

    def _move_handle(self) -> None:
        stops, value = self._stops, self._value
        above = min(bisect_left(stops, value), len(stops) - 1)
        lower = above > 0 and value - stops[above - 1] <= stops[above] - value
        self.slider.show_position(above - lower, len(stops) - 1)

    def _on_moved(self, position: int) -> None:
        at_end = self._param.endless and position == len(self._stops) - 1
        self._choose(None if at_end else self._stops[position])

    def _choose(self, value: float | None) -> None:
        self.field.setModified(False)
        self.show_value(self._value if value is None and not self._param.endless else value)
        self.changed.emit(value)

    def _typed(self) -> None:
        if not self.field.isModified():
            return
        text = self.field.text().strip(" %")
        # No whole number has a decimal comma, and no fraction here has thousands.
        text = text.replace(",", "" if self._param.type is int else ".")
        try:
            self._choose(self._param.parse(text or "auto"))
        except LcguiError as error:
            self.field.setText(self._shown(self._value))
            below = self.field.mapToGlobal(QPoint(0, self.field.height() // 2))
            QToolTip.showText(below, plain_tip(str(error)), self.field)

    def _restyle(self) -> None:
        self.field.setMinimumWidth(look.px(44))  # so that a long title is not cut
        self.field.setMaximumWidth(look.px(62))
