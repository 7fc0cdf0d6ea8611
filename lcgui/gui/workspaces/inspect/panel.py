"""The base of the panels that follow both the model and the picked sample."""

from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.panels.model_panel import ModelPanel


class InspectPanel(ModelPanel):
    def __init__(self, state: State, training: Training, picker: SamplePicker) -> None:
        super().__init__(state, training)
        self.picker = picker
        picker.changed.connect(self.refresh_soon)
