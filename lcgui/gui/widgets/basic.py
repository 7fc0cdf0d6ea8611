"""Labels, buttons and layouts. Text is always plain, and every control is named and explained."""

import html
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from lcgui.core.base.glossary import explained
from lcgui.gui.widgets.theme import icon, look

W = TypeVar("W", bound=QWidget)
B = TypeVar("B", bound=QBoxLayout)
LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def plain_tip(text: str) -> str:
    """Escape text for a tooltip, which Qt would otherwise read as HTML."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def described(widget: W, name: str, tip: str) -> W:
    """Give a control its accessible name, and a tooltip that also defines the terms in the name."""
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(explained(name, tip)))
    if isinstance(widget, QAbstractButton):
        # A click must not take the focus, or Space would press the button again.
        widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def set_role(widget: QWidget, role: str) -> None:
    """Style a widget as one of the roles in `resources/style.qss`."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)


class _Label(QLabel):
    def setText(self, text: str) -> None:
        super().setText(text)
        if not self.accessibleName():
            self.setToolTip(plain_tip(explained(text)))


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Make a label of plain text. Its tooltip defines the terms in it, unless it is `described`."""
    widget = _Label()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    set_role(widget, role)
    return widget


class ElidedLabel(QWidget):
    """A one-line label that shortens its text to fit. A new text never changes the layout."""

    def __init__(self, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self._text, self._colour, self._align = "", "ink", align
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def show_text(self, text: str, colour: str = "ink") -> None:
        """Set the text and its colour, which names one of `theme.Colours`."""
        if (text, colour) != (self._text, self._colour):
            self._text, self._colour = text, colour
            described(self, text, text).update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.setPen(getattr(look.colours, self._colour))
            painter.drawText(self.rect(), self._align | Qt.AlignmentFlag.AlignVCenter, text)


def button(text: str, tip: str, action: Callable[[], object], role: str = "") -> QPushButton:
    widget = described(QPushButton(text), text.rstrip("…"), tip)
    widget.clicked.connect(lambda: action())
    set_role(widget, role)
    return widget


class IconButton(QToolButton):
    def __init__(self, picture: str, name: str, tip: str, action: Callable[[], object]) -> None:
        super().__init__()
        self._picture = picture
        described(self, name, tip)
        self.clicked.connect(lambda: action())
        look.changed.connect(self._restyle)
        self._restyle()

    def show_caption(self, text: str, beside: bool = False) -> None:
        styles = Qt.ToolButtonStyle
        self.setText(text)
        self.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if beside else styles.ToolButtonTextUnderIcon
        )
        set_role(self, "" if beside else "captioned")

    def show_picture(self, picture: str) -> None:
        if picture != self._picture:
            self._picture = picture
            self._restyle()

    def _restyle(self) -> None:
        self.setIcon(icon(self._picture))
        self.setIconSize(QSize(look.px(20), look.px(20)))


class Segmented(QFrame):
    """A row of buttons, of which one is selected. `chosen` is sent for the user's choices only."""

    chosen = Signal(str)

    def __init__(
        self, name: str, choices: Mapping[str, str], tips: str | Mapping[str, str]
    ) -> None:
        super().__init__()
        set_role(self, "segments")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.value = ""
        self.buttons: dict[str, QPushButton] = {}
        for key, text in choices.items():
            tip = tips if isinstance(tips, str) else tips[key]
            segment = button(text, tip, partial(self._choose, key), "segment")
            segment.setAccessibleName(f"{name}: {text}")
            segment.setCheckable(True)
            segment.setParent(self)
            self.buttons[key] = segment
        self._arranged: object = None
        self._grid = QGridLayout(self)
        self._grid.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._grid.setSpacing(0)
        self._grid.setContentsMargins(2, 2, 2, 2)
        self._arrange(len(choices))

    def _visible_buttons(self) -> list[QPushButton]:
        return [segment for segment in self.buttons.values() if segment.isVisibleTo(self)]

    def _width(self, lines: int) -> int:
        widths = [segment.sizeHint().width() for segment in self._visible_buttons()]
        across = -(-len(widths) // lines)
        return 4 + sum(max(widths[place::across]) for place in range(across))

    def sizeHint(self) -> QSize:
        return QSize(self._width(1), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        """Let a long row wrap to a second line, so that its words are not cut off."""
        lines = 1 + (len(self._visible_buttons()) > 4)
        return QSize(self._width(lines), super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest, QEvent.Type.Show):
            tight = self.minimumSizeHint().width() < self._width(1) > self.width()
            self._arrange(-(-len(self._visible_buttons()) // (1 + tight)))
        return super().event(event)

    def _arrange(self, across: int) -> None:
        shown = self._visible_buttons()
        if (across, shown) != self._arranged:
            self._arranged = across, shown
            for place, segment in enumerate(shown):
                self._grid.removeWidget(segment)
                self._grid.addWidget(segment, *divmod(place, across))

    def show_value(self, value: str) -> None:
        self.value = value
        for key, segment in self.buttons.items():
            segment.setChecked(key == value)

    def _choose(self, key: str) -> None:
        self.show_value(key)
        self.chosen.emit(key)


class Choice(QComboBox):
    """A drop-down list of values. `chosen` is sent for the user's choices only."""

    chosen = Signal(object)

    def __init__(self, name: str, tip: str, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        described(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(16)
        self._choices: dict[Any, str] = {}
        self.offer(choices or {})
        self.activated.connect(lambda _: self.chosen.emit(self.value))

    @property
    def value(self) -> Any:
        return list(self._choices)[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, choices: Mapping[Any, str]) -> None:
        if list(choices.items()) != list(self._choices.items()):
            self._choices = dict(choices)
            self.clear()
            self.addItems(list(choices.values()))

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(list(self._choices).index(value) if value in self._choices else -1)


def _fill_layout(
    layout: B, items: tuple[LayoutItem, ...], on: QWidget | None, spacing: int, margin: int
) -> B:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    if on is not None:
        on.setLayout(layout)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part, stretch)
        else:
            layout.addWidget(part, stretch)
    return layout


def row(
    *items: LayoutItem, on: QWidget | None = None, spacing: int = 8, margin: int = 0
) -> QHBoxLayout:
    """Lay items out side by side.

    An item is a widget or a layout, such an item paired with its stretch, or None for a gap.
    """
    return _fill_layout(QHBoxLayout(), items, on, spacing, margin)


def column(
    *items: LayoutItem, on: QWidget | None = None, spacing: int = 8, margin: int = 0
) -> QVBoxLayout:
    """Lay items out one above another. The items are as for `row`."""
    return _fill_layout(QVBoxLayout(), items, on, spacing, margin)


def group(*items: LayoutItem, spacing: int = 6) -> QWidget:
    """Put a column of items in one widget, so that they can be shown and hidden together."""
    widget = QWidget()
    column(*items, on=widget, spacing=spacing)
    return widget


def card(*items: LayoutItem, spacing: int = 8, margin: int = 10) -> QFrame:
    """Put a column of items on a raised panel."""
    frame = QFrame()
    set_role(frame, "card")
    column(*items, on=frame, spacing=spacing, margin=margin)
    return frame


def ask(
    parent: QWidget,
    text: str,
    answers: Mapping[str, Callable[[], object] | None],
    details: str = "",
    safe: bool = False,
) -> QMessageBox:
    """Show a question without blocking.

    Escape gives the last answer. Enter gives the first or, if `safe` is true, the last.
    """
    if not any(answers.values()):  # a notice that is on screen is not given again
        for shown in parent.findChildren(QMessageBox):
            if shown.isVisible() and shown.text() == text:
                return shown
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("lcgui")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText(text)
    buttons = [box.addButton(name, QMessageBox.ButtonRole.ActionRole) for name in answers]
    box.setDefaultButton(buttons[-1 if safe else 0])
    box.setEscapeButton(buttons[-1])
    box.setDetailedText(details)
    for each, name in zip(buttons, answers, strict=True):
        described(each, name, name)
    actions: dict[object, Callable[[], object] | None] = dict(
        zip(buttons, answers.values(), strict=True)
    )

    def answer(_: int) -> None:
        if action := actions.get(box.clickedButton()):
            action()

    box.finished.connect(answer)
    box.open()
    box.move(parent.window().geometry().center() - box.rect().center())  # its size is known now
    return box
