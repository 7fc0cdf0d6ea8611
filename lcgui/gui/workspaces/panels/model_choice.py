"""The drop-down list of models, under the headings of their families."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel

from lcgui.core.base.glossary import explained
from lcgui.core.learning.registry import families, learner
from lcgui.gui.widgets.basic import Choice, plain_tip


class ModelChoice(Choice):
    def __init__(self) -> None:
        entries: dict[str | tuple[str], str] = {}
        for family, names in families().items():
            entries[family,] = family
            entries.update((name, learner(name).title) for name in names)
        super().__init__("model", "", entries)
        self.setMaxVisibleItems(len(entries))
        items = self.model()
        assert isinstance(items, QStandardItemModel)
        for place, key in enumerate(entries):
            item = items.item(place)
            if isinstance(key, str):
                item.setToolTip(plain_tip(learner(key).about))
            else:
                font = item.font()
                font.setBold(True)
                item.setFont(font)
                item.setFlags(Qt.ItemFlag.NoItemFlags)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 16)
        super().showPopup()

    def show_value(self, value: str) -> None:
        kind = learner(value)
        self.setPlaceholderText(kind.title)  # for a model that the list does not have
        self.setToolTip(plain_tip(explained(kind.title, f"{kind.title}: {kind.about}")))
        super().show_value(value)
