"""The status bar: the data and its score, brief messages, and long jobs with a Cancel button."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from lcgui.core.base.tasks import Progress
from lcgui.core.explaining import phrases
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Run
from lcgui.gui.controllers.jobs import Activity
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import ElidedLabel, button, described, label, row
from lcgui.gui.widgets.theme import look

MESSAGE_MS = 7000


def _has_scores(run: Run | None) -> bool:
    """Whether a run so far has any score. kNN has none until it has scored all validation rows."""
    return run is not None and not np.isnan(run.curves["accuracy"][:1]).all()


class StatusBar(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self._state, self._training = state, training
        self._message = ""
        self.text = ElidedLabel()
        self.bar = described(QProgressBar(), "Progress", "How far the job has come.")
        self.bar.setTextVisible(False)
        self.time_left = label(role="muted")
        self.cancel = button(
            "Cancel", "Stop this job (Escape). Your work stays as it is.", self.stop
        )
        self.row = row((self.text, 1), self.time_left, self.bar, self.cancel, on=self)
        self._message_timer = QTimer(self, singleShot=True, interval=MESSAGE_MS)
        self._message_timer.timeout.connect(lambda: self._show_message(""))
        # Setting a progress bar repaints at once, even views that a change has not yet reached.
        # So a timer sets it afterwards.
        self._bar_timer = QTimer(self, singleShot=True, interval=0)
        self._bar_timer.timeout.connect(self._update_bar)
        state.status_message.connect(self._show_message)
        state.changed.connect(self._on_document_changed)
        for signal in (
            state.activity_changed,
            state.gesture_ended,
            state.view_changed,
            training.run_changed,
            look.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    @property
    def activity(self) -> Activity | None:
        return next(reversed(self._state.activities), None)

    @property
    def can_stop(self) -> bool:
        """Whether there is a job to cancel. A drag's runs end by themselves."""
        slow_run = self._training.progress is not None and not self._state.in_gesture
        return self.activity is not None or slow_run

    def stop(self) -> None:
        if activity := self.activity:
            activity.cancel()
        elif self.can_stop:
            self._training.cancel()

    def _on_document_changed(self) -> None:
        """Clear the message, and refresh the summary.

        During a drag the summary waits for the run, which leaves more time for the canvas.
        """
        if self._message or not self._state.in_gesture:
            self._show_message("")

    def _show_message(self, text: str) -> None:
        self._message = text
        if text:
            self._message_timer.start()
        self._refresh()

    @property
    def _progress(self) -> Progress | None:
        return self.activity.progress if self.activity else self._training.progress

    def _update_bar(self) -> None:
        if (progress := self._progress) is not None:
            self.bar.setRange(0, 1000 if progress.total else 0)
            self.bar.setValue(round(1000 * progress.fraction))

    def _refresh(self) -> None:
        activity, progress = self.activity, self._progress
        self.setMinimumHeight(self.cancel.sizeHint().height())
        self.cancel.setVisible(self.can_stop)
        self.bar.setVisible(progress is not None)
        self.time_left.setText(progress.time_left if progress else "")
        self.time_left.setVisible(bool(self.time_left.text()))
        if progress is not None:
            self.bar.setFixedWidth(look.px(160))
            self._bar_timer.start()
        if activity:
            self.text.show_text(f"{activity.progress.what or activity.title}…")
        elif self._message:
            self.text.show_text(self._message, "accent")
        else:
            self.text.show_text(*self._summary())

    def _summary(self) -> tuple[str, str]:
        training, document = self._training, self._state.document
        parts, run, colour = [phrases.data_summary(document)], training.run, "ink"
        progress = training.progress
        if run is not None and progress and not _has_scores(progress.partial):
            fitted = learner(run.settings.model).fits_quickly
            parts.append("scoring…" if fitted else "training… the canvas still shows the last run")
        elif run is not None and training.step is not None:
            when = "before this iteration, " if training.batch else ""
            parts.append(when + phrases.score_summary(run, training.step))
            parts.append(phrases.tie_summary(run, training.step))
            if (index := run.at(training.step)) is not None and run.has_many_ties()[index].any():
                parts.append(parts.pop(0))  # on a narrow screen, the data's size is cut off first
                colour = "warning"
            kind, unstable = learner(run.settings.model), run.status in ("unstable", "diverged")
            # How a run ended says nothing of an earlier step.
            if kind.steps_are_settings or unstable or training.step >= run.steps[-1]:
                parts.insert(-1 if colour == "warning" else 3, kind.ending(run, document.settings))
            colour = "warning" if unstable else colour
        elif training.busy:
            parts.append(progress.what.lower() if progress else "preparing")
        return "   ·   ".join(filter(None, parts)), colour
