"""Compare: which model is best?"""

from PySide6.QtWidgets import QWidget

from lcgui.gui.controllers.controller_set import Controllers
from lcgui.gui.workspaces.declaration import Tab, WorkspaceSpec


def _build(controllers: Controllers) -> QWidget:
    from lcgui.gui.workspaces.compare.workspace import CompareWorkspace

    return CompareWorkspace(controllers, WORKSPACE.pages)


WORKSPACE = WorkspaceSpec(
    "Compare",
    "Which model is best? Rank the models, and compare their settings",
    "Ctrl+2",
    _build,
    {
        "leaderboard": Tab("Leaderboard", "Find each model's best settings, and rank the models."),
        "runs": Tab("Kept runs", "Compare the runs that you kept in Explore."),
        "sweep": Tab("Sweep", "Try many values of one or two settings."),
        "learning_curve": Tab("Learning curve", "See whether more data would help."),
        "four_ways": Tab("Four ways", "Compare four ways to choose the value of a setting."),
        "study": Tab("Study", "Six experiments from a study of pedestrian pictures."),
        "test": Tab("Final test", "Score the test set, and see the earlier final tests."),
    },
)
