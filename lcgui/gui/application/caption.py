"""A lesson's caption, with its emphasis and formulas."""

import base64
import math
from functools import partial

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QLabel

from lcgui.core.base.platforms import key_names
from lcgui.core.project import captions
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.widgets.basic import set_role
from lcgui.gui.widgets.theme import look

_AXIS = 0.12
"""Qt puts a picture's middle this far above the base of the text, in letters."""


class LessonCaption(QLabel):
    """The only label that shows markup, all of which `captions` has made."""

    def __init__(self, role: str, colour: str) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        set_role(self, role)
        self._source, self._colour, self._setting = "", colour, Lane(self)
        look.changed.connect(self._draw, Qt.ConnectionType.QueuedConnection)  # after the font

    def show_caption(self, text: str) -> None:
        self.setVisible(bool(text))
        if (text := key_names(text)) != self._source:
            self._source = text
            self._draw()

    def _draw(self) -> None:
        self._setting.cancel()
        if captions.is_plain(self._source):
            self._show(Qt.TextFormat.PlainText, self._source[: captions.MOST_LETTERS])
            return
        self.ensurePolished()
        size, colour = 1.15 * self.fontInfo().pixelSize(), getattr(look.colours, self._colour)
        picture = partial(_picture, size, self.devicePixelRatioF())
        work = partial(captions.as_html, self._source, size, colour, picture)
        self._setting.submit(work, partial(self._show, Qt.TextFormat.RichText))

    def _show(self, kind: Qt.TextFormat, text: str) -> None:
        self.clear()  # so that no plain text is read as markup meanwhile
        self.setTextFormat(kind)
        self.setText(text)


def _picture(size: float, ratio: float, formula: captions.Formula) -> str:
    """Qt centres a picture on the line, so it is padded to put its base on the text's."""
    from PySide6.QtSvg import QSvgRenderer

    below = formula.depth + _AXIS * size
    half = math.ceil(max(below, formula.height - below))
    width = math.ceil(formula.width)
    image = QImage(round(width * ratio), round(2 * half * ratio), QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        painter.scale(ratio, ratio)
        place = QRectF(0, half + below - formula.height, formula.width, formula.height)
        QSvgRenderer(formula.svg.encode()).render(painter, place)
    png = QBuffer()
    image.save(png, "PNG")  # type: ignore[call-overload]
    source = f"data:image/png;base64,{base64.b64encode(png.data().data()).decode()}"
    return f'<img src="{source}" width="{width}" height="{2 * half}" align="middle">'
