"""Setting up one descent and running it. Linear models, AdaBoost and the network share this."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Protocol, cast

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import FIRST_SLICE_SECONDS, SLICE_SECONDS, Task
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.features.terms import chosen_in
from lcgui.core.learning import convergence
from lcgui.core.learning.checks import require_two_classes
from lcgui.core.learning.convergence import Ending
from lcgui.core.learning.descent.checkpoints import Checkpoints
from lcgui.core.learning.descent.objective import CompiledObjective
from lcgui.core.learning.descent.objective import Objective as AnyObjective
from lcgui.core.learning.descent.step_size import Curvature, Schedule
from lcgui.core.learning.descent.stepping import Iterations, SolverContext, Stepper
from lcgui.core.learning.fitted import Cutoff, Model
from lcgui.core.learning.registry import learner
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import AUTO, solver
from lcgui.core.learning.weighting import loss_weights
from lcgui.core.linear.curvature import measure_curvature
from lcgui.core.linear.losses import Loss
from lcgui.core.linear.model import LinearModel, class_numbers, shifted
from lcgui.core.linear.objective import MOST_BLOCKS, LinearObjective
from lcgui.core.linear.prepared import PreparedTerms, Tiles, lay_out, prepare

_CHUNK_VALUES = 1 << 20
_TRIAL_ITERATIONS = 100
_RANDOM_SPREAD = 6.0
"""How far the scores spread at a random start. With less, descent is over too soon to watch."""


class Parameterization(Protocol):
    """How the points of a descent map to models. A `Setup` is that of a linear model."""

    @property
    def training(self) -> AnyObjective: ...

    def objective(
        self, targets: np.ndarray, classes: int, weights: np.ndarray | None, tiles: Tiles
    ) -> AnyObjective: ...

    def first_point(self) -> np.ndarray: ...

    def model(self, point: np.ndarray, classes: np.ndarray) -> Model: ...

    def shifted(self, points: np.ndarray, cutoff: Cutoff) -> np.ndarray:
        """Shift the points' biases, so that the highest score decides as the cutoff does."""

    def largest_gradient(self, objective: AnyObjective, point: np.ndarray) -> float:
        """Return the largest entry of the gradient, independent of the features' units."""


@dataclass(frozen=True, eq=False)
class Setup:
    """A problem made ready for a solver, with every automatic choice made."""

    problem: Problem
    settings: Settings
    loss: Loss
    prepared: PreparedTerms
    schedule: Schedule | None
    """The step sizes, or None for a solver that finds its own."""
    weights: np.ndarray | None
    """The weights of the training samples in the loss."""

    @property
    def tiles(self) -> Tiles:
        """The training rows, in the coordinates that a point has weights for."""
        return self.prepared.train

    @property
    def model_passes(self) -> int:
        """The cost of making a model from a point, in iterations."""
        return 0

    def validation_tiles(self) -> Task[Tiles]:
        prepared, X, rows = self.prepared, self.problem.data.X, self.problem.validation
        if prepared.validation is None:
            dtype = prepared.train.array.dtype.type
            prepared.validation = yield from lay_out(X, rows, prepared.preprocessor, dtype)
        return prepared.validation

    @property
    def rescaled(self) -> bool:
        """Whether the solver works on standardised terms although the settings do not ask for it.

        The penalty is then rescaled to make up for it.
        """
        return self.schedule is None and not self.settings.standardize

    def objective(
        self,
        targets: np.ndarray,
        classes: int,
        weights: np.ndarray | None,
        tiles: Tiles | None = None,
    ) -> LinearObjective:
        """Make an objective over the training rows, or over other `tiles`."""
        lam: float | np.ndarray = self.settings.lam
        l1 = self.settings.penalty == "l1"
        if self.rescaled:
            scale = self.prepared.preprocessor.scale
            with np.errstate(over="ignore"):
                lam = np.minimum(lam / scale / (1 if l1 else scale), 1e300)
        return LinearObjective(tiles or self.tiles, self.loss, classes, targets, weights, lam, l1)

    @cached_property
    def training(self) -> LinearObjective:
        """The objective of the problem as it is given."""
        problem = self.problem
        return self.objective(self.targets(problem.train), len(problem.classes), self.weights)

    def targets(self, rows: np.ndarray) -> np.ndarray:
        return class_numbers(self.problem.classes, self.problem.data.codes[rows])

    def table(self, point: np.ndarray) -> np.ndarray:
        """Reshape a point or a gradient to (rows, terms + 1): the weights, and then the bias."""
        return point.reshape(-1, self.tiles.terms + 1)

    def model(self, point: np.ndarray, classes: np.ndarray) -> LinearModel:
        preprocessor, table = self.prepared.preprocessor, self.table(point)
        model = LinearModel(
            table[:, :-1].copy(), table[:, -1].copy(), preprocessor, classes, self.loss
        )
        if self.rescaled:
            return LinearModel(model.coef, model.intercept, self._unscaled, classes, self.loss)
        return model

    @cached_property
    def _unscaled(self) -> Preprocessor:
        """The preprocessor without standardising. It is large, so a run's models share it."""
        return self.prepared.preprocessor.unscaled()

    def first_point(self) -> np.ndarray:
        """Return the starting point: the problem's weights if they fit, or as `init` says."""
        preprocessor = self.prepared.preprocessor
        classes, start = self.problem.classes, self.problem.start
        zeros = np.zeros((self.loss.rows(len(classes)), preprocessor.terms))
        model = LinearModel(zeros, zeros[:, 0], preprocessor, classes, self.loss)
        if start is not None and len(classes) == 2:
            start = _in_rows(start[0], len(zeros)), _in_rows(start[1], len(zeros))
        if start is not None and [np.shape(part) for part in start] == [zeros.shape, (len(zeros),)]:
            model = model.with_input_weights(*start)
        elif self.settings.init == "random":
            return np.column_stack([self._random_weights(*zeros.shape), model.bias]).ravel()
        return np.column_stack([model.weights, model.bias]).ravel()

    def _random_weights(self, rows: int, terms: int) -> np.ndarray:
        """Draw weights whose scores spread alike, whatever the features' number and units.

        The classes' weights sum to zero, since only the penalty would slowly remove their mean.
        """
        weights = np.random.default_rng(self.settings.seed).normal(size=(rows, terms))
        weights -= weights.mean(0) * (rows > 1)
        units = self.prepared.preprocessor.scale / self.prepared.standardizer.scale
        return weights * units * (_RANDOM_SPREAD / np.sqrt((weights**2).sum(1).mean()))

    def shifted(self, points: np.ndarray, cutoff: Cutoff) -> np.ndarray:
        tables = points.reshape(len(points), -1, self.tiles.terms + 1)
        return shifted(tables, self.loss, cutoff).reshape(points.shape)

    def largest_gradient(self, objective: AnyObjective, point: np.ndarray) -> float:
        standardizer, preprocessor = self.prepared.standardizer, self.prepared.preprocessor
        gradient = self.table(objective.gradient(point))
        with np.errstate(all="ignore"):
            gradient[:, :-1] -= gradient[:, -1:] * (standardizer.mean - preprocessor.mean)
            gradient[:, :-1] /= np.hypot(
                standardizer.scale / preprocessor.scale, np.sqrt(self.training.lam)
            )
        return float(abs(gradient).max())


