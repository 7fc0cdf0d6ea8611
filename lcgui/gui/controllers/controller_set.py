"""One window's state, with its controllers."""

from PySide6.QtCore import QObject

from lcgui.core.project.work import Work
from lcgui.gui.controllers.crop_adding import CropAdding
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.controllers.keeping import Keeping
from lcgui.gui.controllers.lessons import Lessons
from lcgui.gui.controllers.photographs import Photographs
from lcgui.gui.controllers.playback import Playback
from lcgui.gui.controllers.predicting import Predicting
from lcgui.gui.controllers.projects import Projects
from lcgui.gui.controllers.recovery import Recovery
from lcgui.gui.controllers.score_keeping import ScoreKeeping
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.controllers.writes import Writes


class Controllers:
    """The state and the controllers of one window.

    They are made before any view, so that they receive each signal before the views do.
    """

    def __init__(self, parent: QObject) -> None:
        state = self.state = State(Work.new(), parent)
        self.training, self.held_training = Training(state), Training(state, held=True)
        self.playback = Playback(state, self.training)
        self.datasets, self.lessons = Datasets(state), Lessons(state)
        self.writes, self.scoring = Writes(state), Scoring(state)
        self.keeping, self.photographs = Keeping(state, self.training), Photographs(state)
        self.predicting = Predicting(state, self.training, self.scoring, self.writes)
        self.detecting = Detecting(state, self.training, self.photographs, self.writes)
        self.crop_adding = CropAdding(state, self.detecting)
        self.score_keeping = ScoreKeeping(state, self.detecting)
        self.projects, self.recovery = Projects(state, self.writes), Recovery(state)
        for signal in (self.lessons.changed, self.lessons.answered, self.projects.saved):
            signal.connect(self.recovery.schedule_write)
