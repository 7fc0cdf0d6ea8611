"""The Why page, which shows what contributed to the picked sample's score."""

from dataclasses import replace
from functools import partial

import numpy as np

from lcgui.core.base.glossary import explained
from lcgui.core.explaining.inspection import InspectedSample, distance_text
from lcgui.core.explaining.reasons import Terms, Voters, reasons
from lcgui.core.learning.explanation import Explanation
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.bars import BarColumn, Bars
from lcgui.gui.widgets.basic import column
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.workspaces.inspect.neighbours import sample_tile
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.panels.explanation_view import ExplanationView


class WhyPanel(InspectPanel):
    def __init__(self, state: State, training: Training, picker: SamplePicker) -> None:
        super().__init__(state, training, picker)
        self.found: Terms | Voters | Explanation | None = None
        self.gallery = Gallery("Reasons", "The evidence for and against the prediction.", 112, 300)
        self.gallery.picked.connect(self._pick)
        self.bars = Bars(
            "Terms of the score", explained("bias", "The last row is the sum of the others.")
        )
        self.explanation = ExplanationView()
        parts = (self.gallery, 300), (self.bars, 100), (self.explanation, 300)
        column(self.caption, *parts, None, on=self)

    def clear(self) -> None:
        self.found = None
        self.gallery.show_tiles()
        self.bars.show_bars()
        self.explanation.hide()

    def refresh(self) -> None:
        subject, model = self.picker.subject, self.model
        if subject is None or model is None:
            self.wait_for_model()
        else:
            work = partial(reasons, model, subject)
            self.query.ask((model, subject), work, partial(self._show, subject))

    def _show(self, subject: InspectedSample, found: Terms | Voters | Explanation) -> None:
        self.clear()
        self.found = found
        caption = found.story if isinstance(found, Explanation) else found.caption
        self.set_caption(caption)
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
            self.picker.pick(self.found.rows[place])


def _voter_tile(subject: InspectedSample, found: Voters, place: int) -> Tile:
    row = int(found.rows[place])
    text = "itself" if row == subject.row else f"distance {distance_text(found.distances[place])}"
    return sample_tile(subject.data, row, TileCaption(text, colour="muted"))
