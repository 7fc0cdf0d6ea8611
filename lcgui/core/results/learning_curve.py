"""A learning curve as a kind of result. No command repeats it."""

from dataclasses import dataclass, replace

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import folds, single_run
from lcgui.core.comparing.learning_curve import SHARES, LearningCurve, learning_curve
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.learning import settings_text
from lcgui.core.learning.settings import Settings
from lcgui.core.results.declaration import Request


@dataclass(frozen=True)
class LearningCurveRequest(Request):
    kind, value_type = "learning_curve", LearningCurve

    settings: Settings
    score: str
    positive: int | None
    folds: int = 5

    def run(self, document: Document, test: Dataset | None) -> Task[LearningCurve]:
        problem = replace(document, positive=self.positive).problem()
        splits = yield from folds.cross_validation(problem, self.folds, seed=self.settings.seed)
        return (yield from learning_curve(splits, self.settings, self.score))

    def is_quick(self, data: Dataset) -> bool:
        return single_run.is_quick(data, self.settings, self.folds * sum(SHARES))

    def title(self, value: LearningCurve, data_name: str) -> str:
        return f"learning curve of {settings_text.title(self.settings)} on {data_name}"