def _in_rows(part: np.ndarray, rows: int) -> np.ndarray:
    """Convert two classes' W or b to so many rows. One row is the second class minus the first."""
    if (len(part), rows) == (1, 2):
        return np.concatenate([np.zeros_like(part), part])
    return np.diff(part, axis=0) if (len(part), rows) == (2, 1) else part


def set_up(
    problem: Problem,
    settings: Settings,
    loss: Loss,
    rows: int = 0,
    unevenness: float = 1,
    adjust_curvature: Callable[[Curvature], Curvature] = lambda curvature: curvature,
) -> Task[Setup]:
    """Prepare a problem for a solver, and make every automatic choice.

    `rows` of W are trained at once, if not all. For `unevenness`, see `measure_curvature`.
    `adjust_curvature` allows for any layers that come after W.
    """
    model, name = learner(settings.model), settings.solver
    if name == AUTO:  # all the samples count, so that every fold has the same solver
        name = model.automatic_solver(settings, problem.data.samples)
    kind, standardize = solver(name), model.standardizes(problem.data, settings)
    settings = replace(settings, solver=name, standardize=standardize)
    _check(problem, settings, loss)
    weights = loss_weights(problem, settings)
    scaled, chosen = standardize or not kind.uses_step_size, chosen_in(settings.terms)
    prepared = yield from prepare(problem, settings.degree, scaled, chosen)
    _check_memory(problem, settings, rows or loss.rows(len(problem.classes)), prepared.train)
    if not kind.uses_step_size:
        schedule = None
    elif settings.step_size is not None:
        schedule = Schedule(settings.step_size)
    else:
        curvature = yield from measure_curvature(
            prepared, weights, settings.balance, loss, unevenness
        )
        schedule = kind.automatic_step(adjust_curvature(curvature), settings)
        if not schedule.shrinks:  # filled in, a shrinking step would repeat as a constant one
            settings = replace(settings, step_size=schedule.first)
    return Setup(problem, settings, loss, prepared, schedule, weights)


def _check(problem: Problem, settings: Settings, loss: Loss) -> None:
    require_two_classes(problem)
    model, kind = learner(settings.model), solver(settings.solver)
    if settings.solver not in model.solvers:
        others = " or ".join(solver(name).title for name in model.solvers)
        raise LcguiError(
            f"The {model.title}'s {loss.name} loss has {'no' if loss.smooth else 'a'} corner, so "
            f"it has no {kind.title}. Use {others}."
        )


def terms_bytes(problem: Problem, tiles: Tiles) -> float:
    """Return the bytes of the training rows' tiles, and of the validation rows' tiles."""
    return tiles.array.nbytes * (1 + len(problem.validation) / tiles.samples)


