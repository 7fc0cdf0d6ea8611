"""A final test as a kind of result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.comparing import test_sets
from lcgui.core.comparing.kept import KeptRun
from lcgui.core.comparing.test_sets import FinalScore
from lcgui.core.comparing.worst_mistakes import Mistake
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, arguments
from lcgui.core.document.choices import Choices
from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.learning import evaluation, registry, settings_text
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.results.declaration import Command, Request, Result


@dataclass(frozen=True)
class FinalTestRequest(Request):
    kind, value_type, scores_test_set = "test", FinalScore, True

    settings: Settings
    """The settings as the user set them, before automatic choices were filled in."""
    positive: int | None
    rows_seen: bool = False
    """Whether settings had been chosen with the help of the test rows."""

    @classmethod
    def of(cls, document: Document, choices: Choices) -> Self:
        return cls(document.settings, document.positive_class, choices.saw_test_share(document))

    def run(
        self,
        document: Document,
        test: Dataset | None,
        on_fit: Callable[[Run], object] = lambda _: None,
    ) -> Task[FinalScore]:
        """Make the test. `on_fit` is given the refitted run, which the result does not keep."""
        document = replace(document, settings=self.settings, positive=self.positive)
        final = yield from test_sets.final_test(document, test, on_fit)
        return replace(final, seen=self.rows_seen)

    def reuses(self, earlier: Result) -> bool:
        """Reuse an equal test, so that showing it again is not another look at the test set."""
        if not isinstance(request := earlier.request, FinalTestRequest):
            return False
        tested = map(_in_use, (request.settings, earlier.value.settings))
        return request.positive == self.positive and _in_use(self.settings) in tested

    def title(self, value: FinalScore, data_name: str) -> str:
        score = value.evaluation.main_score
        figure = f"{scores.TITLES[score]} {scores.shown(value.evaluation.scores[score])}"
        model = settings_text.value_text("model", value.settings.model)
        details = ", ".join(filter(None, (value.features, figure)))
        return f"final test of {model} ({details}) on {data_name}"

    def command(self, document: Document, value: FinalScore) -> Command:
        document = replace(document, positive=self.positive)
        return Command(
            "train", document, self.settings, arguments.test_set(document), uses_test_set=True
        )


def final_test_of(run: KeptRun, results: Sequence[Result]) -> FinalScore | None:
    """Return the latest final test of a kept run's settings and data, if there is one."""
    document = run.document
    request = FinalTestRequest(document.settings, document.positive_class)
    found = (x for x in reversed(results) if request.reuses(x) and x.is_of(document.data))
    return None if run.outdated else next((result.value for result in found), None)


@dataclass(frozen=True, eq=False)
class TestedModel:
    """A final test's model and test set, which its result does not keep."""

    run: Run
    test: Dataset

    @classmethod
    def of(cls, result: Result, document: Document) -> Task[Self]:
        """Train the model again. Nothing is scored, so the times tested stay as they are."""
        request, data = result.request, document.data
        assert isinstance(request, FinalTestRequest)
        if not result.is_of(data):
            raise LcguiError(f"{result.remark(data)} Go back to that data to see why.")
        test = evaluation.matched((yield from test_sets.load(document)), data)
        if (yield from test_sets.digest(test)) != result.test:
            raise LcguiError("The test set has changed since it was scored.")
        return cls(
            (yield from registry.refit(data, request.settings, request.positive, test)), test
        )

    def sample(self, mistake: Mistake) -> InspectedSample:
        data, test, row = self.run.problem.data, self.test, mistake.row
        if row is None or not 0 <= row < test.samples:
            raise LcguiError("This test was saved without the place of each mistake.")
        code = int(test.codes[row]) if test.codes[row] < len(data.classes) else None
        picture = None if test.images is None else test.images[row]
        return InspectedSample(data, None, picture, mistake.name, (test.X[row, None], code))


def _in_use(settings: Settings) -> dict[str, Any]:
    """Return the settings that have an effect on the model."""
    return {"model": settings.model, "seed": settings.seed, **settings_text.in_use(settings)}
