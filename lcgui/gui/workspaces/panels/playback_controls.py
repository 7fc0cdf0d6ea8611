"""Reset, Play, Step, and a slider along the run."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from lcgui.gui.controllers.playback import Playback
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import ElidedLabel, IconButton, described, row
from lcgui.gui.widgets.slider import Slider
from lcgui.gui.widgets.theme import look


class PlaybackControls(QWidget):
    def __init__(self, state: State, training: Training, playback: Playback) -> None:
        super().__init__()
        self._state, self._training, self._playback = state, training, playback
        self.reset = IconButton("reset", "Reset", "Go back to the start (R).", playback.reset)
        self.play = IconButton(
            "play", "Play", "Watch the regions change step by step (Space).", playback.toggle
        )
        self.step = IconButton(
            "step", "Step", "Go forward one step (the full stop key).", playback.advance
        )
        self.scrubber = Slider("Position", "Drag to see the model at any step.")
        self.scrubber.valueChanged.connect(lambda place: playback.seek(playback.span[0] + place))
        self.scrubber.gesture.connect(state.set_gesture_active)
        self.count = ElidedLabel(Qt.AlignmentFlag.AlignRight)
        tip = "Step and play one batch at a time. The next batch is highlighted."
        self.by_batch = described(QCheckBox("by batch"), "By batch", tip)
        self.by_batch.clicked.connect(lambda: playback.step_by_batch(self.by_batch.isChecked()))
        buttons = row(self.reset, self.play, self.step, spacing=0)
        parts = buttons, self.by_batch, (self.scrubber, 1), (self.count, 99)
        row(*parts, on=self).setContentsMargins(0, 0, 6, 0)
        state.presenting_changed.connect(self._refresh)
        for signal in (playback.changed, state.view_changed, look.changed):
            signal.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        playback, run, step = self._playback, self._training.run, self._training.step
        batch = self._training.batch
        by_batch = playback.batches > 0 and self._state.shows_control("batches")
        tight = self.width() < look.px(560 if by_batch else 420)
        for button in (self.reset, self.play, self.step):
            paused = button is self.play and playback.playing
            button.show_caption(
                "" if tight else "Pause" if paused else button.accessibleName(), True
            )
        self.play.setMinimumWidth(0 if tight else look.px(76))  # so that Pause moves nothing
        tight &= by_batch
        self.by_batch.setText("batch" if tight else "by batch")
        self.count.setMinimumWidth(look.px(30 if by_batch else 110))
        # A step that is a setting, such as k, has its own slider above the canvas.
        self.scrubber.setVisible(playback.axis is not None and not playback.steps_are_settings)
        widest = 10_000 if playback.steps_are_settings else 162 if batch is None else 200
        self.count.setMaximumWidth(look.px(widest))
        self.scrubber.setMinimumWidth(look.px(30))
        self.by_batch.setVisible(by_batch)
        self.by_batch.setChecked(batch is not None)
        self.play.show_picture("pause" if playback.playing else "play")
        progress = self._training.progress
        axis = playback.axis
        for each in (self.reset, self.play, self.step):
            each.setVisible(axis is not None)
        if run is None or step is None or axis is None:
            busy = progress is not None
            self.count.show_text(
                f"working… {progress.fraction:.0%}" if progress and busy else "", "muted"
            )
            self.scrubber.show_position(0, 0)
            return
        first, last = playback.span
        last = getattr(run.settings, axis.setting) if run.status == "running" else last
        text = f"{axis.label} {step:,} of {last:,}"
        if playback.steps_are_settings:
            text = f"{axis.label} {step:,} (Play goes from 1 to {playback.span[1]:,})"
        elif tight:
            text = f"{step:,}" if batch is None else f"{step:,} + {batch:,}"
        elif batch is not None:
            text = f"{axis.label} {step:,} + {batch:,}/{playback.batches:,} batches"
        self.scrubber.show_position(step - first, last - first)
        self.count.show_text(text)
