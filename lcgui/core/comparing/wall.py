"""The wall: every model, trained on the same points, to be drawn side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.comparing.leaderboard.board import Leaderboard
from lcgui.core.comparing.single_run import scores_on
from lcgui.core.data import scores
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.fitted import Model


@dataclass(frozen=True, eq=False)
class WallModel:
    document: Document
    model: Model | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    """Its scores on the validation rows or, if there are none, on the training rows."""
    fault: str = ""
    """A word or two on what went wrong, if anything did."""
    message: str = ""

    def caption(self, score: str) -> str:
        if not self.scores:
            return self.fault
        part = "validation" if self.document.validates.any() else "training"
        name = "AP" if score == "ap" else scores.TITLES[score]
        return f"{part} {name} {scores.shown(self.scores[score])}"


def documents(document: Document, board: Leaderboard | None) -> dict[str, Document]:
    """Return each model's document: with the board's settings, or as choosing the model gives."""
    tuned = {entry.model: entry for entry in (board.entries if board else ()) if entry.settings}
    return {
        name: tuning.with_entry_model(document, tuned[name], document.data)
        if name in tuned
        else document.tuned(model=name)
        for name in registry.learners()
    }


def heading(board: Leaderboard | None) -> str:
    """Say which settings `documents` gives."""
    if board is None or board.best is None:
        return "Each model has the settings that it would start with in Explore."
    if sum(entry.settings is not None for entry in board.entries) < len(registry.learners()):
        return "The models that the leaderboard has tuned have its settings."
    return "Each model has its best settings from the leaderboard."


def trained(document: Document) -> Task[WallModel]:
    """Train and score one model. A failure is part of the answer, so that the others go on."""
    problem = document.problem()
    try:
        run = yield from registry.train(problem, document.settings, curves=False)
        if run.status == "diverged":
            return WallModel(document, fault=run.status, message=run.message)
        rows = problem.validation if len(problem.validation) else problem.train
        fault = run.status if run.status == "unstable" else ""
        return WallModel(document, run.model, (yield from scores_on(run, rows)), fault, run.message)
    except (LcguiError, MemoryError) as error:
        message = str(error) if isinstance(error, LcguiError) else "There is not enough memory."
        return WallModel(document, fault="failed", message=message)
