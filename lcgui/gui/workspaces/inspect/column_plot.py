"""Plots of one column: a line for each class over its numbers, or bars for its categories."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedWidget, QStyledItemDelegate

from lcgui.core.base.words import shortened
from lcgui.core.data.dataset import Column
from lcgui.core.document import Document
from lcgui.core.explaining.dependence import Dependence
from lcgui.core.explaining.distributions import Distribution
from lcgui.gui.widgets.bars import BarColumn, Bars
from lcgui.gui.widgets.gallery import TileCaption
from lcgui.gui.widgets.plot import Line, Plot
from lcgui.gui.widgets.table import ModelIndex
from lcgui.gui.widgets.theme import class_colour, look

MOST_CLASSES = 10


class ColumnPlot(QStackedWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.plot, self.bars = Plot(name, tip), Bars(name, tip)
        self.addWidget(self.plot)
        self.addWidget(self.bars)
        self.clear()

    def clear(self) -> None:
        self.bars.show_bars()
        self.setCurrentWidget(self.bars)

    def show_distribution(self, found: Distribution, document: Document) -> None:
        name, codes = found.column.name, _largest_classes(document)
        if found.edges is None:
            codes = codes if document.positive_class is None else [document.positive_class]
            groups, rates = found.rates()
            heading = f"share with {shortened(document.data.layout.label or 'class')}"
            self._show_bars(f"Classes by {name}", heading, groups, rates, codes, document)
            return
        shares = found.counts / found.counts.sum(0).clip(1)
        steps = np.pad(shares.repeat(2, 0), ((1, 1), (0, 0)))
        self.plot.describe(f"Histogram of {name}")
        self.plot.name_axes(_axis_name(found.column), "share of the class")
        self._show_lines(found.edges.repeat(2), steps, codes, document, filled=True)

    def show_dependence(self, found: Dependence, document: Document) -> None:
        codes = [code for code in _largest_classes(document) if code in found.codes]
        codes = [code for code in codes if document.positive_class in (None, code)]
        support = np.zeros((len(found.values), len(document.data.classes)))
        support[:, found.codes] = found.support
        title = f"Prediction against {found.column.name}"
        if found.column.categories is not None:
            shares = found.measure != "score"
            heading = f"mean {found.measure} for"
            self._show_bars(title, heading, found.names, support, codes, document, shares)
            return
        self.plot.describe(title, found.column.name)
        self.plot.name_axes(_axis_name(found.column), f"mean {found.measure}")
        self._show_lines(found.values, support, codes, document)

    def _show_lines(
        self,
        x: np.ndarray,
        y: np.ndarray,
        codes: list[int],
        document: Document,
        filled: bool = False,
    ) -> None:
        names, dots = document.data.class_names, len(x) <= 12
        self.plot.set_axes((x[0], x[-1]), (y[:, codes].min(initial=0), y[:, codes].max(initial=0)))
        self.plot.show_lines(
            [
                Line(x, y[:, at], class_colour(at), names[at], dots=dots, filled=filled)
                for at in codes
            ]
        )
        self.setCurrentWidget(self.plot)

    def _show_bars(
        self, title: str, heading: str, groups: Sequence[str], values: np.ndarray, codes: list[int],
        document: Document, shares: bool = True,
    ) -> None:  # fmt: skip
        names, reach = document.data.class_names, float(np.abs(values).max(initial=0)) or 1
        span, text = ((0, 1), "{:.0%}") if shares else ((-reach, reach), "{:.3g}")
        columns = [
            BarColumn(
                TileCaption(f"{heading} “{names[at]}”" if len(codes) == 1 else names[at], at),
                values[:, at], list(map(text.format, values[:, at])), span,
            )
            for at in codes
        ]  # fmt: skip
        self.bars.setAccessibleName(title)
        self.bars.show_bars(list(map(TileCaption, groups)), columns)
        self.setCurrentWidget(self.bars)


def _largest_classes(document: Document) -> list[int]:
    counts = document.data.counts
    return sorted(at for at in np.argsort(-counts)[:MOST_CLASSES].tolist() if counts[at])


def _axis_name(column: Column) -> str:
    return column.name + " (days since 1970)" * (column.dates is not None)


class SmallPlots(QStyledItemDelegate):
    """Draws a column's bins or groups as bars in its row of a list, with the classes stacked."""

    found: Mapping[str, Distribution] = {}

    def paint(self, painter: QPainter, option: Any, index: ModelIndex) -> None:
        super().paint(painter, option, index)
        if (found := self.found.get(index.sibling(index.row(), 0).data())) is None:
            return
        area = QRectF(0, 0, option.rect.width() - look.px(14), look.px(24))
        area.moveCenter(QRectF(option.rect).center())
        codes = np.sort(np.argsort(-found.counts.sum(0))[:MOST_CLASSES])
        counts = found.counts[:, codes]
        heights = counts * area.height() / counts.sum(1).max(initial=1)
        width, tops = area.width() / max(len(counts), 4), area.bottom() - heights.cumsum(1)
        filled = width * (0.8 if found.edges is None else 1)
        for place, at in np.argwhere(counts).tolist():
            box = QRectF(area.x() + place * width, tops[place, at], filled, heights[place, at])
            painter.fillRect(box, class_colour(int(codes[at])))
