"""The drawing tools."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import IconButton

TOOLS = {
    "point": ("Point", "P", "Click to add a training point; drag a point to move it."),
    "validation": (
        "Validate",
        "V",
        "Click to add a validation point: it is scored, but never trains.",
    ),
    "brush": ("Brush", "B", "Drag to spray points."),
    "move": ("Move", "M", "Drag a point to move it, or the background to pan."),
    "erase": ("Eraser", "E", "Drag to remove points."),
    "probe": ("Probe", "W", "Why? Click to pin a probe, and see how the prediction comes about."),
}


class Toolbox(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.buttons: dict[str, IconButton] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for place, (tool, (name, key, tip)) in enumerate(TOOLS.items()):
            button = IconButton(tool, name, f"{name} ({key}). {tip}", partial(self._pick, tool))
            button.setCheckable(True)
            button.show_caption(name)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(button, *divmod(place, 3))
            self.buttons[tool] = button
        state.view_changed.connect(self._refresh)
        self._refresh()

    def _pick(self, tool: str) -> None:
        self._state.set_view(tool=tool)
        self._refresh()

    def _refresh(self) -> None:
        for tool, button in self.buttons.items():
            button.setChecked(tool == self._state.view.tool)
