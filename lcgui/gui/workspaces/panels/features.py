"""The switch between the image features."""

from lcgui.core.features import image
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import Segmented


class FeatureSwitch(Segmented):
    def __init__(self, state: State, datasets: Datasets) -> None:
        features = {name: image.feature(name) for name in image.names()}
        super().__init__(
            "features",
            {name: each.title[0].upper() + each.title[1:] for name, each in features.items()},
            {name: each.tip for name, each in features.items()},
        )
        self._state = state
        self.chosen.connect(datasets.switch_features)
        for signal in (state.changed, state.activity_changed):
            signal.connect(self._refresh)
        self.show_value(state.document.data.layout.kind)
        if state.document.data.images is None:
            self.hide()

    def _refresh(self) -> None:
        data = self._state.document.data
        self.show_value(data.layout.kind)
        self.setVisible(data.images is not None)
