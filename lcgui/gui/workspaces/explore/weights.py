"""The Weights panel: an editable table of W and b, with their loss or their gradient."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.typed_numbers import only_reading
from lcgui.core.canvas import lines
from lcgui.core.data.columns import weights_caution
from lcgui.core.explaining.arithmetic import Calculation, loss_sum, worked_update
from lcgui.core.learning.fitted import Editable
from lcgui.core.learning.run import Run
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import button, column, described, group, label, row
from lcgui.gui.widgets.table import TextTable

LARGEST = 1e30


class WeightsPanel(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self.table = TextTable("Weights", "Click a number, and type another.")
        self.updates = TextTable(
            "Gradient", "Each weight, how fast the loss changes with it, and its next value."
        )
        for table in (self.table, self.updates):
            table.fit_height_to_rows()
        self.table.typed.connect(self._set)
        self.lines = described(
            QCheckBox("score lines"),
            "Show score lines",
            "Draw where each class's score is zero, its weight arrow, and each point's loss.",
        )
        self.lines.clicked.connect(lambda: state.set_view(lines=self.lines.isChecked()))
        self.gradient = described(
            QCheckBox("gradient"),
            "Show gradient",
            "Show the arithmetic of one step of training.",
        )
        self.gradient.clicked.connect(lambda: state.set_view(gradient=self.gradient.isChecked()))
        self.zero = button(
            "Undo my edits",
            "Forget the weights that you set, and train from the usual start.",
            lambda: state.edit(replace(state.document, start=None)),
        )
        self._switches = group(row(self.lines, self.gradient, None, self.zero))
        self.sums, self.caption = label(wrap=True), label(role="muted", wrap=True)
        parts = (self.table, 1000), self._switches, self.sums, (self.updates, 100), self.caption
        column(*parts, None, on=self, spacing=5)
        self._query: Query[tuple[Calculation, Calculation | None]] = Query(self, self._show_error)
        for signal in (training.run_changed, state.view_changed, state.presenting_changed):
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
            value = only_reading(text, "The weight")
        except LcguiError as error:
            self._state.status_message.emit(str(error))
            return
        if not abs(value) < LARGEST:
            self._state.status_message.emit(
                f"A weight must be a number below {LARGEST:g}, not {text!r}."
            )
            return
        values = np.append(model.coef[line], model.intercept[line])
        values[place - 1] = value
        self._state.edit(lines.with_row(self._state.document, model, line, values))

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        training, view, run = self._training, self._state.view, self._training.run
        if run is None or not (isinstance(run.model, Editable) and self._state.document.planar):
            self._query.clear()
            self._show_error(LcguiError(training.hint))
            return
        self.lines.setChecked(view.lines)
        self.gradient.setChecked(view.gradient)
        self.zero.setEnabled(self._state.document.start is not None)
        code = view.picked_class if view.gradient else None
        key = run, training.step or 0, training.batch, code
        self._query.ask(key, partial(_calculate, *key), self._show)
        if self._query.value and not self._query.busy:  # the hint follows the view too
            self._show(self._query.value)

    def _show_error(self, error: LcguiError) -> None:
        for part in (self.table, self._switches, self.sums, self.updates):
            part.hide()
        self.caption.setText(str(error))

    def _show(self, worked: tuple[Calculation, Calculation | None]) -> None:
        loss, update = worked
        self.table.let_edit(range(1, len(loss.table.header)))
        self.table.show_rows(loss.table.header, loss.table.rows, loss.table.codes)
        if update is not None:
            shown = update.table
            self.updates.show_rows(shown.header, shown.rows, shown.codes, shown.bold)
        self.sums.setText("\n".join((update or loss).lines))
        self.table.show()
        self.updates.setVisible(update is not None)
        self.sums.setVisible(bool(self.sums.text()))
        self._switches.setVisible(self._state.shows_control("weights"))
        if not self._state.shows_control("weights"):  # a slide, or a step with its own instruction
            hint = ""
        elif self._state.document.start is not None and not self._training.step:
            hint = "Press Play to train from these weights."
        elif self._state.view.lines and (model := self._model) and lines.score_lines(model):
            hint = "Drag a line or its arrow, or type a number."
        else:
            hint = "Type a number to change it."
        self.caption.setText(update.note if update else f"{loss.note} {hint}".strip())


def _calculate(
    run: Run, iteration: int, done: int | None, code: int | None
) -> Task[tuple[Calculation, Calculation | None]]:
    """Compute the steps of the loss and, if a class is given, of the update."""
    loss = yield from loss_sum(run, iteration, done)
    if caution := (yield from weights_caution(run.problem.data)):
        loss = replace(loss, note=f"{loss.note} {caution}".strip())
    return loss, None if code is None else (yield from worked_update(run, iteration, done, code))
