"""Making room on a small screen. What cannot shrink any further scrolls, and is never cut off."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QScrollArea, QSizePolicy, QStackedWidget, QWidget

from lcgui.gui.widgets.basic import column


class _ScrollContent(QWidget):
    def heightForWidth(self, width: int) -> int:
        """Around wrapped text, Qt would scroll as soon as anything had less than it likes."""
        return self.minimumSizeHint().height()


class _ScrollColumn(QWidget):
    def heightForWidth(self, width: int) -> int:
        """Qt's own leaves out the least height of parts that stretch, and so squeezes the rest."""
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
    """It scrolls either way, once the page is at its least."""
    sheet = _ScrollContent()
    column(page, on=sheet)
    return _scroller(sheet)


def scrolling_column(content: QWidget) -> QScrollArea:
    """It scrolls only up and down, and wrapped text gets all its lines."""
    sheet = _ScrollColumn()
    column(content, on=sheet)
    area = _scroller(sheet)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return area


def stack_if(bar: QBoxLayout, narrow: bool) -> None:
    """Put the parts of a row one above another, or back."""
    way = QBoxLayout.Direction
    bar.setDirection(way.TopToBottom if narrow else way.LeftToRight)


def turn_to(stack: QStackedWidget, place: int) -> None:
    """Show a page, and keep no room for the others."""
    stack.setCurrentIndex(place)
    for index in range(stack.count()):
        policy = QSizePolicy.Policy.Preferred if index == place else QSizePolicy.Policy.Ignored
        if page := stack.widget(index):
            page.setSizePolicy(policy, policy)
