"""When the run on screen is too large to keep while the next one trains."""

from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import term_count
from lcgui.core.models.run import Run
from lcgui.core.models.settings import Settings

LARGE_VALUES = 100_000_000


def must_let_go(run: Run, problem: Problem, settings: Settings) -> bool:
    """A run holds a copy of its samples. Only linear runs on the same terms share theirs."""
    old, data = run.settings, run.problem.data
    if old.model == "knn":
        return data.X.size > LARGE_VALUES
    standardized = old.standardize and settings.standardize is not False
    shared = standardized and problem is run.problem and old.degree == settings.degree
    return not shared and data.samples * term_count(data.features, old.degree) > LARGE_VALUES
