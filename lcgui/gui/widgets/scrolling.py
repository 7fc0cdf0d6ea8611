"""Layouts for small screens. Content that cannot shrink any further scrolls, and is not cut off."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QSizePolicy, QStackedWidget, QWidget

from lcgui.gui.widgets.basic import column


class _ScrollContent(QWidget):
    def heightForWidth(self, width: int) -> int:
        """Return the minimum height.

        With wrapped text, Qt would otherwise scroll as soon as any widget had less than its
        preferred height.
        """
        return self.minimumSizeHint().height()


class _ScrollColumn(QWidget):
    def heightForWidth(self, width: int) -> int:
        """Return the height, including the minimum of the parts that stretch.

        Qt leaves that out, and so squeezes the other parts.
        """
        layouts = (part.layout() for part in self.children() if isinstance(part, QWidget))
        least = [each.totalMinimumHeightForWidth(width) for each in layouts if each]
        return max([super().heightForWidth(width), *least])


def _scroller(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(content)
    content.setAutoFillBackground(False)
    area.viewport().setAutoFillBackground(False)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def scrolling_page(page: QWidget) -> QScrollArea:
    """Wrap a page so that it scrolls in both directions once it is at its minimum size."""
    holder = _ScrollContent()
    column(page, on=holder)
    return _scroller(holder)


def scrolling_column(content: QWidget) -> QScrollArea:
    """Wrap a column so that it scrolls only vertically, and wrapped text shows all its lines."""
    holder = _ScrollColumn()
    column(content, on=holder)
    area = _scroller(holder)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return area


def stack_if(bar: QBoxLayout, narrow: bool) -> None:
    """Lay a bar out vertically if `narrow` is true, and otherwise horizontally."""
    direction = QBoxLayout.Direction
    bar.setDirection(direction.TopToBottom if narrow else direction.LeftToRight)


def move_to(layout: QBoxLayout, widget: QWidget) -> None:
    """Move a widget to the start of a layout, unless it is in that layout already."""
    if layout.indexOf(widget) < 0:
        layout.insertWidget(0, widget)


def show_page(stack: QStackedWidget, place: int) -> None:
    """Show one page of a stack, and reserve no space for the others."""
    stack.setCurrentIndex(place)
    for index in range(stack.count()):
        policy = QSizePolicy.Policy.Preferred if index == place else QSizePolicy.Policy.Ignored
        if page := stack.widget(index):
            page.setSizePolicy(policy, policy)
