"""A run of a network: the linear models' descent, over points that stand for layers."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.tasks import Task
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.curves import timed
from lcgui.core.learning.descent.objective import Objective
from lcgui.core.learning.descent.step_size import Curvature
from lcgui.core.learning.fitted import Cutoff
from lcgui.core.learning.run import Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import solver
from lcgui.core.learning.thresholds import cutoff_for
from lcgui.core.linear.fitting import Setup, set_up, terms_bytes
from lcgui.core.linear.losses import SOFTMAX
from lcgui.core.linear.prepared import Tiles
from lcgui.core.linear.training import descend
from lcgui.core.models.network.model import NetworkModel
from lcgui.core.models.network.objective import NetworkObjective
from lcgui.core.models.network.shape import NetworkShape


@dataclass(frozen=True, eq=False)
class NetworkParameterization:
    """Maps the points of a descent to networks. It is a `fitting.Parameterization`."""

    setup: Setup

    @cached_property
    def shape(self) -> NetworkShape:
        setup, settings = self.setup, self.setup.settings
        sizes = (setup.prepared.preprocessor.terms, *settings.hidden, len(setup.problem.classes))
        return NetworkShape(sizes, settings.activation)

    @cached_property
    def training(self) -> NetworkObjective:
        setup, problem = self.setup, self.setup.problem
        targets = setup.targets(problem.train)
        return self.objective(targets, len(problem.classes), setup.weights, setup.prepared.train)

    def objective(
        self, targets: np.ndarray, classes: int, weights: np.ndarray | None, tiles: Tiles
    ) -> NetworkObjective:
        linear = self.setup.objective(targets, classes, weights, tiles)
        lam = self.setup.settings.lam
        return NetworkObjective(self.shape, tiles, linear.targets, linear.shares, lam, linear.l1)

    def first_point(self) -> np.ndarray:
        """Draw the first weights.

        Each sum starts at about the size of its inputs, and the scores near zero. The first layer's
        biases scatter its lines over the data, rather than through its middle.
        """
        random, point = np.random.default_rng(self.setup.settings.seed), np.zeros(self.shape.size)
        tables = self.shape.tables(point)
        for table in tables:
            weights = table[:, :-1]
            weights[:] = random.normal(size=weights.shape) / np.sqrt(weights.shape[1])
        tables[0][:, -1] = random.uniform(-1, 1, len(tables[0])) * np.linalg.norm(
            tables[0][:, :-1], axis=1
        )
        tables[-1][:] *= 0.3
        return point

    def model(self, point: np.ndarray, classes: np.ndarray) -> NetworkModel:
        return NetworkModel(self.shape, point.copy(), self.setup.prepared.preprocessor, classes)

    def shifted(self, points: np.ndarray, cutoff: Cutoff) -> np.ndarray:
        return self.shape.shifted(points, cutoff)

    def largest_gradient(self, objective: Objective, point: np.ndarray) -> float:
        """Return a tenth of the gradient's largest entry. With ReLU the gradient never vanishes."""
        return float(abs(objective.gradient(point)).max()) / 10


def train(problem: Problem, settings: Settings, curves: bool) -> Task[Run]:
    return timed(_train(problem, settings, curves))


def _train(problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    setup = yield from set_up(
        problem, settings, SOFTMAX, 1, adjust_curvature=partial(_with_hidden_layers, settings)
    )
    mapping = NetworkParameterization(setup)
    _check_memory(mapping)
    cutoff = yield from cutoff_for(registry.train, problem, settings, SOFTMAX.measure)
    return (yield from descend(setup, mapping, cutoff, scored))


def _with_hidden_layers(settings: Settings, curvature: Curvature) -> Curvature:
    """Adjust the curvature for the hidden layers, each of which adds to it.

    Hidden units are the terms of the next layer, and are strongly correlated. A first-layer sum is
    not a score, so it may move about three times as far in a step of Adam.
    """
    units, depth = max(settings.hidden), len(settings.hidden)
    return replace(
        curvature,
        second_moment=max(curvature.second_moment, units / 3),
        terms=max(curvature.terms // 10, 4 * max(units, 16) * depth**2),
        of_loss=curvature.of_loss * (1 + depth),
    )


def _check_memory(mapping: NetworkParameterization) -> None:
    setup, size = mapping.setup, mapping.shape.size
    need = terms_bytes(setup.problem, setup.prepared.train) + 2 * mapping.training.pass_bytes
    need += 8 * size * solver(setup.settings.solver).weight_copies
    limits.check_memory(f"A network of {size:,} weights", need, "Use fewer units or features.")
