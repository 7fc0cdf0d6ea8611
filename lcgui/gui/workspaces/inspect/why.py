"""The Why page, which shows what contributed to the picked sample's score."""

from functools import partial

from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.explaining.reasons import reasons
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.widgets.basic import column
from lcgui.gui.workspaces.inspect.panel import InspectPanel
from lcgui.gui.workspaces.inspect.picker import SamplePicker
from lcgui.gui.workspaces.panels.why_view import Reasons, WhyView


class WhyPanel(InspectPanel):
    def __init__(self, state: State, training: Training, picker: SamplePicker) -> None:
        super().__init__(state, training, picker)
        self.view = WhyView()
        self.view.picked.connect(picker.pick)
        column(self.caption, (self.view, 1), on=self)

    def clear(self) -> None:
        self.view.clear()

    def refresh(self) -> None:
        subject, model = self.picker.subject, self.model
        if subject is None or model is None:
            self.wait_for_model()
        else:
            work = partial(reasons, model, subject)
            self.query.ask((model, subject), work, partial(self._show, subject))

    def _show(self, subject: InspectedSample, found: Reasons) -> None:
        self.set_caption(self.view.show_reasons(subject, found))
