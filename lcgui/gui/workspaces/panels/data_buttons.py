"""Ways to get the data that an empty page needs."""

from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import button
from lcgui.gui.widgets.files import choose_file, choose_folder

NO_SAMPLES = "There are no samples yet."


def add_points_button(state: State) -> QPushButton:
    tip = "Go to Explore. Click on the canvas there, or choose an example."
    return button("Add points", tip, partial(state.set_view, workspace="explore"), "primary")


def choose_test(parent: QWidget, state: State, datasets: Datasets) -> None:
    path = state.document.data.path
    choose = choose_folder if path is not None and path.is_dir() else choose_file
    choose(parent, "Choose the test set", datasets.attach_test)
