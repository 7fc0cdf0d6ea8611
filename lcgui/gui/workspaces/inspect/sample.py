"""The sample under inspection, with the model's scores for it."""

from functools import partial
from random import randrange

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, qGray
from PySide6.QtWidgets import QSpinBox, QWidget

from lcgui.core.base.glossary import explained
from lcgui.core.explaining.inspection import InspectedSample, Prediction, prediction_of
from lcgui.core.formats.column_text import sample_cells
from lcgui.core.learning.explanation import number
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.bars import BarColumn, Bars
from lcgui.gui.widgets.basic import IconButton, button, column, described, label, plain_tip, row
from lcgui.gui.widgets.files import choose_file
from lcgui.gui.widgets.gallery import TileCaption, draw_caption, draw_picture
from lcgui.gui.widgets.table import TextTable
from lcgui.gui.widgets.theme import look
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker

MOST_COLUMNS_LISTED = 200
_PATCH = 4
"""The side, in pixels, of the part of a picture whose numbers are shown."""


class SampleSummary(QWidget):
    """A sample's picture, if it has one, beside a few lines about the sample."""

    picture: np.ndarray | None = None
    captions: tuple[TileCaption, ...] = ()
    shows_values = False
    """Whether to show some of the picture's pixel values as well, if there is space."""

    def show_sample(self, picture: np.ndarray | None, *captions: TileCaption) -> None:
        self.picture, self.captions = picture, captions
        text = "\n".join(caption.text for caption in captions)
        terms = " ".join(caption.text for caption in captions if caption.code is None)
        self.setAccessibleName(text)
        self.setToolTip(plain_tip(explained(terms, text)))
        self.update()

    def paintEvent(self, event: object) -> None:
        left, line = 0, self.fontMetrics().height() + 3
        spare = self.height() - line * len(self.captions)
        with QPainter(self) as painter:
            if self.picture is not None:
                height, width, _ = self.picture.shape
                left = min(self.height() * width // height, self.width() * 2 // 5)
                shown = QRectF(0, 0, left, left * height / width)
                shown.moveTop((self.height() - shown.height()) / 2)
                draw_picture(painter, self.picture, shown)
                left += look.px(10)
                has_space = spare >= (_PATCH + 1) * line and min(height, width) >= _PATCH
                if self.shows_values and has_space:
                    spare -= (_PATCH + 1) * line
                    below = self.height() - spare // 2 - (_PATCH + 1) * line
                    first = QRect(left, below, self.width() - left, line)
                    _draw_numbers(painter, self.picture, shown, first)
            top = spare // 2
            for place, caption in enumerate(self.captions):
                box = QRect(left, top + place * line, self.width() - left, line)
                draw_caption(painter, caption, box, centred=False)


def _draw_numbers(painter: QPainter, picture: np.ndarray, shown: QRectF, first: QRect) -> None:
    """Outline the middle of the picture, and list the pixel values there.

    `shown` is where the picture is drawn, and `first` is the first line of the list.
    """
    height, width, channels = picture.shape
    top, left, zoom = (height - _PATCH) // 2, (width - _PATCH) // 2, shown.width() / width
    box = QRectF(left * zoom, top * zoom, _PATCH * zoom, _PATCH * zoom)
    painter.setPen(QPen(QColor("yellow"), 2))
    painter.drawRect(box.translated(shown.topLeft()))
    title = "Red values in the box" if channels > 1 else "Values in the box"
    draw_caption(painter, TileCaption(title, colour="muted"), first, centred=False)
    across = min(first.width() // _PATCH, 2 * first.height())
    for y, x in np.ndindex(_PATCH, _PATCH):
        pixel = np.broadcast_to(picture[top + y, left + x], 3)
        cell = QRect(first.x() + x * across, first.y(), across, first.height())
        cell.translate(0, (y + 1) * first.height())
        painter.fillRect(cell.adjusted(0, 0, -1, -1), shade := QColor(*pixel.tolist()))
        painter.setPen(QColor("black" if qGray(shade.rgb()) > 127 else "white"))
        painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, str(pixel[0]))


class SamplePanel(InspectPanel):
    def __init__(self, state: State, training: Training, picker: SamplePicker) -> None:
        super().__init__(state, training, picker)
        self.number = described(QSpinBox(), "Sample", "The number of the sample to inspect.")
        self.number.setKeyboardTracking(False)
        self.number.setSpecialValueText("none")
        self.number.valueChanged.connect(self._pick_number)
        self.dice = IconButton(
            "dice", "Random sample", "Pick a sample at random.", self._pick_random
        )
        self.open = button(
            "Picture…",
            "Classify a picture of your own. You can also drop one here.",
            self._choose_picture,
        )
        self.summary = SampleSummary()
        self.values = TextTable("Features", "The values of this sample.")
        self.values.wrap_last_column()
        self.bars = Bars("Class scores", "The predicted class is first.")
        chooser = row(label("Sample", "heading"), (self.number, 1), self.dice, self.open, spacing=6)
        parts = (chooser, (self.summary, 100), self.caption, (self.bars, 1), (self.values, 1))
        column(*parts, on=self, spacing=6)
        look.changed.connect(self.refresh_soon)

    def resizeEvent(self, event: object) -> None:
        self._fit()

    def _fit(self) -> None:
        text = (3 + bool(self.data.files)) * (self.fontMetrics().height() + 3)
        spare = self.height() - look.px(64) - len(self.data.classes) * look.px(21)
        picture = min(max(spare, self.height() // 4), look.px(220))
        if (shape := self.data.layout.image_shape) is not None:
            picture = min(picture, self.width() * shape[0] * 2 // (5 * shape[1]))
        self.summary.setMinimumHeight(text)
        self.summary.setMaximumHeight(max(text, picture if shape else 0))

    def _pick_number(self, number: int) -> None:
        row = self.state.view.sample
        downwards = row is not None and number < self.data.sample_number(row)
        self.picker.pick(max(self.data.row_numbered(number, downwards), 0))
        self.refresh_soon()

    def _pick_random(self) -> None:
        self.picker.pick(randrange(self.data.samples))

    def _choose_picture(self) -> None:
        choose_file(self, "Classify a picture", self.picker.open_picture)

    def clear(self) -> None:
        self.summary.show_sample(None)
        self.bars.show_bars()

    def set_caption(self, text: str, role: str = "muted") -> None:
        super().set_caption(text, role)
        self.caption.setVisible(bool(text))

    def refresh(self) -> None:
        subject, model, data = self.picker.subject, self.model, self.data
        self._fit()
        self.summary.shows_values = data.options.features == "pixels"
        self.open.setVisible(data.images is not None)
        self.values.setVisible(data.images is None and subject is not None)
        self.dice.setEnabled(subject is not None)
        place = 0 if subject is None or subject.row is None else data.sample_number(subject.row)
        last = data.sample_number(data.samples - 1)
        if (place, last) != (self.number.value(), self.number.maximum()):
            self.number.blockSignals(True)
            self.number.setMaximum(last)
            self.number.setValue(place)
            self.number.blockSignals(False)
        if subject is not None and subject.picture is None:
            cells = sample_cells(data, subject.row or 0, MOST_COLUMNS_LISTED)
            self.values.show_rows(("column", "value"), list(cells.items()))
        if subject is None or model is None:
            self.drop_results()
            self.set_caption("")
            if subject is not None:
                self.summary.show_sample(subject.picture, *self._sample_captions(subject))
        else:
            work = partial(prediction_of, model, subject)
            self.query.ask((model, subject), work, partial(self._show, subject))

    def _sample_captions(self, subject: InspectedSample) -> list[TileCaption]:
        if subject.row is None or subject.code is None or subject.data is not self.data:
            return [TileCaption(subject.name, colour="muted")]
        part = "validation" if self.state.document.validates[subject.row] else "training"
        true = TileCaption(f"is {self.data.class_names[subject.code]}", subject.code)
        file = [TileCaption(subject.name)] if self.data.files else []
        whose = f"{subject.name}, a" if self.data.ids and not file else "A"
        return [*file, TileCaption(f"{whose} {part} sample", colour="muted"), true]

    def _show(self, subject: InspectedSample, prediction: Prediction) -> None:
        names, predicted = subject.data.class_names, prediction.predicted
        wrong = subject.code not in (None, predicted)
        text = f"{'mistaken for' if wrong else 'predicted'} {names[predicted]}"
        verdict = TileCaption(text, predicted, "warning" if wrong else "ink")
        self.summary.show_sample(subject.picture, *self._sample_captions(subject), verdict)
        self.set_caption("")
        columns = []
        if (scores := prediction.scores) is not None:
            span = (min(scores.min(), 0), max(scores.max(), 0))
            heading = TileCaption("score", colour="muted")
            columns.append(BarColumn(heading, scores, list(map(number, scores)), span))
        if prediction.measure != "score":
            heading, shares = TileCaption(prediction.measure, colour="muted"), prediction.support
            columns.append(BarColumn(heading, shares, [f"{x:.0%}" for x in shares], (0, 1)))
        self.bars.show_bars(
            [TileCaption(names[code], code) for code in prediction.codes.tolist()], columns
        )
