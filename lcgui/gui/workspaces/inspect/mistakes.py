"""The confusion matrix, beside the mistakes or the samples of one of its cells."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from lcgui.core.base.tasks import Progress
from lcgui.core.base.words import counted
from lcgui.core.comparing.worst_mistakes import described
from lcgui.core.learning.mistakes import Mistakes, find_mistakes
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import Segmented, button, column, row
from lcgui.gui.widgets.confusion import ConfusionMatrix
from lcgui.gui.widgets.gallery import Gallery, Tile, TileCaption
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.panels.mistakes_table import MistakesTable
from lcgui.gui.workspaces.panels.why_view import sample_tile

_PARTS = {
    "validation": "Show the mistakes on the validation samples.",
    "training": "Show the mistakes on the training samples.",
}


class MistakesPanel(InspectPanel):
    def __init__(self, state: State, training: Training, picker: SamplePicker) -> None:
        super().__init__(state, training, picker)
        self.found: Mistakes | None = None
        self.rows = np.empty(0, np.intp)
        """The samples that are listed."""
        self._wanted, self._shown_part = "validation", ""
        self.part = Segmented("samples", {part: part.title() for part in _PARTS}, _PARTS)
        self.part.chosen.connect(self._choose_part)
        self.matrix = ConfusionMatrix()
        self.matrix.chosen.connect(self._choose_cell)
        self.show_all = button(
            "All mistakes",
            "Show the mistakes of every cell again.",
            lambda: self.matrix.choose(None),
        )
        tip = "Each has its true class, and then the predicted one. Click one to inspect it."
        self.gallery = Gallery("Mistakes", tip, 124, 150)
        self.table = MistakesTable("Mistakes")
        for view in (self.gallery, self.table):
            view.picked.connect(lambda place: picker.pick(int(self.rows[place])))
        picker.changed.connect(self.gallery.viewport().update)
        tip = "Explain the selected sample's prediction. You can also double-click a sample."
        self.why = button("Why?", tip, self._show_why)
        self.gallery.doubleClicked.connect(self._show_why)
        self.table.opened.connect(self._show_why)
        left = column(row(self.part, None, self.show_all), (self.matrix, 1))
        right = column(row((self.caption, 1), self.why), (self.gallery, 1), (self.table, 1))
        self._halves = row((left, 4), (right, 5), on=self, spacing=12)
        self.clear()

    def _show_why(self) -> None:
        if len(self.rows) and self.state.view.sample not in self.rows:
            self.picker.pick(self.rows[0])
        self.state.set_view(page="why")

    def _choose_part(self, part: str) -> None:
        self._wanted = part
        self.refresh()

    def _choose_cell(self) -> None:
        self._fill_gallery()
        self.gallery.scrollToTop()
        self.table.scrollToTop()

    def clear(self) -> None:
        self.found = None
        self.matrix.show_counts(np.zeros((0, 0), int), (), ())
        self.gallery.show_tiles()
        self.table.show_rows((), ())
        self.rows = self.rows[:0]
        self.show_all.hide()

    def refresh(self) -> None:
        model, problem = self.model, self.training.problem
        held_out = problem is not None and len(problem.validation) > 0
        part = self._wanted if held_out else "training"
        pictures = self.data.images is not None
        self.gallery.setVisible(pictures)
        self.table.setVisible(not pictures)
        self._halves.setStretch(1, 5 if pictures or len(self.data.classes) > 4 else 9)
        self.part.show_value(part)
        self.part.buttons["validation"].setVisible(held_out)
        if model is None or problem is None:
            self.wait_for_model()
            return
        rows = problem.validation if part == "validation" else problem.train
        work = partial(find_mistakes, model, problem.data, rows)
        self.query.ask((model, problem, part), work, partial(self._show, part), self._on_progress)

    def _on_progress(self, progress: Progress) -> None:
        if self.training.finished or self.found is None:
            self.set_caption(f"Predicting… {progress.summary}")

    def _show(self, part: str, found: Mistakes) -> None:
        self.found, self._shown_part, scored = found, part, found.evaluation
        self.matrix.show_counts(scored.confusion, scored.shown_codes.tolist(), scored.class_names)
        self._fill_gallery()

    def _fill_gallery(self) -> None:
        if (found := self.found) is None:
            return
        cell, names = self.matrix.cell, found.data.class_names
        places, samples = found.places(cell), f"{self._shown_part} sample"
        self.rows = found.rows[places]
        self.show_all.setVisible(cell is not None)
        if cell is None:
            text = f"{counted(len(places), 'mistake')} in {counted(len(found.rows), samples)}"
        else:
            text = f"{counted(len(places), samples)} of “{names[cell[0]]}” "
            text += (
                "predicted correctly" if cell[0] == cell[1] else f"mistaken for “{names[cell[1]]}”"
            )
        self.set_caption(text + (", most confident first." if len(places) > 1 else "."))

        def tile(index: int) -> Tile:
            place = places[index]
            sample, predicted = int(found.rows[place]), found.evaluation.predicted[place]
            colour = "muted" if predicted == found.evaluation.actual[place] else "warning"
            predicted_as = TileCaption(
                f"predicted {names[predicted]}", colour=colour, elide=Qt.TextElideMode.ElideRight
            )
            confidence = TileCaption(found.confidence_text(place), colour="muted")
            picked = sample == self.state.view.sample
            return sample_tile(found.data, sample, predicted_as, confidence, marked=picked)

        if found.data.images is None:
            self.table.show_mistakes(len(places), lambda at: described(found, places[at]), names)
        else:
            self.gallery.show_tiles(len(places), tile)
