"""Explore: how does this model behave?"""

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.workspaces.declaration import Tab, WorkspaceSpec


def _build(controllers: Controllers) -> QWidget:
    from lcgui.gui.workspaces.explore.workspace import ExploreWorkspace

    return ExploreWorkspace(controllers, WORKSPACE.pages)


WORKSPACE = WorkspaceSpec(
    "Explore",
    "Edit data, pick a model, and watch it",
    "Ctrl+1",
    _build,
    {
        "curves": Tab("Curves", "Loss and scores over the run."),
        "why": Tab("Why", "The prediction at the probe, worked through."),
        "weights": Tab("Weights", "W and b to edit, with their loss and gradient."),
        "surface": Tab("Loss surface", "The loss over the two weights, with each solver's path."),
        "lambda": Tab("Lambda", "Training and validation accuracy against lambda."),
        "features": Tab(
            "Features", "Choose what the model sees, so that a line can part the classes."
        ),
    },
)
