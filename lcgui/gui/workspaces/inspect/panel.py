"""What Inspect's panels share: they follow the model, off the GUI thread, only while in sight."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning.fitted import Model
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import label, set_role
from lcgui.gui.workspaces.inspect.picker import Picker


class Panel(QWidget):
    def __init__(self, state: State, training: Training, picker: Picker) -> None:
        super().__init__()
        self.state, self.training, self.picker = state, training, picker
        self.caption = label(role="muted", wrap=True)
        self._queries: list[Query] = []
        self.query = self.new_query()
        # One change sends several signals, and the state is whole only after the last.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.refresh)
        state.replaced.connect(self.forget)
        for signal in (state.changed, training.model_changed, training.run_changed, picker.changed):
            signal.connect(self.refresh_soon)

    def new_query(self) -> Query:
        """Make a query that stops when the panel is hidden, and whose errors the panel shows."""
        self._queries.append(Query(self, self.show_failure))
        return self._queries[-1]

    @property
    def data(self) -> Dataset:
        return self.state.document.data

    @property
    def model(self) -> Model | None:
        """The model at the scrubber, unless it lags behind an edit that took a class away."""
        model = self.training.model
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
        elif self.training.model is None:
            self.forget()  # its queries hold the last model, which may be large

    def forget(self) -> None:
        for query in self._queries:
            query.clear()
        self.clear()

    def say(self, text: str, role: str = "muted") -> None:
        self.caption.setText(text)
        set_role(self.caption, role)

    def wait_for_model(self) -> None:
        self.forget()
        self.say(self.training.hint or "Training…")

    def show_failure(self, error: LcguiError) -> None:
        self.clear()
        self.say(str(error), "warning")

    def showEvent(self, event: object) -> None:
        self.refresh()

    def hideEvent(self, event: object) -> None:
        self._soon.stop()
        for query in self._queries:
            query.stop()
