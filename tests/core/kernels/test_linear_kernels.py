"""Each kernel against NumPy, on sizes that fill no vector or tile.

Kernels are reached through the code that pads their arrays, since that differs with the processor.
"""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lcgui.core.base.tasks import finish
from lcgui.core.data.grid import Grid
from lcgui.core.features import preprocess
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.kernels.linear.gradient_descent import shuffle
from lcgui.core.kernels.linear.objective import gather
from lcgui.core.learning import solvers
from lcgui.core.learning.descent.step_size import Schedule
from lcgui.core.learning.descent.stepping import SolverContext
from lcgui.core.learning.settings import Settings
from lcgui.core.linear.losses import HINGE, LOGISTIC, SOFTMAX
from lcgui.core.linear.model import LinearModel
from lcgui.core.linear.objective import LinearObjective
from lcgui.core.linear.prepared import lay_out
from lcgui.core.models.boosted.model import REST_AND_OWN, BoostedModel

LAM = 0.1
GRID = Grid((-2, 2, -1, 3), (19, 37))
each_loss = pytest.mark.parametrize("loss", [LOGISTIC, SOFTMAX, HINGE], ids=lambda loss: loss.name)
each_size = pytest.mark.parametrize(
    "size", [(1, 1, 2), (37, 3, 2), (259, 17, 7), (41, 129, 4), (333, 131, 11)], ids=str
)
each_type = pytest.mark.parametrize("dtype", [np.float64, np.float32])


class Case:
    """Weighted synthetic samples, their `LinearObjective`, and the same in NumPy."""

    def __init__(self, loss, size, dtype):
        samples, terms, classes = size
        random = np.random.default_rng(0)
        X, weights = random.normal(size=(samples, terms)), random.uniform(0.5, 2, samples)
        self.targets = random.integers(classes, size=samples)
        tiles = finish(lay_out(X, np.arange(samples), Preprocessor.plain(terms), dtype))
        self.objective = LinearObjective(tiles, loss, classes, self.targets, weights, LAM)
        self.points = random.normal(0, 0.1, (7, self.objective.size))
        self.X, self.shares = np.column_stack([X, np.ones(samples)]), weights / weights.sum()
        self.own = np.eye(classes, dtype=bool)[self.targets][:, -loss.rows(classes) :]
        self.loss, self.tolerance = loss, 1e-10 if dtype == np.float64 else 1e-4

    def scores(self, point):
        return self.X @ point.reshape(-1, self.X.shape[1]).T

    def measure(self, point, rows=slice(None)):
        """The objective and its gradient, as a batch of some rows estimates them."""
        scores, own = self.scores(point)[rows], self.own[rows]
        if self.loss is LOGISTIC:
            losses = np.logaddexp(0, np.where(own, -scores, scores)).sum(1)
            slopes = 1 / (1 + np.exp(-scores)) - own
        elif self.loss is SOFTMAX:
            total = np.exp(scores).sum(1)
            losses, slopes = np.log(total) - scores[own], np.exp(scores) / total[:, None] - own
        else:
            excess = np.maximum(scores - scores[own][:, None] + 1, 0) * ~own
            losses, slopes = excess.sum(1), (excess > 0) - own * (excess > 0).sum(1)[:, None]
        shares = self.shares[rows] * len(self.X) / len(scores)
        fined = (point.reshape(own.shape[1], -1) * [*np.ones(self.X.shape[1] - 1), 0]).ravel()
        gradient = ((slopes.T * shares) @ self.X[rows]).ravel() + LAM * fined
        return losses @ shares + LAM / 2 * fined @ fined, gradient

    def check(self, found, expected):
        assert_allclose(found, expected, rtol=self.tolerance, atol=self.tolerance)


@each_loss
@each_size
@each_type
def test_objective_gradient_and_counts(loss, size, dtype):
    case = Case(loss, size, dtype)
    values, counts = case.objective.values(case.points, counting=True)
    case.check(values, [case.measure(point)[0] for point in case.points])
    case.check(case.objective.gradient(case.points[0]), case.measure(case.points[0])[1])
    scores = case.scores(case.points[-1])
    called = scores.argmax(1) if scores.shape[1] > 1 else (scores[:, 0] > 0).astype(int)
    for found, codes in zip(counts[-1], (called[called == case.targets], called), strict=True):
        assert_array_equal(found, np.bincount(codes, minlength=size[2]))


@each_loss
@each_size
@each_type
@pytest.mark.parametrize(("solver", "batch"), [("bgd", 1000), ("sgd", 1), ("sgd", 7)])
def test_gradient_descent(loss, size, dtype, solver, batch):
    case, step = Case(loss, size, dtype), 0.001
    settings = Settings(solver=solver, batch_size=batch, lam=LAM, seed=3)
    point, order = case.points[0], np.zeros(size[0], np.uint32)
    course = SolverContext(case.objective, settings, Schedule(step))
    stretch = solvers.solver(solver).start(course, point, 0, False).advance(3)
    for iteration in range(2):
        shuffle(order, 3, iteration)
        assert sorted(order) == list(range(size[0]))
        for start in range(0, size[0], batch):
            point = point - step * case.measure(point, order[start : start + batch])[1]
    case.check(stretch.points[-1], point)
    case.check(stretch.losses[-1], case.measure(point)[0])


