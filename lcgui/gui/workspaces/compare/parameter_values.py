"""The controls that choose the model, and the values of a setting to try."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from lcgui.core.comparing.varied import Varied
from lcgui.core.document import Document
from lcgui.core.learning.settings import PARAMS
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import Choice, described
from lcgui.gui.widgets.term_choice import TermChoice

_TYPING_PAUSE_MS = 700


def model_choice(state: State) -> Choice:
    choice = TermChoice(
        "Model", "Its other settings are those in Explore.", PARAMS["model"].choices
    )
    choice.chosen.connect(lambda model: state.set_settings(model=model))
    return choice


class ParameterValues(QObject):
    """The controls for one setting and its values. The page lays out `name` and `values`."""

    changed = Signal()

    def __init__(self, parent: QObject, title: str, optional: bool = False) -> None:
        super().__init__(parent)
        self._varied = Varied(optional)
        self.name = TermChoice(title, "The setting whose values are tried.")
        self.values = described(
            QLineEdit(), f"{title}: values", "The values to try, with commas between them."
        )
        self.name.chosen.connect(self._choose)
        self.values.editingFinished.connect(self.commit_text)
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(self.commit_text)
        self.values.textEdited.connect(lambda _: pause.start())

    def update_for(self, document: Document, allowed: Callable[[str], bool]) -> None:
        self._show(self._varied.following(document, allowed))

    def restore(self, name: str | None, values: Sequence[Any]) -> None:
        self._show(self._varied.restored_from(name, values))

    def axis(self) -> dict[str, tuple[Any, ...]]:
        return self._varied.axis

    def commit_text(self) -> None:
        if self.values.text() != self._varied.typed:
            self._varied = replace(self._varied, typed=self.values.text())
            self.changed.emit()

    def _choose(self, name: str | None) -> None:
        self._varied = self._varied.named(name)
        self.changed.emit()

    def _show(self, varied: Varied) -> None:
        before, self._varied = self._varied, varied
        titles = {name: PARAMS[name].title for name in varied.choices}
        self.name.offer({None: "nothing else", **titles} if varied.optional else titles)
        self.name.show_value(varied.name)
        self.values.setVisible(varied.name is not None)
        if varied.typed != before.typed:
            self.values.setText(varied.typed)
            self.values.setCursorPosition(0)
