"""The control for the model's threshold: its usual rule, one chosen by F1, or a number."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from lcgui.core.base.param import Param
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.params import BY_F1
from lcgui.core.learning.settings import PARAMS
from lcgui.gui.widgets.basic import Segmented, column, label, row
from lcgui.gui.widgets.slider import NumberSlider

_MODES = {"usual": "Usual", BY_F1: "By F1", "fixed": "Fixed"}
_TIPS = {
    "usual": "Predict the class with the highest probability, score or vote.",
    BY_F1: "Use the threshold that has the best F1 in cross-validation on the training samples.",
    "fixed": "Set the threshold for the positive class yourself.",
}
_SHARE = Param("threshold", "", PARAMS["threshold"].help, float, slider=(0, 1), most=1)
_SCORE = replace(_SHARE, slider=(-1, 1), least=-1e9, most=1e9)


class ThresholdControl(QWidget):
    changed = Signal(object)
    gesture = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._level = 0.5
        self.mode = Segmented("threshold", _MODES, _TIPS)
        self.mode.chosen.connect(self._choose)
        self.share, self.score = (NumberSlider(x, "{:.4g}".format) for x in (_SHARE, _SCORE))
        for slider in (self.share, self.score):
            slider.changed.connect(self.changed)
            slider.gesture.connect(self.gesture)
        column(row(label("threshold"), (self.mode, 1)), self.share, self.score, on=self, spacing=5)

    def _choose(self, mode: str) -> None:
        self.changed.emit({"usual": None, BY_F1: BY_F1, "fixed": self._level}[mode])

    def show_value(self, value: float | str | None, model: Model | None) -> None:
        """Show a threshold. `model` is the latest trained one, which has the level chosen by F1."""
        scores = model is not None and model.measure == "score"
        if isinstance(value, float):
            self._level = value
        else:
            self._level = model.cutoff.level if model and model.cutoff else 0.0 if scores else 0.5
        self.mode.show_value("usual" if value is None else BY_F1 if value == BY_F1 else "fixed")
        self.share.setVisible(value is not None and not scores)
        self.score.setVisible(value is not None and scores)
        (self.score if scores else self.share).show_value(self._level, derived=value == BY_F1)
