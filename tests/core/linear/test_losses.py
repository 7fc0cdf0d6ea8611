import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from lcgui.core.base.tasks import finish
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.linear import prepared
from lcgui.core.linear.losses import HINGE, LOGISTIC, SOFTMAX
from lcgui.core.linear.model import LinearModel
from lcgui.core.linear.objective import LinearObjective

LOSSES = st.sampled_from([LOGISTIC, SOFTMAX, HINGE])


def by_the_book(loss, scores, y):
    own = np.eye(max(scores.shape[1], 2), dtype=bool)[y][:, -scores.shape[1] :]
    if loss is LOGISTIC:
        return np.logaddexp(0, np.where(own, -scores, scores)).sum(1)
    if loss is SOFTMAX:
        return logsumexp(scores, axis=1) - scores[own]
    return np.maximum(0, scores - scores[own][:, None] + 1).sum(1) - 1


def objective_of(X, y, loss, classes, weights=None, lam=0.0, dtype=np.float64):
    preprocessor = Preprocessor.plain(X.shape[1])
    tiles = finish(prepared.lay_out(X, np.arange(len(X)), preprocessor, dtype))
    return LinearObjective(tiles, loss, classes, y, weights, lam)


def test_the_worked_example():
    W = np.array([[0.01, -0.05, 0.1, 0.05], [0.7, 0.2, 0.05, 0.16], [0, -0.45, -0.2, 0.03]])
    b, x, true = np.array([0, 0.2, -0.3]), np.array([[-15, 22, -44, 56]]), np.array([2])
    for loss, expected in ((HINGE, 1.58), (SOFTMAX, 1.040191)):
        model = LinearModel(W, b, Preprocessor.plain(4), np.arange(3), loss)
        assert model.scores(x)[0] == pytest.approx([-2.85, 0.86, 0.28])
        assert model.sample_losses(x, true) == pytest.approx([expected], abs=1e-6)


@pytest.mark.parametrize("loss", [SOFTMAX, LOGISTIC])
@pytest.mark.parametrize("sign", [1, -10])
def test_probabilities_of_huge_scores(loss, sign):
    probabilities = loss.support(sign * np.array([[123.0, 456, 789]]))
    assert probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize("classes", [2, 3, 10, 1000])
def test_losses_at_zero_weights(classes):
    scores, y = np.zeros((1, classes)), np.array([1])
    assert SOFTMAX.of_samples(scores, y) == pytest.approx(np.log(classes), rel=1e-14)
    assert LOGISTIC.of_samples(scores, y) == pytest.approx(classes * np.log(2), rel=1e-14)


@given(LOSSES, st.integers(2, 7), st.sampled_from([0.01, 1, 30, 1000]), st.integers(0, 99))
def test_sample_losses_equal_their_definitions(loss, classes, size, seed):
    random = np.random.default_rng(seed)
    scores = size * random.normal(size=(70, loss.rows(classes)))
    y = random.integers(classes, size=70)
    expected = by_the_book(loss, scores, y)
    np.testing.assert_allclose(loss.of_samples(scores, y), expected, rtol=1e-13, atol=1e-12)


@given(
    LOSSES,
    st.sampled_from([1, 7, 300, 1100]),
    st.sampled_from([1, 2, 5, 128, 129, 700]),
    st.integers(2, 12),
    st.integers(0, 99),
)
def test_gradients_equal_numerical_ones(loss, samples, terms, classes, seed):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(samples, terms)), random.integers(classes, size=samples)
    weights = random.random(samples)
    objective = objective_of(X, y, loss, classes, weights, lam=0.3)
    point, direction = random.normal(size=(2, objective.size)) / np.sqrt(terms)

    def plain(point):
        table = point.reshape(-1, terms + 1)
        losses = by_the_book(loss, X @ table[:, :-1].T + table[:, -1], y)
        return np.average(losses, weights=weights) + 0.15 * (table[:, :-1] ** 2).sum()

    values, counts = objective.values(np.stack([point, direction] * 12), counting=True)
    assert values == pytest.approx([plain(point), plain(direction)] * 12, rel=1e-12)
    assert (counts[:, 1].sum(1) == samples).all()
    numerical = (plain(point + 1e-7 * direction) - plain(point - 1e-7 * direction)) / 2e-7
    assert objective.gradient(point) @ direction == pytest.approx(numerical, rel=1e-4, abs=1e-6)

    single = objective_of(X, y, loss, classes, weights, 0.3, np.float32)
    np.testing.assert_allclose(single.gradient(point), objective.gradient(point), atol=2e-3)


@pytest.mark.parametrize("loss", [LOGISTIC, SOFTMAX, HINGE])
def test_scores_of_a_thousand_in_float32(loss):
    X, y = np.array([[1000.0], [-1000.0]]), np.array([0, 1])
    objective = objective_of(X, y, loss, 2, dtype=np.float32)
    point = np.array([0.0, 0, 1, 0])[-objective.size :]
    assert objective.values(point[None])[0] == pytest.approx(1001 if loss is HINGE else 1000)
    assert objective.gradient(point)[-2] == pytest.approx(1000)
