"""Compare: which model is best?"""

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.workspaces.declaration import Tab, WorkspaceSpec


def _build(controllers: Controllers) -> QWidget:
    from lcgui.gui.workspaces.compare.workspace import CompareWorkspace

    return CompareWorkspace(controllers, WORKSPACE.pages)


WORKSPACE = WorkspaceSpec(
    "Compare",
    "The leaderboard, kept runs, sweeps and the pedestrian study",
    "Ctrl+2",
    _build,
    {
        "leaderboard": Tab("Leaderboard", "Which model is best? Tune and rank them all."),
        "runs": Tab("Kept runs", "The runs that you kept, side by side."),
        "sweep": Tab("Sweep", "Try many values of one or two parameters."),
        "four_ways": Tab(
            "Four ways", "Four ways to choose a hyperparameter, and what each is worth."
        ),
        "study": Tab(
            "Study", "The pedestrian study's six experiments, on any data with two classes."
        ),
        "test": Tab(
            "Final test", "The final tests of this project. Seeing one again is not another look."
        ),
    },
)
