"""The control that says what every split keeps together, and lets the user choose."""

from PySide6.QtWidgets import QWidget

from lcgui.core.data.dataset import Dataset
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import Choice, column, label, plain_tip

_TIP = "Which samples stay together when some are held out for validation or for the test."
_AUTOMATIC, _SINGLE = (None, None), ("none", "none")


class SplitBy(QWidget):
    """Each choice is a pair of `ReadOptions.group` and `ReadOptions.time`."""

    def __init__(self, state: State, datasets: Datasets) -> None:
        super().__init__()
        self._state, self._datasets = state, datasets
        self.choice = Choice("Split by", _TIP)
        self.choice.chosen.connect(lambda pair: datasets.split_by(*pair))
        column(label("Split by", "heading"), self.choice, on=self, spacing=3)
        self.setContentsMargins(0, 5, 0, 0)
        for signal in (state.changed, state.activity_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        data = self._state.document.data
        self.choice.offer(_choices(data))
        self.choice.show_value((data.options.group, data.options.time))
        self.choice.setEnabled(self._datasets.table_source is not None)
        self.choice.setToolTip(plain_tip(f"{_TIP}\n{data.split_sentence}"))
        self.choice.view().setMinimumWidth(self.choice.view().sizeHintForColumn(0) + 30)


def _choices(data: Dataset) -> dict[tuple[str | None, str | None], str]:
    chosen, found = (data.options.group, data.options.time), "single samples"
    if data.groups is not None:
        found = data.groups.title.replace('"', "")
    choices: dict[tuple[str | None, str | None], str] = {
        _AUTOMATIC: f"auto: {found}" if chosen == _AUTOMATIC else "automatic",
        _SINGLE: "single samples",
    }
    choices |= {(None, name): f"time: {name}" for name in data.layout.time_choices}
    choices |= {(name, None): f"group: {name}" for name in data.layout.group_choices}
    return choices if chosen in choices else choices | {chosen: found}
