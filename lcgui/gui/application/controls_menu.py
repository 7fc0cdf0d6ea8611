"""The lesson editor's panel of tick boxes: the controls that a step shows while presenting."""

from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QWidget, QWidgetAction

from lcgui.core.learning.registry import learner
from lcgui.core.learning.settings import PARAMS
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.widgets.basic import column, described, label

_SETTINGS = {name: param.title for name, param in PARAMS.items() if name != "seed"}
_OTHER_GROUPS = {
    "Sidebar": {
        "tools": "drawing tools",
        "classes": "classes",
        "positive": "positive class",
        "examples": "examples",
        "share": "validation share",
        "source": "data and features",
        "rotate": "rotation dial",
        "buttons": "Zoom to fit and Erase all",
    },
    "Plots and playing": {
        "loss": "upper plot",
        "scores": "lower plot",
        "panels": "panel tabs",
        "advice": "advice",
        "weights": "check boxes under the weights",
        "racers": "solvers on the loss surface",
        "play": "Play and the iteration slider",
        "batches": "by batch",
    },
    "Testing and detecting": {
        "keep": "Keep for Compare",
        "test": "Final test",
        "search": "Detect's threshold and overlap",
        "learn": "Learn from these photographs",
    },
}
CONTROLS = _SETTINGS | {name: x[name] for x in _OTHER_GROUPS.values() for name in x}
_MOST_ROWS = 16


class ControlsMenu(QMenu):
    def __init__(self, parent: QWidget, lessons: Lessons) -> None:
        super().__init__(parent)
        self._lessons, panel = lessons, QWidget()
        self.all = _box("Show all controls", "Hide nothing while this step is presented.")
        self.all.clicked.connect(lambda: self._choose(self.all.isChecked()))
        tip = "Show this while the step is presented."
        self.boxes = {name: _box(title, tip) for name, title in CONTROLS.items()}
        for box in self.boxes.values():
            box.setParent(panel)
            box.clicked.connect(lambda: self._choose(False))
        self._headings = {title: label(title, "heading") for title in ("Model", *_OTHER_GROUPS)}
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(18)
        about = label("Or show only these, while the step is presented:", "muted")
        column(self.all, about, self._grid, on=panel, margin=12)
        self._action = QWidgetAction(self)
        self._action.setDefaultWidget(panel)
        self.aboutToShow.connect(self._arrange)

    def _arrange(self) -> None:
        """Offer the settings of the step's model, or of all models if it can be changed."""
        if (step := self._lessons.step) is None:
            return
        ticked, own = step.view.controls or (), learner(step.document.settings.model).params
        shown = _SETTINGS if "model" in ticked else {"model", *own, *ticked}
        groups = {"Model": [name for name in _SETTINGS if name in shown]} | _OTHER_GROUPS
        for name, box in self.boxes.items():
            self._grid.removeWidget(box)
            box.setVisible(name in shown or name not in _SETTINGS)
            box.setChecked(name in ticked)
        left = 0
        for title, names in groups.items():
            self._grid.removeWidget(self._headings[title])
            self._grid.addWidget(self._headings[title], 0, left)
            for place, name in enumerate(names):
                across, down = divmod(place, _MOST_ROWS)
                self._grid.addWidget(self.boxes[name], 1 + down, left + across)
            left += across + 1
        self.all.setChecked(step.view.controls is None)
        self.removeAction(self._action)  # so that the menu measures the panel again
        self.addAction(self._action)

    def _choose(self, everything: bool) -> None:
        ticked = tuple(name for name, box in self.boxes.items() if box.isChecked())
        self._lessons.limit_controls(None if everything else ticked)
        self._arrange()


def _box(title: str, tip: str) -> QCheckBox:
    return described(QCheckBox(title), title, tip)
