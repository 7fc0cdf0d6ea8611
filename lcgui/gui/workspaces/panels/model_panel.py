"""The base of panels that follow the model. One updates on a worker, and only while visible."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning.fitted import Model
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import label, set_role


class ModelPanel(QWidget):
    def __init__(self, state: State, training: Training) -> None:
        super().__init__()
        self.state, self.training = state, training
        self.caption = label(role="muted", wrap=True)
        self._queries: list[Query] = []
        self.query = self.new_query()
        # One change sends several signals, and the state is consistent only after the last.
        self._refresh_timer = QTimer(self, singleShot=True, interval=0)
        self._refresh_timer.timeout.connect(self.refresh)
        state.data_replaced.connect(self.drop_results)
        for signal in (state.changed, training.model_changed, training.run_changed):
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
        """The model at the iteration shown, or None if an edit has removed one of its classes."""
        model = self.training.model
        return model if model and model.classes[-1] < len(self.data.classes) else None

    def refresh(self) -> None:
        """Bring the panel up to date. It is called only while the panel is visible."""
        raise NotImplementedError

    def clear(self) -> None:
        """Show nothing."""
        raise NotImplementedError

    def refresh_soon(self) -> None:
        if self.isVisible():
            self._refresh_timer.start()
        elif self.training.model is None:
            self.drop_results()  # its queries hold the last model, which may be large

    def drop_results(self) -> None:
        for query in self._queries:
            query.clear()
        self.clear()

    def set_caption(self, text: str, role: str = "muted") -> None:
        self.caption.setText(text)
        set_role(self.caption, role)

    def wait_for_model(self) -> None:
        self.drop_results()
        self.set_caption(self.training.hint or "Training…")

    def show_failure(self, error: LcguiError) -> None:
        self.clear()
        self.set_caption(str(error), "warning")

    def showEvent(self, event: object) -> None:
        self.refresh()

    def hideEvent(self, event: object) -> None:
        self._refresh_timer.stop()
        for query in self._queries:
            query.stop()
