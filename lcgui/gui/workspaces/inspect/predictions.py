"""The Predictions page: a model's predictions for a file or a folder.

Only the visible rows are formatted as text.
"""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from lcgui.core.base.path_names import folder_prefix
from lcgui.core.base.words import counted, escape_undecodable
from lcgui.core.comparing.predictions import Predictions
from lcgui.core.data.dataset import UNLABELLED
from lcgui.core.learning.explanation import number
from lcgui.core.learning.registry import learner
from lcgui.core.results.declaration import Result
from lcgui.gui.controllers.predicting import Predicting
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import (
    Choice,
    ElidedLabel,
    Segmented,
    button,
    column,
    group,
    label,
    row,
)
from lcgui.gui.widgets.empty_page import EmptyPage
from lcgui.gui.widgets.files import choose_target
from lcgui.gui.widgets.table import LazyRows, TextTable
from lcgui.gui.widgets.term_choice import TermChoice
from lcgui.gui.workspaces.panels import model_files

MOST_CLASSES_LISTED = 6
_HINT = (
    "Predict the classes of new data. Choose it, or drop it here.\n"
    "If the new data has labels, the predictions are also scored."
)


class PredictionsPage(QWidget):
    def __init__(self, state: State, predicting: Predicting) -> None:
        super().__init__()
        self._state, self._predicting = state, predicting
        self._listed: tuple[Predictions, str] | None = None
        self.model = TermChoice("Model to apply", "Explore's model, or one that was opened.")
        self.model.chosen.connect(predicting.choose)
        self.close_model = button("Close", "Take the opened model off the list.", self._close)
        tip = "Save Explore's model to a file."
        self.save = button(
            "Save model…", tip, partial(model_files.save_model, self, state, predicting)
        )
        tip = "Open a saved model. You can also drop one on the window."
        self.open = button("Open model…", tip, partial(model_files.open_model, self, predicting))
        tip, run = "Predict a table's rows, or a picture.", model_files.apply_to_file
        self.to_file = button("Apply to a file…", tip, partial(run, self, predicting), "primary")
        tip, run = "Predict every picture in a folder.", model_files.apply_to_folder
        self.to_folder = button("Apply to a folder…", tip, partial(run, self, predicting))

        self.results = Choice("Predictions", "Every set of predictions in this project.")
        self.results.chosen.connect(predicting.show)
        tips = {"all": "Every sample.", "mistakes": "Only the samples that the model gets wrong."}
        self.part = Segmented("rows", {"all": "All", "mistakes": "Mistakes"}, tips)
        self.part.show_value("all")
        self.part.chosen.connect(self.refresh)
        self.export = button("Export CSV…", "Save every prediction as a table.", self._export)
        tip = (
            "Save only each sample's id and its label or probability, as a competition wants them."
        )
        self.submission = button("Submission…", tip, self._submit)
        self.remove = button("Remove", "Take these predictions out of the project.", self._remove)
        self.summary, self.notes = label(wrap=True), ElidedLabel()
        self.warnings = label(role="warning", wrap=True)
        self.table = TextTable("Predictions", "The predicted class of each sample.")
        self._empty_view, self._button_place = EmptyPage(_HINT), row()
        self._apply_buttons = group(row(self.to_file, self.to_folder))
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty_view)
        chooser = row((self.results, 1), self.part, self.export, self.submission, self.remove)
        texts = self.summary, self.warnings, self.notes
        self._stack.addWidget(group(chooser, *texts, (self.table, 1)))
        models = (
            label("Model", "heading"),
            (self.model, 1),
            self.close_model,
            self.open,
            self.save,
        )
        column(row(*models, self._button_place), (self._stack, 1), on=self)
        predicting.changed.connect(self.refresh)

    def showEvent(self, event: object) -> None:
        self.refresh()

    def refresh(self) -> None:
        predicting = self._predicting
        shown = predicting.shown
        if shown is None:
            self._listed = None
            self.table.show_rows((), ())
        if not self.isVisible():
            return
        self.model.offer(predicting.choices)
        self.model.show_value(predicting.choice)
        self.close_model.setVisible(isinstance(predicting.choice, Result))
        document = self._state.document
        self.save.setVisible(learner(document.settings.model).portable)
        is_table = document.data.layout.kind in ("drawn", "table")
        self.to_folder.setVisible(isinstance(predicting.choice, Result) or not is_table)
        self._empty_view.place(self._apply_buttons, shown is None, self._button_place)
        paths = [each.source for each in predicting.predictions]
        self.results.offer(
            {
                each: f"{place}. {folder_prefix(each.source, paths)}{each.data_name}, "
                f"by {each.value.model}"
                for place, each in enumerate(predicting.predictions, 1)
            }
        )
        self.results.show_value(shown)
        self._stack.setCurrentIndex(int(shown is not None))
        if shown is not None:
            self._fill_table(shown.value)

    def _fill_table(self, found: Predictions) -> None:
        labelled = found.evaluation is not None
        part = self.part.value if labelled else "all"
        if self._listed == (found, part):
            return
        self._listed = found, part
        self.part.setVisible(labelled)
        self.summary.setText(
            found.summary + f" {counted(len(found.mistakes), 'mistake')}." * labelled
        )
        self.warnings.setText(" ".join(found.warnings))
        self.warnings.setVisible(bool(found.warnings))
        self.notes.show_text(" ".join(found.notes), "muted")
        self.notes.setVisible(bool(found.notes))
        names = found.class_names
        lists_all_classes = found.complete and len(found.known) <= MOST_CLASSES_LISTED
        as_text = number if found.measure == "score" else "{:.3f}".format

        def cells(at: int) -> list[str]:
            predicted, actual, support = found.predicted[at], found.actual[at], found.support[at]
            if found.complete and not lists_all_classes:
                support = support[[found.known.index(predicted)]]
            truth = (
                "" if actual == UNLABELLED else names[actual] + " ✗" * (actual != predicted).item()
            )
            (name,) = found.ids(slice(at, at + 1))
            return [
                escape_undecodable(name),
                names[predicted],
                *[truth] * labelled,
                *map(as_text, support),
            ]

        header = [found.id_name or ("file" if found.of_files else "sample"), "prediction"]
        header += ["true class"] * labelled
        header += (
            map(found.support_title, found.known) if lists_all_classes else [found.support_title()]
        )
        rows = found.mistakes if part == "mistakes" else range(found.samples)
        codes = LazyRows(rows, lambda at: int(found.predicted[at]))
        user_names = [found.id_name or "", *names]
        self.table.show_rows(header, LazyRows(rows, cells), codes, user_names=user_names)
        self.table.scrollToTop()

    def _close(self) -> None:
        if isinstance(choice := self._predicting.choice, Result):
            self._predicting.remove(choice)

    def _remove(self) -> None:
        if shown := self._predicting.shown:
            self._predicting.remove(shown)

    def _submit(self) -> None:
        if shown := self._predicting.shown:
            model_files.save_submission(self, self._predicting, shown)

    def _export(self) -> None:
        if shown := self._predicting.shown:
            name = f"{Path(shown.data_name).stem} predictions"
            write = partial(self._predicting.export, shown.value)
            choose_target(self, "Export the predictions", name, {"csv": "CSV table"}, write)
