"""The one thing that most needs saying about a finished run and its data."""

from lcgui.core.base.tasks import Task
from lcgui.core.explaining import leaks
from lcgui.core.models.diagnosis import Diagnosis, diagnose
from lcgui.core.models.evaluation import evaluate
from lcgui.core.models.run import Run

_MOST_ROWS = 2000


def advise(run: Run) -> Task[Diagnosis | None]:
    """A column that gives the label away makes every other remark idle."""
    problem = run.problem
    if (column := (yield from leaks.giveaway(problem.data))) is not None:
        return Diagnosis("leak", leaks.sentence(column), "Leave it out", drop=column)
    found = diagnose(run)
    if found or len(problem.classes) < 2:
        return found
    rows = problem.validation if len(problem.validation) else problem.train
    scored = yield from evaluate(run.model, problem.data, rows[:: len(rows) // _MOST_ROWS + 1])
    return Diagnosis("neglect", scored.neglected) if scored.neglected else None
