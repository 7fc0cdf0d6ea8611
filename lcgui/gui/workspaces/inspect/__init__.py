"""Inspect: what is in the data, and why this prediction?"""

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.workspaces.declaration import Tab, WorkspaceSpec


def _build(controllers: Controllers) -> QWidget:
    from lcgui.gui.workspaces.inspect.workspace import InspectWorkspace

    return InspectWorkspace(controllers, WORKSPACE.pages)


WORKSPACE = WorkspaceSpec(
    "Inspect",
    "What is in the data, and why this prediction? See columns, weights and mistakes",
    "Ctrl+3",
    _build,
    {
        "data": Tab("Data table", "Each column: how it is read, and its values by class."),
        "sample": Tab("Neighbours", "The training samples nearest to the selected one."),
        "templates": Tab("Weights", "What the model has learnt about each class."),
        "importance": Tab("Importance", "Which columns the model needs, and how it uses them."),
        "mistakes": Tab("Mistakes", "The samples that the model gets wrong."),
        "why": Tab("Why", "Why the model gives the selected sample its prediction."),
        "gap": Tab("Semantic gap", "Shift, rotate or darken a picture, and watch the prediction."),
        "predictions": Tab("Predictions", "Save or open a model, and apply it to new data."),
    },
)
