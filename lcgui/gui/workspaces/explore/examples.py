"""The example picker, with its count and noise."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from lcgui.core.base.glossary import define
from lcgui.core.base.param import Param
from lcgui.core.data.examples import LEAST_POINTS, MOST_POINTS, PRESETS, Recipe
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import IconButton, column, group, label, row
from lcgui.gui.widgets.slider import NumberSlider
from lcgui.gui.widgets.term_choice import TermChoice

_COUNT = Param(
    "points", "", "How many points the example has.",
    int, slider=(LEAST_POINTS, MOST_POINTS), log=True, least=LEAST_POINTS, most=MOST_POINTS,
)  # fmt: skip
_NOISE = Param("noise", "", define("noise"), float, slider=(0, 1), most=1)


class ExamplePicker(QWidget):
    def __init__(self, state: State, datasets: Datasets) -> None:
        super().__init__()
        self._state, self._datasets, self._recipe = state, datasets, Recipe()
        titles = {key: preset.title for key, preset in PRESETS.items()}
        self.preset = TermChoice("Example", "Replace the points with an example.", titles)
        self.preset.setPlaceholderText("Choose…")
        self.preset.chosen.connect(partial(self._change, "name"))
        self.dice = IconButton(
            "dice", "New points", "Make the example again, with other random points.",
            lambda: self._change("seed", self._recipe.seed + 1),
        )  # fmt: skip
        self.count, self.noise = (NumberSlider(x, titled=True) for x in (_COUNT, _NOISE))
        for name, slider in (("count", self.count), ("noise", self.noise)):
            slider.changed.connect(partial(self._change, name))
            slider.gesture.connect(state.set_gesture_active)
        self._sliders = group(self.count, self.noise, spacing=2)
        chooser = row((self.preset, 1), self.dice, spacing=2)
        column(label("Example data", "heading"), chooser, self._sliders, on=self, spacing=3)
        state.changed.connect(self._refresh)
        self._refresh()

    def _change(self, name: str, value: Any) -> None:
        recipe, is_open = replace(self._recipe, **{name: value}), self._state.document.recipe
        if name == "name" or is_open is None:
            self._datasets.example(recipe)
        else:
            self._datasets.adjust_example(recipe)

    def _refresh(self) -> None:
        document = self._state.document
        recipe = self._recipe = document.recipe or self._recipe
        self.preset.show_value(document.recipe and recipe.name)
        self.count.show_value(recipe.count)
        self.noise.show_value(recipe.noise)
        # Changing these would replace the user's own points.
        for part in (self._sliders, self.dice):
            part.setVisible(document.recipe is not None)
