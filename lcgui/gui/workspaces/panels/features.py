"""The switch between the image features, and the buttons that add a slow one to a page."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from lcgui.core.document import Document
from lcgui.core.features import image
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import Segmented, button


def heading(name: str) -> str:
    title = image.feature(name).title
    return title[0].upper() + title[1:]


class FeatureSwitch(Segmented):
    def __init__(self, state: State, datasets: Datasets) -> None:
        super().__init__(
            "features",
            {name: heading(name) for name in image.names()},
            {name: image.feature(name).tip for name in image.names()},
        )
        self._state = state
        self.chosen.connect(datasets.switch_features)
        for signal in (state.changed, state.view_changed, state.activity_changed):
            signal.connect(self._refresh)
        self.show_value(state.document.data.layout.kind)
        if state.document.data.images is None:
            self.hide()

    def _refresh(self) -> None:
        data = self._state.document.data
        self.show_value(data.layout.kind)
        self.setVisible(data.images is not None)
        self.setEnabled(not ((goal := self._state.work.steps.goal) and goal.most))


class SlowFeatures(QObject):
    """The buttons that add slow features to a page.

    Each is left out until its button is pressed.
    """

    changed = Signal()

    def __init__(
        self, state: State, datasets: Datasets, page: QWidget, includes_current: bool
    ) -> None:
        """Make the buttons.

        Set `includes_current` if the feature in use costs the page no extra time. It is then always
        shown.
        """
        super().__init__(page)
        self._state, self._datasets, self._includes_current = state, datasets, includes_current
        self._added: set[str] = set()
        self.buttons = {
            name: button(f"Add {each.title}", each.tip, partial(self._add, name), "primary")
            for name in image.names()
            if (each := image.feature(name)).slow
        }
        state.changed.connect(self._on_document_changed)

    def wanted(self) -> tuple[str, ...]:
        left_out = self.buttons.keys() - self._added
        if self._includes_current:
            left_out.discard(self._state.document.data.layout.kind)
        return tuple(name for name in image.names() if name not in left_out)

    def refresh(self) -> None:
        for name, each in self.buttons.items():
            each.setVisible(name not in self.wanted())

    def _add(self, name: str) -> None:
        def done() -> None:
            self._added.add(name)
            self.changed.emit()

        self._datasets.prepare_features(name, done)

    def _on_document_changed(self, before: Document) -> None:
        now = self._state.document.data
        if now.images is not before.data.images:
            self._added.clear()
        elif self._includes_current:
            self._added.add(before.data.layout.kind)
