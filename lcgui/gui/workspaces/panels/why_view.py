"""Shows why a model gives one sample its prediction."""

from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from lcgui.core.base.glossary import explained
from lcgui.core.data.dataset import Dataset
from lcgui.core.explaining.inspection import InspectedSample, distance_text
from lcgui.core.explaining.reasons import Terms, Voters
from lcgui.core.learning.explanation import Explanation
from lcgui.gui.widgets.bars import BarColumn, Bars
from lcgui.gui.widgets.basic import column
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.workspaces.panels.explanation_view import ExplanationView

Reasons = Terms | Voters | Explanation


def sample_tile(data: Dataset, row: int, *more: TileCaption, marked: bool = False) -> Tile:
    """Make a sample's tile, with its class and file. If it is no picture, its number is shown."""
    subject = InspectedSample.of_row(data, row)
    code = int(data.codes[row])
    captions = (TileCaption(data.class_names[code], code), *more)
    tip = ", ".join([subject.name, *(caption.text for caption in captions)])
    if subject.picture is None:
        captions = (TileCaption(f"no. {data.sample_number(row):,}", colour="muted"), *captions)
    elif data.files:
        stem = PurePosixPath(subject.name).stem  # numbered files differ at its end
        captions = (TileCaption(stem, colour="muted", elide=Qt.TextElideMode.ElideLeft), *captions)
    return Tile(subject.picture, captions, tip, marked)


class WhyView(QWidget):
    picked = Signal(int)
    """Sent with the row of a neighbour that the user clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.found: Reasons | None = None
        self.gallery = Gallery("Reasons", "The evidence for and against the prediction.", 112, 300)
        self.gallery.picked.connect(self._pick)
        self.bars = Bars(
            "Terms of the score", explained("bias", "The last row is the sum of the others.")
        )
        self.explanation = ExplanationView()
        column((self.gallery, 300), (self.bars, 100), (self.explanation, 300), None, on=self)

    def clear(self) -> None:
        self.found = None
        self.gallery.show_tiles()
        self.bars.show_bars()
        self.explanation.hide()

    def show_reasons(self, subject: InspectedSample, found: Reasons) -> str:
        """Show the reasons, and return their caption."""
        self.clear()
        self.found = found
        caption = found.story if isinstance(found, Explanation) else found.caption
        self.gallery.note = self.bars.note = f"{subject.name}. {caption}"
        if isinstance(found, Terms):
            self._show_terms(subject, found)
        elif isinstance(found, Explanation):
            self.explanation.show_explanation(replace(found, story=""))
            self.explanation.show()
        elif found.rows.max() < subject.data.samples:
            self.gallery.show_tiles(len(found.rows), partial(_voter_tile, subject, found))
        self.gallery.setVisible(self.gallery.count > 0)
        self.bars.setVisible(isinstance(found, Terms))
        return caption

    def _show_terms(self, subject: InspectedSample, found: Terms) -> None:
        headings = [TileCaption(subject.data.class_names[code], code) for code in found.codes]
        reach = float(np.abs(found.parts).max()) or 1
        columns = [
            BarColumn(heading, parts, texts, (-reach, reach))
            for heading, parts, texts in zip(headings, found.parts, found.texts, strict=True)
        ]
        self.bars.show_bars([TileCaption(name) for name in found.names], columns)
        if found.overlays:
            tiles = [Tile(subject.picture, (TileCaption(subject.name, colour="muted"),))]
            tiles += [Tile(x, (name,)) for x, name in zip(found.overlays, headings, strict=True)]
            self.gallery.show_tiles(len(tiles), tiles.__getitem__)

    def _pick(self, place: int) -> None:
        if isinstance(self.found, Voters):
            self.picked.emit(int(self.found.rows[place]))


def _voter_tile(subject: InspectedSample, found: Voters, place: int) -> Tile:
    row = int(found.rows[place])
    text = "itself" if row == subject.row else f"distance {distance_text(found.distances[place])}"
    return sample_tile(subject.data, row, TileCaption(text, colour="muted"))
