"""A drop-down list of glossary terms, such as scores or solvers."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt

from lcgui.core.base.glossary import explained
from lcgui.gui.widgets.basic import Choice, plain_tip


class TermChoice(Choice):
    """Its tooltips define each item. For the user's own names, use a plain `Choice`."""

    def __init__(self, name: str, tip: str, choices: Mapping[Any, str] | None = None) -> None:
        super().__init__(name, tip)
        self._tip = explained(name, tip)
        self.currentTextChanged.connect(self._explain)
        self.offer(choices or {})

    def offer(self, choices: Mapping[Any, str]) -> None:
        super().offer(choices)
        for place, text in enumerate(choices.values()):
            self.setItemData(place, plain_tip(explained(text)), Qt.ItemDataRole.ToolTipRole)

    def _explain(self, text: str) -> None:
        self.setToolTip(plain_tip(explained(text, self._tip)))
