"""What the report says of the open model: its curves, its validation scores, its importance."""

from dataclasses import dataclass, replace

from lcgui.core.base.tasks import Task
from lcgui.core.comparing import worst_mistakes
from lcgui.core.comparing.importance import Importance
from lcgui.core.comparing.kept import RunRecord
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.core.learning import registry
from lcgui.core.learning.evaluation import Evaluation
from lcgui.core.learning.mistakes import find_mistakes
from lcgui.core.learning.run import Run
from lcgui.core.project.contents import Project
from lcgui.core.reports import pages
from lcgui.core.results.importance import ImportanceRequest


@dataclass(frozen=True, eq=False)
class Validated:
    run: Run
    evaluation: Evaluation
    mistakes: list[Mistake]


class CurrentModel:
    """Trains the open model when a section first needs it. It never uses the test set."""

    def __init__(self, project: Project) -> None:
        self._project, self._document = project, project.document
        self._run: Run | None = None

    def trained(self, curves: bool = False) -> Task[Run]:
        if self._run is None or (curves and "accuracy" not in self._run.curves):
            problem, settings = self._document.problem(), self._document.settings
            self._run = yield from registry.train_to_end(problem, settings, curves)
        return self._run

    def curves(self) -> Task[Run | RunRecord]:
        if kept := [run.result for run in self._project.kept if run.is_of(self._document)]:
            return kept[0]
        return (yield from self.trained(curves=True))

    def validated(self) -> Task[Validated]:
        run = yield from self.trained()
        data, problem = self._document.data, run.problem
        rows = problem.validation if len(problem.validation) else problem.train
        found = yield from find_mistakes(run.model, data, rows)
        scored = replace(found.evaluation, positive=problem.positive)
        return Validated(run, scored, worst_mistakes.listed(found, pages.MOST_MISTAKES))

    def importance(self) -> Task[Importance]:
        document, request = self._document, ImportanceRequest.of(self._document)
        if known := [x.value for x in self._project.results if x.answers(request, document.data)]:
            return known[-1]
        return (yield from request.run(document, None, self._run))
