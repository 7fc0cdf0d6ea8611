"""Deciding whether the run on screen is too large to keep while the next one trains."""

from lcgui.core.data.problem import Problem
from lcgui.core.learning.registry import learner
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings

LARGE_VALUES = 100_000_000


def is_too_large_to_keep(run: Run, problem: Problem, settings: Settings) -> bool:
    return learner(run.settings.model).unshared_values(run, problem, settings) > LARGE_VALUES
