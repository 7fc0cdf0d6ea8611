"""Training on more terms than samples, by descending in the span of the rows.

From zero weights under the L2 penalty, the weights stay in that span, so losses and models are the
same, apart from rounding. Adam and the L1 penalty leave the span.
"""

from dataclasses import dataclass, fields

import numpy as np

from lcgui.core.base.tasks import Task
from lcgui.core.data.problem import Problem
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import solver
from lcgui.core.linear.fitting import Setup
from lcgui.core.linear.objective import LinearObjective, pass_cost
from lcgui.core.linear.prepared import Tiles
from lcgui.core.linear.problem_cache import ProblemCache
from lcgui.core.linear.span import Span, span_of

_MOST_SAMPLES = 6000
"""The most samples in a span. Their products take 290 MB while it is computed."""
_LEAST_SEARCH_LAMBDA = 1e-6
"""The least lambda for L-BFGS in the span. Below it, the jitter could separate equal rows."""
_LEAST_COST = 20_000_000
_cache: ProblemCache[Span] = ProblemCache(256 << 20)


@dataclass(frozen=True, eq=False)
class SpanSetup(Setup):
    """A setup whose points are weights on the span's coordinates. Its models are on the terms."""

    span: Span

    @property
    def tiles(self) -> Tiles:
        return self.span.tiles

    @property
    def model_passes(self) -> int:
        return self.prepared.train.terms // self.tiles.terms + 4

    def validation_tiles(self) -> Task[Tiles]:
        if self.span.validation is None:
            terms = yield from super().validation_tiles()
            self.span.validation = yield from self.span.project(terms, self.prepared.train)
        return self.span.validation

    def objective(
        self,
        targets: np.ndarray,
        classes: int,
        weights: np.ndarray | None,
        tiles: Tiles | None = None,
    ) -> LinearObjective:
        objective = super().objective(targets, classes, weights, tiles)
        objective.model_size = objective.rows * (self.prepared.train.terms + 1)
        return objective

    def first_point(self) -> np.ndarray:
        bias = super().first_point().reshape(-1, self.prepared.train.terms + 1)[:, -1]
        return np.column_stack([np.zeros((len(bias), self.tiles.terms)), bias]).ravel()

    def table(self, point: np.ndarray) -> np.ndarray:
        table = super().table(point)
        weights = self.span.on_terms(table[:, :-1], self.prepared.train)
        return np.column_stack([weights, table[:, -1]])


def move_to_span(setup: Setup, rows: int) -> Task[Setup]:
    """Return the same setup in the span, if that is faster.

    The descent must start from zero weights, and train so many `rows` at once.
    """
    problem, settings, train = setup.problem, setup.settings, setup.prepared.train
    if not in_span(problem, settings, train.terms, rows, setup.loss.smooth):
        return setup
    name = settings.degree, settings.standardize, settings.terms
    if (span := _cache.get(problem, name)) is None:
        size = train.samples**2 * train.array.itemsize
        _cache.evict_for(size)
        if (span := (yield from span_of(train))) is None:
            return setup
        _cache.put(problem, name, span, size)
    return SpanSetup(**{x.name: getattr(setup, x.name) for x in fields(setup)}, span=span)


def in_span(problem: Problem, settings: Settings, terms: int, rows: int, smooth: bool) -> bool:
    """Return whether a descent in the span is exact and faster.

    `settings` have every automatic choice filled in. The answer depends on sizes and never on the
    cache, so that a run always rounds in the same way.
    """
    kind = solver(settings.solver)
    # On features as they are, a solver without steps has a lambda for each term.
    searchable = settings.standardize and settings.lam >= _LEAST_SEARCH_LAMBDA
    if not (kind.isotropic and settings.penalty == "l2" and (kind.uses_step_size or searchable)):
        return False
    if (samples := len(problem.train)) > min(_MOST_SAMPLES, terms * 2 // 3):
        return False
    saved = pass_cost(samples, 4 * (terms - samples), rows)
    finding = _LEAST_COST + samples**2 * (terms + samples) // 12
    # Wide data is separable, and there the hinge takes every iteration that it is given.
    passes = kind.likely_passes(settings) if smooth else settings.iterations
    return problem.runs * passes * saved > finding
