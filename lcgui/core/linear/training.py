"""A run of descent: its curves, and the model at any iteration."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.convergence import RUNNING, Ending, StoppableRun, diverged
from lcgui.core.learning.curves import Curves, timed
from lcgui.core.learning.descent.checkpoints import Checkpoints
from lcgui.core.learning.descent.objective import Objective
from lcgui.core.learning.descent.stepping import Iterations, SolverContext
from lcgui.core.learning.fitted import Cutoff, Model
from lcgui.core.learning.run import TRAIN, VALIDATION, Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import solver
from lcgui.core.learning.thresholds import cutoff_for
from lcgui.core.learning.weighting import class_weights
from lcgui.core.linear.fitting import Descent, Parameterization, Setup, set_up
from lcgui.core.linear.losses import Loss
from lcgui.core.linear.model import LinearModel
from lcgui.core.linear.wide import move_to_span

_PASSES_A_MODEL = 10
"""Training takes at least so many times as long as making the models of its progress reports."""


def train(problem: Problem, settings: Settings, loss: Loss, curves: bool) -> Task[Run]:
    return timed(_train(problem, settings, loss, curves))


def _train(problem: Problem, settings: Settings, loss: Loss, scored: bool) -> Task[Run]:
    setup = yield from set_up(problem, settings, loss)
    start = setup.table(setup.first_point())
    if not start[:, :-1].any():
        setup = yield from move_to_span(setup, len(start))
    cutoff = yield from cutoff_for(registry.train, problem, settings, loss.measure)
    return (yield from descend(setup, setup, cutoff, scored))


def descend(
    setup: Setup, mapping: Parameterization, cutoff: Cutoff | None, scored: bool
) -> Task[Run]:
    problem, settings = setup.problem, setup.settings
    descent = Descent(setup, mapping.training, mapping.first_point(), mapping)
    checkpoints = Checkpoints(solver(settings.solver), descent.context)
    curves = Curves(problem, settings.iterations + 1, ["loss"], scored)
    held_out = (yield from _held_out(setup, mapping)) if VALIDATION in curves.rows else None

    def counted(objective: Objective, points: np.ndarray, usual: np.ndarray) -> np.ndarray:
        if cutoff is None:
            return usual
        return objective.values(mapping.shifted(points, cutoff), counting=True)[1]

    def record(chunk: Iterations) -> None:
        start = descent.recorded - len(chunk.losses)
        lines = curves.lines["loss"][start : descent.recorded]
        lines[:, TRAIN] = chunk.losses
        if scored:
            curves.score(TRAIN, start, counted(descent.objective, chunk.points, chunk.counts))
        if held_out is not None:
            losses, counts = held_out.values(chunk.points, counting=True)
            lines[:, VALIDATION] = np.where(np.isfinite(losses), losses, np.nan)
            curves.score(VALIDATION, start, counted(held_out, chunk.points, counts))

    so_far, due = None, 0
    for chunk in descent.chunks(scored, checkpoints):
        record(chunk)
        if not descent.ended:
            if descent.recorded >= due:
                so_far = _run(descent, checkpoints, curves, RUNNING, cutoff)
                due = descent.recorded + _PASSES_A_MODEL * setup.model_passes
            yield Progress(descent.recorded - 1, descent.likely_iterations, "Training", so_far)
    return _run(descent, checkpoints, curves, descent.ending(), cutoff)


def _held_out(setup: Setup, mapping: Parameterization) -> Task[Objective]:
    """Make the same objective over the validation rows."""
    tiles, rows = (yield from setup.validation_tiles()), setup.problem.validation
    targets, by_class = setup.targets(rows), class_weights(setup.problem, setup.settings)
    weights = None if by_class is None else by_class[setup.problem.data.codes[rows]]
    return mapping.objective(targets, len(setup.problem.classes), weights, tiles)


def _run(
    descent: Descent,
    checkpoints: Checkpoints,
    curves: Curves,
    ending: Ending,
    cutoff: Cutoff | None,
) -> Run:
    setup, count, last_point = descent.setup, descent.recorded, descent.point

    def point_at(step: int) -> np.ndarray:
        return last_point if step >= count - 1 else checkpoints.at(max(int(step), 0))

    def model_at(step: int) -> Model:
        return descent.mapping.model(point_at(step), setup.problem.classes).with_cutoff(cutoff)

    return StoppableRun(
        setup.problem,
        setup.settings,
        model_at(count),
        model_at,
        np.arange(count),
        curves.first(count),
        *ending,
        seconds=0.0,
        shrinking_step=setup.schedule.first if setup.schedule and setup.schedule.shrinks else None,
        ending_at=lambda step: descent.ending(step, point_at(step)),
    )


def after_updates(
    loss: Loss, problem: Problem, settings: Settings, counts: Sequence[int]
) -> Task[list[LinearModel]]:
    """Return SGD's model after each number of single-sample updates."""
    from lcgui.core.learning.descent.compiled import StochasticStepper

    setup = yield from set_up(problem, replace(settings, solver="sgd", batch_size=1), loss)
    objective, samples = setup.training, len(problem.train)
    point, done, found = setup.first_point(), 0, {}

    def moved(updates: int) -> np.ndarray:
        assert setup.schedule is not None
        end = np.empty((1, objective.size))
        context = SolverContext(objective, setup.settings, setup.schedule)
        StochasticStepper(context, point, done, False).move(end, updates)
        if not np.isfinite(objective.values(end)[0][0]):
            raise LcguiError(diverged(done + 1, setup.settings, setup.schedule.first).message)
        return end[0]

    for count in sorted(counts):
        passes, rest = divmod(count, samples)
        while done < passes:
            point, done = moved(samples), done + 1
            yield Progress(done * samples, max(counts), "Training")
        found[count] = setup.model(moved(rest), problem.classes)
    return [found[count] for count in counts]
