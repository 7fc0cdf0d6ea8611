"""Inspect: why this prediction?"""

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.workspaces.declaration import Tab, WorkspaceSpec


def _build(controllers: Controllers) -> QWidget:
    from lcgui.gui.workspaces.inspect.workspace import InspectWorkspace

    return InspectWorkspace(controllers, WORKSPACE.pages)


WORKSPACE = WorkspaceSpec(
    "Inspect",
    "Templates, neighbours, mistakes, and predictions for new data",
    "Ctrl+3",
    _build,
    {
        "sample": Tab("Neighbours", "The training samples nearest to the picked one."),
        "templates": Tab("Templates", "What a linear model has learnt about each class."),
        "mistakes": Tab("Mistakes", "What the model gets wrong, and the confusion matrix."),
        "why": Tab("Why", "What drove the score of the picked sample."),
        "gap": Tab("Semantic gap", "Shift, turn or darken a picture, and watch the prediction."),
        "predictions": Tab("Predictions", "Save or open a model, and apply it to new data."),
    },
)
