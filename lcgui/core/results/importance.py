"""Permutation importance as a kind of result."""

from dataclasses import dataclass, replace
from typing import Self

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import importance, single_run
from lcgui.core.comparing.importance import Importance
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, arguments
from lcgui.core.learning import registry, settings_text
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.results.declaration import Command, Request, Result


@dataclass(frozen=True)
class ImportanceRequest(Request):
    kind, value_type = "importance", Importance

    settings: Settings
    positive: int | None
    share: float
    validation_rows: str
    """The document's `validation_hash`."""

    @classmethod
    def of(cls, document: Document) -> Self:
        """Ask for the importance of the document's own model, on its validation rows."""
        positive = document.positive_class
        return cls(document.settings, positive, document.share, document.validation_hash)

    def run(
        self, document: Document, test: Dataset | None, trained: Run | None = None
    ) -> Task[Importance]:
        """Compute it. Give `trained` if the document's model has been trained already."""
        problem = replace(document, positive=self.positive, share=self.share, start=None).problem()
        importance.check(problem)
        if trained is None or trained.problem.start is not None:
            trained = yield from registry.train_to_end(problem, self.settings)
        return (yield from importance.importance(trained.model, problem, self.settings.seed))

    def is_quick(self, data: Dataset) -> bool:
        return single_run.is_quick(data, self.settings, importance.cost_in_runs(data))

    def title(self, value: Importance, data_name: str) -> str:
        return f"importance of the columns of {data_name} for {settings_text.title(self.settings)}"

    def command(self, document: Document, value: Importance) -> Command | None:
        document = replace(document, positive=self.positive, share=self.share)
        if document.validation_hash != self.validation_rows:
            return None
        words = ["--importance", *arguments.option("validation", self.share)]
        return Command("train", document, self.settings, words, uses_split=True)


def of_run(run: Run, document: Document) -> Task[Result]:
    """Compute the result for the document's own run, without training it again."""
    request, data = ImportanceRequest.of(document), document.data
    return Result(request, (yield from request.run(document, None, run)), data.identity, data.name)