def _check_memory(problem: Problem, settings: Settings, rows: int, tiles: Tiles) -> None:
    kind = solver(settings.solver)
    each = 8 * kind.weight_copies + MOST_BLOCKS * tiles.array.itemsize
    batch = 8 * rows * min(settings.batch_size, tiles.samples) * kind.stochastic
    need = terms_bytes(problem, tiles) + rows * tiles.terms * each + batch
    remedy = "Use fewer classes or features" + ("." if kind.uses_step_size else ", or BGD.")
    limits.check_memory(
        f"Training {len(problem.classes):,} classes on {tiles.terms:,} terms",
        need,
        "Use a smaller batch." if 2 * batch > need else remedy,
    )


class Descent:
    """One descent, and the losses along it."""

    def __init__(
        self,
        setup: Setup,
        objective: AnyObjective,
        point: np.ndarray,
        mapping: Parameterization | None = None,
    ) -> None:
        self.mapping: Parameterization = mapping or setup
        self.setup, self.objective, self.point = setup, objective, point
        self.context = SolverContext(objective, setup.settings, setup.schedule)
        self._losses = np.empty(setup.settings.iterations + 1)
        self.recorded = 0
        self.at_minimum = self.diverged = False

    @property
    def losses(self) -> np.ndarray:
        return self._losses[: self.recorded]

    @property
    def ended(self) -> bool:
        return self.at_minimum or self.diverged or self.recorded == len(self._losses)

    @property
    def likely_iterations(self) -> float:
        """How many iterations it will take in all. Only L-BFGS stops before the last."""
        most = self.setup.settings.iterations
        if self.setup.schedule is not None:
            return most
        tolerance = cast(CompiledObjective, self.objective).tolerance
        return min(convergence.likely_end(self.losses, tolerance), most)

    def chunks(
        self, counting: bool = False, checkpoints: Checkpoints | None = None
    ) -> Iterator[Iterations]:
        """Run the descent, and yield its iterations one slice of time at once.

        `point` is kept up to date. Iterations after a divergence are left out.
        """
        kind = solver(self.setup.settings.solver)
        stepper = kind.start(self.context, self.point, 0, counting)
        seconds_each, spent = 1e-10 * self.objective.cost * (5 if kind.stochastic else 1), 0.0
        most = max(_CHUNK_VALUES // self.objective.size, 1)
        while not self.ended:
            seconds, count = SLICE_SECONDS, min(len(self._losses) - self.recorded, most)
            if counting:  # the curves are live: measure the pace, and then let the slices grow
                seconds = min(max(FIRST_SLICE_SECONDS - spent, spent / 2), seconds)
                count = count if spent else min(count, _TRIAL_ITERATIONS)
            began = perf_counter()
            chunk = stepper.advance(max(min(int(seconds / seconds_each), count), 1))
            took = max(perf_counter() - began, 1e-6)
            seconds_each, spent = took / max(len(chunk.losses), 1), spent + took
            chunk = self._record(chunk, stepper, checkpoints)
            if len(chunk.losses):
                yield chunk
        if not self.recorded:
            raise LcguiError("The loss overflows at the starting weights. Reset them.")

    def _record(
        self, chunk: Iterations, stepper: Stepper, checkpoints: Checkpoints | None
    ) -> Iterations:
        """Record a chunk's losses and checkpoints. Return its part before any divergence."""
        bad = np.flatnonzero(~np.isfinite(chunk.losses))
        if len(bad):
            self.diverged, chunk = True, chunk.part(0, bad[0])
        count = len(chunk.losses)
        self._losses[self.recorded : self.recorded + count] = chunk.losses
        self.recorded += count
        self.at_minimum = stepper.at_minimum
        if count:
            self.point = chunk.points[-1].copy()
            if checkpoints is not None:
                going = None if self.ended else stepper
                checkpoints.keep(self.recorded - count, chunk.points, going)
        return chunk

    def ending(self, iteration: int | None = None, point: np.ndarray | None = None) -> Ending:
        """Return how the descent ended, or would have at an earlier iteration with that point."""
        settings, schedule = self.setup.settings, self.setup.schedule
        whole = iteration is None or iteration >= self.recorded
        losses = self.losses if iteration is None else self.losses[: iteration + 1]
        if schedule is not None:
            if self.diverged and whole:
                return convergence.diverged(self.recorded, settings, schedule.first)
            if unstable := convergence.instability(losses, settings, schedule.first):
                return unstable
        level = convergence.levelled_off(
            losses, self.setup.loss.smooth, learner(settings.model).convex
        )
        if (self.at_minimum and len(losses) == self.recorded) or (
            level and self._is_flat(self.point if point is None else point)
        ):
            return convergence.converged(losses)
        return convergence.unconverged(losses, settings)

    def _is_flat(self, point: np.ndarray) -> bool:
        """Return whether the gradient is small. A level loss may only mean a tiny step."""
        noisy = solver(self.setup.settings.solver).stochastic or not self.setup.loss.smooth
        return self.mapping.largest_gradient(self.objective, point) < (0.06 if noisy else 0.003)
