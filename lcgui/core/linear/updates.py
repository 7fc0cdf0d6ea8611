"""One update of a linear model's descent, and the models within a pass of SGD.

A position in a run is an `iteration` and, for SGD, the number of further batches that are `done`.
"""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.problem import Problem
from lcgui.core.learning.descent.stepping import SolverContext
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import AUTO, solver
from lcgui.core.linear.fitting import Setup, set_up
from lcgui.core.linear.model import LinearModel


@dataclass(frozen=True)
class Batch:
    """The batch that comes after `done` others, in the pass that follows an iteration."""

    problem: Problem
    settings: Settings
    iteration: int
    done: int

    def places(self) -> np.ndarray:
        """Return the indices of its samples in `problem.train`."""
        from lcgui.core.kernels.linear.gradient_descent import shuffle

        order, size = np.zeros(len(self.problem.train), np.uint32), self.settings.batch_size
        shuffle(order, self.settings.seed, self.iteration)
        return order[self.done * size :][:size]

    def rows(self) -> np.ndarray:
        return self.problem.train[self.places()]


@dataclass(frozen=True, eq=False)
class Update:
    """One update of the weights.

    Each array is (rows, terms + 1): the weights as they are trained, then the bias.
    """

    model: LinearModel
    before: np.ndarray
    gradient: np.ndarray
    """The gradient of the whole loss, or over `samples` if there is a batch."""
    samples: int | None = None
    after: np.ndarray | None = None
    """The next weights. None at the end of the run, and for a whole pass of many batches."""
    step: float | None = None
    """The step size. None if there are no next weights, or if the solver finds its own steps."""
    direction: np.ndarray | None = None
    """What the step multiplies, unless that is the gradient."""


def batches(problem: Problem, settings: Settings) -> int:
    """Count the batches in a pass. It is 0 unless the solver is stochastic and has no memory."""
    kind = solver(settings.solver)
    if not kind.stochastic or kind.memory(np.zeros(1)):
        return 0
    return -(-len(problem.train) // settings.batch_size)


def batches_of(run: Run | None) -> int:
    linear = run is not None and isinstance(run.model, LinearModel)
    return batches(run.problem, run.settings) if run and linear else 0


def within_pass(setup: Setup, point: np.ndarray, iteration: int, done: int) -> np.ndarray:
    """Return the point after so many batches, from that of an iteration."""
    from lcgui.core.learning.descent.compiled import StochasticStepper

    context = SolverContext(setup.training, setup.settings, setup.schedule)
    end = np.empty((1, point.size))
    samples = min(done * setup.settings.batch_size, len(setup.problem.train))
    StochasticStepper(context, point.ravel(), iteration, False).move(end, samples)
    return end[0]


def model_at(run: Run, iteration: int, done: int | None = None) -> Task[LinearModel]:
    model = run.model_at(iteration)
    assert isinstance(model, LinearModel)
    if not done:
        return model
    setup = yield from set_up(run.problem, run.settings, model.loss)
    point = within_pass(setup, _table(model), iteration, done)
    if not np.isfinite(point).all():
        raise LcguiError(
            "The weights become too large during this iteration. Use a smaller step size."
        )
    return setup.model(point, model.classes).with_cutoff(model.cutoff)


def update_at(run: Run, iteration: int, done: int | None = None) -> Task[Update]:
    """Return the update at a position in a run. Its result is the run's own next model."""
    model = yield from model_at(run, iteration, done)
    problem, settings, kind = run.problem, run.settings, solver(run.settings.solver)
    if not kind.uses_step_size:  # it trains on other terms than its model has
        settings = replace(settings, solver=AUTO, step_size=1.0)
    setup = yield from set_up(problem, settings, model.loss)
    objective, before, samples = setup.training, _table(model), None
    ended, count = iteration >= run.steps[-1], batches_of(run)
    if done is not None and not ended:
        places = Batch(problem, settings, iteration, done).places()
        objective, samples = copy(objective), len(places)
        counted = np.bincount(places, minlength=len(problem.train)) * len(problem.train) / samples
        objective.shares = objective.tiles.padded(counted, np.float64, 0)
        objective.shares *= setup.training.shares
    gradient = objective.gradient(before.ravel()).reshape(before.shape)
    update = Update(model, before, gradient, samples)
    if ended or (done is None and kind.stochastic and count != 1):
        return update
    within = done is not None and done + 1 < count
    moment = (iteration, (done or 0) + 1) if within else (iteration + 1, 0)
    after = _table((yield from model_at(run, *moment)))
    if not kind.uses_step_size or setup.schedule is None:
        return replace(update, after=after)
    step, length = float(setup.schedule.steps(iteration, 1)[0]), float(np.linalg.norm(gradient))
    has_memory = bool(kind.memory(before.ravel()))
    if not has_memory and length > setup.schedule.max_gradient_norm:
        step *= setup.schedule.max_gradient_norm / length
    slack = 10 * objective.tolerance
    least = slack * max(abs(after[:, :-1]).max(), 1e-3)  # in the span, all weights round together
    plain = not has_memory and np.allclose(before - step * gradient, after, slack, least)
    direction = None if plain else (before - after) / step
    return replace(update, after=after, step=step, direction=direction)


def _table(model: LinearModel) -> np.ndarray:
    return np.column_stack([model.weights, model.bias])
