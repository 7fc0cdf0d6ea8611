"""Detect: where is it in this photograph?"""

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.workspaces.declaration import Tab, WorkspaceSpec


def _build(controllers: Controllers) -> QWidget:
    from lcgui.gui.workspaces.detect.workspace import DetectWorkspace

    return DetectWorkspace(controllers, WORKSPACE.pages)


WORKSPACE = WorkspaceSpec(
    "Detect",
    "Find the positive class in photographs",
    "Ctrl+4",
    _build,
    {
        "boxes": Tab("Boxes", "What the model finds. Correct it, and it retrains."),
        "sliding": Tab("Sliding", "The window, the template over it, and every window's score."),
        "pyramid": Tab("Pyramid", "The photograph at every size that is searched."),
        "suppression": Tab("Suppression", "The boxes before and after overlapping ones go."),
        "score": Tab("Score", "Precision, recall and misses, against true boxes."),
    },
)
