"""W and b, to read and to edit. Training goes on from what the user sets."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QCheckBox, QWidget

from lcgui.core.canvas import lines
from lcgui.core.models.fitted import Editable
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import button, column, described, label, row
from lcgui.gui.widgets.table import TextTable

LARGEST = 1e30


class Weights(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self.table = TextTable("Weights", "Click a number, and type another.")
        self.table.hug_rows()
        self.table.typed.connect(self._set)
        self.lines = described(
            QCheckBox("show lines and losses"),
            "Show lines",
            "Draw where each class's score is zero, its weight arrow, and each point's loss.",
        )
        self.lines.clicked.connect(lambda: state.look(lines=self.lines.isChecked()))
        self.zero = button(
            "Start from zero",
            "Forget the weights that you set.",
            lambda: state.edit(replace(state.document, start=None)),
        )
        self.story = label(wrap=True)
        column(
            (self.table, 100),
            row(self.lines, None, self.zero),
            self.story,
            None,
            on=self,
            spacing=6,
        )
        for signal in (training.model_changed, training.run_changed, state.view_changed):
            signal.connect(self._refresh)

    @property
    def _model(self) -> Editable | None:
        model = self._training.model
        return model if isinstance(model, Editable) and self._state.document.planar else None

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _set(self, line: int, place: int, text: str) -> None:
        model = self._model
        if model is None or line >= len(model.bias) or place > model.coef.shape[1] + 1:
            return
        try:
            value = float(text.replace("−", "-").replace(",", "."))
        except ValueError:
            value = np.nan
        if not abs(value) < LARGEST:
            self._state.noticed.emit(f"A weight must be a number below {LARGEST:g}, not {text!r}.")
            return
        values = np.append(model.coef[line], model.intercept[line])
        values[place - 1] = value
        self._state.edit(lines.with_row(self._state.document, model, line, values))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        model, document, run = self._model, self._state.document, self._training.run
        for part in (self.table, self.lines, self.zero):
            part.setVisible(model is not None)
        if model is None or run is None:
            self.story.setText(
                "Weights can be edited for Logistic, Softmax and SVM on two features."
            )
            return
        data, codes = run.problem.data, model.row_codes
        terms = model.preprocessor.term_names(data.feature_names)
        rows = [
            (data.class_names[code], *(f"{value + 0.0:.3g}".replace("-", "−") for value in values))
            for code, values in zip(codes, np.c_[model.coef, model.intercept], strict=True)
        ]
        self.table.let_edit(range(1, len(terms) + 2))
        self.table.show_rows(("class", *(f"w for {term}" for term in terms), "b"), rows, codes)
        self.lines.setChecked(self._state.view.lines)
        self.zero.setEnabled(document.start is not None)
        index = run.at(self._training.step or 0)
        loss = "" if index is None else f"The loss is {run.curves['loss'][index, 0]:.3f}. "
        if document.start is not None and not self._training.step:
            self.story.setText(loss + "Press Space to train on from these weights.")
        elif len(terms) == 2:
            self.story.setText(
                loss + "Drag a line or its arrow, or type a number. Halos show each point's loss."
            )
        else:
            self.story.setText(loss + "Type a number to change it. Halos show each point's loss.")
