"""What Inspect's panels share: they follow the model, off the GUI thread, only while in sight."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from lcgui.core.dataset import Dataset
from lcgui.core.errors import LcguiError
from lcgui.core.run import Model
from lcgui.core.tasks import Progress
from lcgui.jobs import Lane
from lcgui.session import Session
from lcgui.state import State
from lcgui.views.inspect.picker import Picker
from lcgui.widgets.basic import label, set_role


class Answer(Lane):
    """Works something out again only when what it depends on has changed."""

    _question: tuple | None = None

    def ask(
        self,
        question: tuple,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        progress: Callable[[Progress], object] | None = None,
    ) -> None:
        """`question` holds everything that `work` reads."""
        if question != self._question:
            self._question = question
            panel = self.parent()
            assert isinstance(panel, Panel)
            self.submit(work, done, progress, panel.show_failure)

    def drop(self) -> None:
        self._question = None
        self.cancel()


class Panel(QWidget):
    def __init__(self, state: State, session: Session, picker: Picker) -> None:
        super().__init__()
        self.state, self.session, self.picker = state, session, picker
        self.caption = label(role="muted", wrap=True)
        self.answer = Answer(self)
        # One change sends several signals, and the state is whole only after the last.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.refresh)
        state.replaced.connect(self.forget)
        for signal in (state.changed, session.model_changed, session.run_changed, picker.changed):
            signal.connect(self.refresh_soon)

    @property
    def data(self) -> Dataset:
        return self.state.document.data

    @property
    def model(self) -> Model | None:
        """The model at the scrubber, unless it lags behind an edit that took a class away."""
        model = self.session.model
        return model if model and model.classes[-1] < len(self.data.classes) else None

    def refresh(self) -> None:
        """Bring the panel up to date. It is called only while the panel is in sight."""
        raise NotImplementedError

    def clear(self) -> None:
        """Show nothing."""
        raise NotImplementedError

    def refresh_soon(self) -> None:
        if self.isVisible():
            self._soon.start()
        elif self.session.model is None:
            self.forget()  # its answers hold the last model, which may be large

    def forget(self) -> None:
        for answer in self.findChildren(Answer):
            answer.drop()
        self.clear()

    def say(self, text: str, role: str = "muted") -> None:
        self.caption.setText(text)
        set_role(self.caption, role)

    def wait_for_model(self) -> None:
        self.forget()
        self.say(self.session.hint or "Training…")

    def show_failure(self, error: LcguiError) -> None:
        self.clear()
        self.say(str(error), "warning")

    def showEvent(self, event: object) -> None:
        self.refresh()

    def hideEvent(self, event: object) -> None:
        self._soon.stop()
        for answer in self.findChildren(Answer):
            if answer.busy:
                answer.drop()
