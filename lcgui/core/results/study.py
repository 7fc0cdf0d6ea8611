"""The pedestrian study as a kind of result."""

from dataclasses import dataclass, replace
from typing import Self

from lcgui.core.base.tasks import Task
from lcgui.core.base.words import escape_undecodable
from lcgui.core.comparing.pedestrian_study import experiments
from lcgui.core.comparing.pedestrian_study.study import Study, study
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, arguments
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.results.declaration import Command, Request


@dataclass(frozen=True)
class StudyRequest(Request):
    kind, value_type, scores_test_set, stands_alone = "study", Study, True, True

    settings: Settings
    positive: int | None
    shuffle: bool
    test_name: str = ""
    """The name of the chosen test file, so that choosing another makes another request."""

    @classmethod
    def of(cls, document: Document, settings: Settings, shuffle: bool) -> Self:
        name = escape_undecodable(document.test.name) if document.test else ""
        return cls(settings, document.positive_class, shuffle, name)

    def run(self, document: Document, test: Dataset | None) -> Task[Study]:
        return study(document.data, test, self.settings, self.positive, self.shuffle)

    def title(self, value: Study, data_name: str) -> str:
        return f"study at step size {value.settings.step_size:g} on {data_name}"

    def command(self, document: Document, value: Study) -> Command:
        words = [*arguments.test_set(document), "--shuffle" if self.shuffle else "--no-shuffle"]
        document = replace(document, positive=self.positive)
        fixed = PARAMS.keys() - experiments.ADJUSTABLE
        return Command(
            "report", document, self.settings, words, uses_test_set=True, without=fixed,
            shuffle=self.shuffle, defaults=experiments.DEFAULTS,
        )  # fmt: skip
