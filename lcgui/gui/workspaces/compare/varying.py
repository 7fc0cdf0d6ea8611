"""The controls that say which model is tried, and what varies."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QLineEdit

from lcgui.core import models
from lcgui.core.comparing import sweep
from lcgui.core.document import Document
from lcgui.core.models import settings_text
from lcgui.core.models.settings import PARAMS
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import Choice, described

_TYPING_PAUSE_MS = 700


def model_choice(state: State) -> Choice:
    choice = Choice("Model", "The model, with its settings from Explore.", PARAMS["model"].choices)

    def choose(model: str) -> None:
        solver, usable = state.document.settings.solver, models.learner(model).solvers
        state.tune(model=model, solver=usable[0] if usable and solver not in usable else solver)

    choice.chosen.connect(choose)
    return choice


class Varying(QObject):
    """A parameter and its values. The page lays out `name` and `values`."""

    changed = Signal()

    def __init__(self, parent: QObject, title: str, optional: bool = False) -> None:
        super().__init__(parent)
        self._optional = optional
        self._model = self._suggested = self._typed = ""
        self._for: str | None = None
        self.name = Choice(title, "The parameter whose values are tried.")
        self.values = described(QLineEdit(), f"{title}: values", "The values, split by commas.")
        self.name.chosen.connect(self.changed)
        self.values.editingFinished.connect(self.take_typing)
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(self.take_typing)
        self.values.textEdited.connect(lambda _: pause.start())

    def follow(self, document: Document, allowed: Callable[[str], bool]) -> None:
        """Offer the model's parameters. Values that the user typed stay while they apply."""
        model, name = document.settings.model, self.name.value
        names = [name for name in models.learner(model).params if allowed(name)]
        if name not in names or (model != self._model and not self._optional):
            name = None if self._optional else sweep.usual_parameter(model)
        titles = {name: PARAMS[name].title for name in names}
        self.name.offer({None: "nothing else", **titles} if self._optional else titles)
        self.name.show_value(name)
        self.values.setVisible(name is not None)
        values = sweep.suggestions(name, document.data, model) if name else ()
        suggested = ", ".join(settings_text.value_text(name, value) for value in values)
        if name != self._for or (suggested != self._suggested == self._typed):
            self._typed = suggested
            self.values.setText(suggested)
            self.values.setCursorPosition(0)
        self._model, self._for, self._suggested = model, name, suggested

    def recall(self, name: str | None, values: Sequence[Any]) -> None:
        """Show what an earlier result varied, if the model has it."""
        self.name.show_value(name)
        if name is not None and self.name.value == name:
            self._for = name
            self._typed = ", ".join(settings_text.value_text(name, value) for value in values)
            self._suggested = ""
            self.values.setText(self._typed)

    def axis(self) -> dict[str, tuple[Any, ...]]:
        name = self.name.value
        return {name: sweep.parse_values(name, self._typed)} if name else {}

    def take_typing(self) -> None:
        if self.values.text() != self._typed:
            self._typed = self.values.text()
            self.changed.emit()
