"""A network's passes against plain NumPy, and its gradient against differences of its loss."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import log_softmax

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.examples import Recipe
from lcgui.core.data.grid import Grid
from lcgui.core.document import Document
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.kernels.linear.updates import UpdateRule
from lcgui.core.kernels.network.passes import DescentSteps
from lcgui.core.learning import registry
from lcgui.core.learning.fitted import Cutoff
from lcgui.core.linear.prepared import lay_out
from lcgui.core.models.network.model import NetworkModel
from lcgui.core.models.network.objective import NetworkObjective
from lcgui.core.models.network.shape import NetworkShape

LAM = 0.01


def plain_scores(shape, point, X):
    for table in shape.tables(point):
        sums = X @ table[:, :-1].T + table[:, -1]
        X = np.tanh(sums) if shape.activation == "tanh" else np.maximum(sums, 0)
    return sums


def plain_loss(shape, point, X, y, shares, sparse):
    weights = np.concatenate([table[:, :-1].ravel() for table in shape.tables(point)])
    losses = -log_softmax(plain_scores(shape, point, X), 1)[np.arange(len(y)), y]
    return losses @ shares + LAM * (abs(weights) if sparse else weights**2 / 2).sum()


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize(
    ("sizes", "samples", "dtype", "sparse"),
    [
        ((2, 1, 2), 5, np.float64, False),
        ((3, 7, 5, 3), 300, np.float64, True),
        ((5, 3, 9, 2, 11), 70, np.float64, False),
        ((131, 6, 3), 101, np.float64, False),
        ((300, 40, 4), 1500, np.float32, False),
    ],
)
def test_loss_counts_and_gradient(sizes, samples, dtype, sparse, activation):
    random, shape = np.random.default_rng(0), NetworkShape(sizes, activation)
    X, y = random.normal(size=(samples, sizes[0])), random.integers(sizes[-1], size=samples)
    shares, point = random.dirichlet(np.ones(samples)), random.normal(size=shape.size) / 3
    tiles = finish(lay_out(X, np.arange(samples), Preprocessor.plain(sizes[0]), dtype))
    padded = tiles.padded(y, np.int32, -1), tiles.padded(shares, np.float64, 0)
    objective = NetworkObjective(shape, tiles, *padded, LAM, sparse)
    close = {"rel": 1e-5, "abs": 1e-7} if dtype is np.float64 else {"rel": 1e-3, "abs": 1e-4}

    (loss,), (counts,) = objective.values(point[None], counting=True)
    predicted = plain_scores(shape, point, X).argmax(1)
    assert loss == pytest.approx(plain_loss(shape, point, X, y, shares, sparse), **close)
    assert counts[0].tolist() == np.bincount(y[predicted == y], minlength=sizes[-1]).tolist()
    assert counts[1].tolist() == np.bincount(predicted, minlength=sizes[-1]).tolist()

    rows = random.permutation(samples)[: samples // 2]
    batch = X[rows], y[rows], shares[rows] * samples / len(rows)
    for gradient, data in (
        (objective.gradient(point), (X, y, shares)),
        (objective.batch_gradient(point, rows), batch),
    ):
        for way in random.normal(size=(4, shape.size)):
            ends = [plain_loss(shape, point + by * way, *data, sparse) for by in (1e-8, -1e-8)]
            assert gradient @ way == pytest.approx(
                (ends[0] - ends[1]) / 2e-8, **close | {"abs": 1e-4}
            )

    moved, moves = (
        point.copy(),
        DescentSteps(UpdateRule(0.0, np.inf), np.empty((0, 0)), np.full(2, 0.1), 0),
    )
    stretch = objective.descend(moved, moves, counting=True)
    assert np.array_equal(stretch.losses, objective.values(stretch.points)[0])
    assert np.array_equal(stretch.counts[0], counts)
    for before, after in pairwise([*stretch.points, moved]):
        np.testing.assert_allclose(after, before - 0.1 * objective.gradient(before), atol=1e-12)


@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize("cutoff", [None, Cutoff(0, 0.3), Cutoff(1, 0.6)])
def test_scores_and_regions(activation, cutoff):
    shape, grid = NetworkShape((2, 9, 5, 2), activation), Grid((-4, 4, 4, -4), (131, 77))
    point, X = np.random.default_rng(3).normal(size=shape.size), grid.points()
    shape.tables(point)[-1][:, -1] -= np.median(plain_scores(shape, point, X), 0)
    model = NetworkModel(shape, point, Preprocessor.plain(2), np.array([1, 4], np.int32), cutoff)
    scores = model.scores(X)
    np.testing.assert_allclose(scores, plain_scores(shape, point, X), atol=1e-12)
    assert np.array_equal(model.scores(X[777:778]), scores[777:778])
    codes = finish(model.regions(grid)).codes.ravel()
    assert np.array_equal(codes, model.predict(X))
    assert set(codes) == {1, 4}


@pytest.mark.parametrize("degree", [1, 2])
def test_regions_on_standardised_terms_equal_predict(degree):
    document = Document.example(Recipe("moons", 60)).tuned(
        model="network", degree=degree, iterations=60
    )
    model = finish(registry.train(document.problem(), document.settings, curves=False)).model
    grid = Grid((-1, 1.3, 1, -0.7), (33, 150))
    codes = finish(model.regions(grid)).codes.ravel()
    assert np.array_equal(codes, model.predict(grid.points()))
    assert set(codes) == {0, 1}
    with pytest.raises(LcguiError, match="too large"):
        finish(model.regions(Grid((0, 1e305, 0, 1), (3, 3))))
