"""One sentence under the curves when something is wrong, with a one-click remedy."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from lcgui.core.explaining.advice import advise
from lcgui.core.learning.diagnosis import Diagnosis
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import button, column, described, label, row, set_role

DELAY_MS = 150
"""The delay before advice is computed, so that the plots do not jump about during a drag."""
_TIP = "Make this change, and train again."


class AdviceBox(QFrame):
    def __init__(self, state: State, training: Training, datasets: Datasets) -> None:
        super().__init__()
        self._state, self._training, self._datasets = state, training, datasets
        self.diagnosis: Diagnosis | None = None
        self.sentence = label(wrap=True)
        self.remedy = button("Remedy", _TIP, self._apply)
        self.other = button("Other remedy", _TIP, self._apply_other)
        set_role(self, "notice")
        column(self.sentence, row(self.remedy, self.other, None), on=self, spacing=4, margin=7)
        self._runner = JobRunner(self)
        self._delay = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._delay.timeout.connect(self._diagnose)
        training.run_changed.connect(self._on_run_changed)
        for signal in (state.changed, state.view_changed, state.presenting_changed):
            signal.connect(self._update_visibility)
        self._show(None)

    def _on_run_changed(self) -> None:
        self._runner.cancel()
        if self._training.run is None:
            self._show(None)
        if not self._delay.isActive():
            self._delay.start()

    def _diagnose(self) -> None:
        run = self._training.run
        if run is not None and self._training.finished:
            self._runner.submit(lambda: advise(run), self._show)
        elif self._training.progress is not None:
            self._show(None)

    def _show(self, diagnosis: Diagnosis | None) -> None:
        self.diagnosis = diagnosis
        if diagnosis is not None:
            self.sentence.setText(diagnosis.sentence)
            self.remedy.setText(diagnosis.remedy)
            described(self.remedy, diagnosis.remedy or "Remedy", _TIP)
            droppable = bool(diagnosis.drop) and self._datasets.table_source is not None
            self.remedy.setVisible(bool(diagnosis.changes) or droppable)
            other = diagnosis.other[0] if diagnosis.other else ""
            self.other.setText(other)
            described(self.other, other or "Other remedy", _TIP)
            self.other.setVisible(bool(other))
        self._update_visibility()

    def _update_visibility(self) -> None:
        named = self._state.view.controls  # in a lesson, advice could give away an answer
        allowed = self._state.work.steps.goal is None if named is None else "advice" in named
        wanted = self._state.panel == "curves" and allowed
        self.setVisible(self.diagnosis is not None and wanted)

    def _apply(self) -> None:
        if self.diagnosis is not None and self.diagnosis.drop:
            self._datasets.leave_out(*self.diagnosis.drop)
        elif self.diagnosis is not None:
            self._state.set_settings(**self.diagnosis.changes)

    def _apply_other(self) -> None:
        if self.diagnosis is not None and self.diagnosis.other is not None:
            self._state.set_settings(**self.diagnosis.other[1])
