"""The hint that lies over an example until the first click on the canvas."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import column, label, set_role
from lcgui.gui.workspaces.canvas.widget import Canvas

_WHAT_TO_DO = "Click to add a point. The background shows the class that the model predicts."
_WHAT_IT_MEANS = (
    "The model learns from solid points. Hollow points are only used to score it (validation).\n"
    "It is unsure in faded or hatched areas. New here? Open lesson 1 in the Lessons menu."
)


class FirstSteps(QWidget):
    def __init__(self, state: State, lessons: Lessons, canvas: Canvas) -> None:
        super().__init__()
        self._state, self._lessons, self._clicked = state, lessons, False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        note = QFrame()
        set_role(note, "card")
        texts = label(_WHAT_TO_DO, "strong", wrap=True), label(_WHAT_IT_MEANS, wrap=True)
        column(*texts, on=note, spacing=0).setContentsMargins(8, 3, 8, 3)
        column(note, on=self).setContentsMargins(46, 4, 4, 4)  # beside the name of the y axis
        canvas.pressed.connect(self._on_pressed)
        for signal in (state.changed, state.presenting_changed, lessons.changed):
            signal.connect(self._refresh)

    def _on_pressed(self) -> None:
        self._clicked = True
        self.hide()

    def _refresh(self) -> None:
        state = self._state
        on_example = state.document.recipe is not None and state.document.held is None
        teaching = state.presenting or self._lessons.lesson is not None
        self.setVisible(on_example and not (self._clicked or teaching))
