"""Detect: where is it in this photograph?"""

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.workspaces.declaration import Tab, WorkspaceSpec


def _build(controllers: Controllers) -> QWidget:
    from lcgui.gui.workspaces.detect.workspace import DetectWorkspace

    return DetectWorkspace(controllers, WORKSPACE.pages)


WORKSPACE = WorkspaceSpec(
    "Detect",
    "Where is it? Find objects in photographs",
    "Ctrl+4",
    _build,
    {
        "boxes": Tab("Boxes", "What the model finds. If you correct a mistake, it trains again."),
        "sliding": Tab("Sliding window", "See the score of the window at every place."),
        "pyramid": Tab("Pyramid", "The photograph at every size that is searched."),
        "suppression": Tab("Suppression", "See the boxes before and after suppression."),
        "score": Tab("Score", "Compare the boxes that were found with the true boxes."),
    },
)
