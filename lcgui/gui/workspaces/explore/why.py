"""The Why panel, which shows the arithmetic of the prediction at the probe."""

from lcgui.gui.controllers.state import State
from lcgui.gui.workspaces.canvas.renderer import CanvasRenderer
from lcgui.gui.workspaces.panels.explanation_view import ExplanationView


class ProbePanel(ExplanationView):
    def __init__(self, state: State, renderer: CanvasRenderer) -> None:
        super().__init__()
        self._renderer = renderer
        for signal in (renderer.probes_changed, state.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        explanation = self._renderer.probes[-1] if self._renderer.probes else None
        self.show_explanation(
            explanation, "Choose the Probe tool, and click a place on the canvas."
        )
