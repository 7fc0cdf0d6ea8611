"""A lesson's caption, with its emphasis and formulas."""

import base64
import math
from functools import partial

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QLabel

from lcgui.core.base.glossary import explained
from lcgui.core.base.platforms import key_names
from lcgui.core.project import captions
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.widgets.basic import plain_tip, set_role
from lcgui.gui.widgets.theme import look

_IMAGE_MIDDLE = 0.12
"""How far above the baseline Qt puts the middle of a picture, as a fraction of the font size."""


class LessonCaption(QLabel):
    """A label for a caption. It is the only label that shows markup, all made by `captions`."""

    def __init__(self, role: str, colour: str) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        set_role(self, role)
        self._source, self._colour, self._runner = "", colour, JobRunner(self)
        look.changed.connect(self._draw, Qt.ConnectionType.QueuedConnection)  # after the font

    def show_caption(self, text: str) -> None:
        self.setVisible(bool(text))
        if (text := key_names(text)) != self._source:
            self._source = text
            self.setToolTip(plain_tip(explained(text)))
            self._draw()

    def _draw(self) -> None:
        self._runner.cancel()
        if captions.is_plain(self._source):
            self._show(Qt.TextFormat.PlainText, self._source[: captions.MOST_LETTERS])
            return
        self.ensurePolished()
        size, colour = 1.15 * self.fontInfo().pixelSize(), getattr(look.colours, self._colour)
        picture = partial(_formula_image, size, self.devicePixelRatioF())
        work = partial(captions.as_html, self._source, size, colour, picture)
        self._runner.submit(work, partial(self._show, Qt.TextFormat.RichText))

    def _show(self, kind: Qt.TextFormat, text: str) -> None:
        self.clear()  # so that no plain text is read as markup meanwhile
        self.setTextFormat(kind)
        self.setText(text)


def _formula_image(size: float, ratio: float, formula: captions.Formula) -> str:
    """Render a formula as an HTML image.

    Qt centres an image on the line, so it is padded to put its baseline on the text's.
    """
    from PySide6.QtSvg import QSvgRenderer

    below = formula.depth + _IMAGE_MIDDLE * size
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
