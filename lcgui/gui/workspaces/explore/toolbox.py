"""The drawing tools."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import IconButton

TOOLS = {
    "point": ("Training point", "P", "Click to add a solid point. Drag a point to move it."),
    "validation": ("Validation point", "V", "Click to add a hollow point."),
    "brush": ("Brush", "B", "Drag to add many points."),
    "move": ("Move", "M", "Drag a point to move it, or drag the background to move the view."),
    "erase": ("Eraser", "E", "Drag to remove points."),
    "probe": ("Probe", "W", "Click a place to see why the model predicts that class there."),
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
            button.show_caption(name.replace(" ", "\n"))
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            grid.addWidget(button, *divmod(place, 3))
            self.buttons[tool] = button
        state.view_changed.connect(self._refresh)
        self._refresh()

    def _pick(self, tool: str) -> None:
        self._state.set_view(tool=tool)
        self._refresh()

    def _refresh(self) -> None:
        for tool, button in self.buttons.items():
            button.setChecked(tool == self._state.tool)
            button.setEnabled(tool in ("move", "probe") or not self._state.points_are_fixed)
