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
        "curves": Tab("Curves", "How the scores change with k, or during training."),
        "why": Tab("Why", "How the model reaches its prediction at the probe."),
        "trees": Tab("Tree", "See the questions that a tree asks."),
        "weights": Tab("Weights", "See what the model has learnt."),
        "surface": Tab("Loss surface", "See the path that each solver takes to the lowest loss."),
        "lambda": Tab("Lambda", "Plot training and validation accuracy against lambda."),
        "features": Tab(
            "Features", "Give the model new features, such as x², for a curved boundary."
        ),
    },
)