@each_size
@each_type
def test_lbfgs_finds_where_the_gradient_vanishes(size, dtype):
    case = Case(SOFTMAX, size, dtype)
    course = SolverContext(case.objective, Settings(), None)
    stretch = solvers.solver("lbfgs").start(course, case.points[0], 0, True).advance(200)
    value, gradient = case.measure(stretch.points[-1])
    case.check(stretch.losses[-1], value)
    assert abs(gradient).max() < 1e-3


@each_size
@each_type
@pytest.mark.parametrize("width", [3.0, 0.5])
def test_the_rounded_hinge(size, dtype, width):
    case = Case(HINGE, size, dtype)
    point = 5 * case.points[0]

    def excesses(point):
        scores = case.scores(point)
        return np.where(case.own, -width, scores - scores[case.own][:, None] + 1)

    def added(point):
        return (
            case.shares @ (np.maximum(width / 2 - abs(excesses(point)), 0) ** 2).sum(1) / width / 2
        )

    job, gradient = case.objective.job(point[None], False, True), np.empty(len(point))
    job.rounding[0] = width
    case.objective.score(job)
    case.check(gather(job, point, gradient, np.empty((2, 0), np.int64)), case.measure(point)[0])
    excess = excesses(point)
    dual = np.interp(excess, [-width / 2, width / 2], [0, 1]) * excess
    gap = case.shares @ (np.maximum(excess, 0) - dual).sum(1)
    case.check(job.rounding_sums.sum(1), [added(point), gap])
    for move in 1e-6 * case.points[1:]:
        above, below = (case.measure(at)[0] + added(at) for at in (point + move, point - move))
        assert_allclose(1e6 * gradient @ move, 1e6 * (above - below) / 2, atol=1e-5)


@each_size
def test_scores_and_sample_losses(size):
    case = Case(SOFTMAX, size, np.float64)
    table, classes = case.points[0].reshape(size[2], -1), np.arange(size[2], dtype=np.int32)
    weights, bias = table[:, :-1].copy(), table[:, -1].copy()
    model = LinearModel(weights, bias, Preprocessor.plain(size[1]), classes, SOFTMAX)
    X = case.X[:, :-1]
    case.check(model.scores(X), case.scores(case.points[0]))
    case.check(model.objective(X, case.targets, LAM, case.shares), case.measure(case.points[0])[0])


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
@pytest.mark.parametrize(("features", "degree"), [(1, 1), (67, 1), (5, 3)])
def test_terms(dtype, features, degree):
    X = np.random.default_rng(0).integers(256, size=(23, features)).astype(dtype)
    if dtype != np.uint8:
        X[::5, 0] = np.nan
    learnt = finish(preprocess.learn(X, np.arange(23), degree))
    filled = np.where(np.isnan(X), np.nanmean(X.astype(float), 0), X)
    terms = np.column_stack([filled[:, factors].prod(1) for factors in learnt.factors()])
    assert_allclose(learnt.apply(X), (terms - terms.mean(0)) / terms.std(0), atol=1e-10)


def quadratic(loss, classes, seed=0):
    """A model of two features and degree 2, and its (pixels, rows) scores on `GRID`."""
    random, rows = np.random.default_rng(seed), loss.rows(len(classes))
    weights, bias = random.normal(size=(rows, 5)), random.normal(size=rows)
    x, y = GRID.points().T
    scores = np.column_stack([x, y, x * x, x * y, y * y]) @ weights.T + bias
    terms = Preprocessor(np.zeros(2), np.zeros(5), np.ones(5), 2)
    return LinearModel(weights, bias, terms, classes, loss), scores


@each_loss
def test_linear_regions(loss):
    model, scores = quadratic(loss, np.arange(5, dtype=np.int32))
    regions = finish(model.regions(GRID))
    assert_array_equal(regions.codes.ravel(), scores.argmax(1))
    if loss is HINGE:
        certainty = np.diff(np.sort(scores))[:, -1].clip(0, 1)
    else:
        odds = np.exp(scores) if loss is SOFTMAX else 1 / (1 + np.exp(-scores))
        certainty = (5 * odds.max(1) / odds.sum(1) - 1) / 4
    assert_allclose(regions.certainty.ravel(), 255 * certainty, atol=1)


def test_voting_regions():
    members, scores = zip(*(quadratic(LOGISTIC, REST_AND_OWN, i) for i in range(3)), strict=True)
    votes = np.array([0.4, 0.35, 0.25])
    model = BoostedModel((members,), (votes,), (votes / 2,), REST_AND_OWN)
    regions, share = finish(model.regions(GRID)), (np.hstack(scores) > 0) @ votes
    assert_array_equal(regions.codes.ravel(), share > 0.5)
    assert_allclose(regions.certainty.ravel(), 255 * abs(2 * share - 1), atol=1)
