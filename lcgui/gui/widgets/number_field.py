"""A field for a number, which shows how it was read, and asks if it could be read in two ways."""

import re
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from lcgui.core.base.typed_numbers import as_text, only_reading, readings
from lcgui.gui.widgets.basic import button, described, label, row, set_role
from lcgui.gui.widgets.theme import look


class NumberField(QWidget):
    edited = Signal(str)
    """Sent with the text, for the user's changes only."""

    def __init__(self, name: str, tip: str = "", value: float | None = None) -> None:
        super().__init__()
        self.field = described(QLineEdit(), name, tip or f"{name}.")
        self.field.setMaxLength(40)
        self.field.textEdited.connect(self._on_edited)
        self.reading = label()
        tip = "This is the number that I mean."
        self.meanings = [button("Number", tip, partial(self._choose, at)) for at in range(2)]
        for each in self.meanings:
            each.setAutoDefault(False)
        row(self.field, self.reading, *self.meanings, None, on=self, spacing=6)
        look.changed.connect(self._refresh)
        self.show_text("" if value is None else as_text(value))

    @property
    def is_ambiguous(self) -> bool:
        return len(readings(self.field.text())) > 1

    def value(self) -> float:
        """Return the number, or raise an error that names the field."""
        return only_reading(self.field.text(), self.field.accessibleName())

    def show_text(self, text: str) -> None:
        if text != self.field.text():
            self.field.setText(text)
        self._refresh()

    def _choose(self, place: int) -> None:
        self._on_edited(self.meanings[place].text())

    def _on_edited(self, text: str) -> None:
        self.show_text(text)
        self.edited.emit(text)

    def _refresh(self) -> None:
        self.field.setFixedWidth(look.px(120))
        typed = self.field.text().strip()
        numbers = list(map(as_text, readings(typed)))
        words = {0: "not a number" * bool(typed), 1: f"read as {''.join(numbers)}"}
        if re.fullmatch(r"\D?[1-9]\d{0,2}\.\d{3}", typed) and numbers:  # thousands, in German
            words[1] += f", which is about {float(numbers[0]):.0f}"
        self.reading.setText(words.get(len(numbers), "Which do you mean?"))
        set_role(self.reading, "muted" if len(numbers) == 1 else "warning")
        for place, each in enumerate(self.meanings):
            each.setVisible(len(numbers) > 1)
            each.setText(numbers[place] if len(numbers) > 1 else "")
