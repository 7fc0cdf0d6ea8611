import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs, make_moons
from sklearn.linear_model import LogisticRegression

from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.convergence import ending_at
from lcgui.core.learning.run import TRAIN
from lcgui.core.learning.settings import Settings
from lcgui.core.models.boosted import training
from lcgui.core.models.boosted.model import best_threshold

MOONS = make_moons(400, noise=0.15, random_state=0)


def boost(X, y, **settings):
    data = Dataset(np.array(X, float), np.array(y, np.int32), list(range(max(y) + 1)))
    return finish(registry.train(Problem.whole(data), Settings(model="boosted", **settings)))


@given(st.lists(st.tuples(st.integers(-5, 5), st.booleans(), st.integers(1, 9)), min_size=1))
def test_the_threshold_is_in_the_middle_of_the_best_gap(samples):
    scores, own, weights = map(np.array, zip(*samples, strict=True))
    values = np.unique(scores)
    middles = (values[1:] + values[:-1]) / 2 if len(values) > 1 else [-99, 99]
    found = best_threshold(scores.astype(float), own, weights / weights.sum())
    errors = [weights[(scores > threshold) != own].sum() for threshold in (found, *middles)]
    assert errors[0] == min(errors)
    assert len(values) == 1 or found in middles


def test_each_round_follows_the_definition():
    X, y = MOONS
    run, weights = boost(X, y, rounds=5, standardize=False), np.full(len(y), 1 / len(y))
    model, yes = run.model, 0
    for done, member in enumerate(model.members[0]):
        peer = LogisticRegression(C=1000, tol=1e-10).fit(X, y, sample_weight=weights)
        np.testing.assert_allclose(member.coef, peer.coef_, atol=1e-3)
        wrong = member.predict(X) != y
        error = weights[wrong].sum()
        vote = np.log((1 - error) / error)
        assert (model.errors[0][done], model.votes[0][done]) == pytest.approx((error, vote))
        assert run.curves["error"][done, TRAIN] == pytest.approx(error)
        weights[wrong] *= (1 - error) / error
        weights /= weights.sum()
        np.testing.assert_allclose(run.model_at(done + 1).sample_weights(X, y), weights)
        yes += vote * member.predict(X)
    np.testing.assert_allclose(
        model.predict_with_support(X)[1][:, 1], yes / model.votes[0].sum(), atol=1e-8
    )


@pytest.mark.parametrize(("solver", "least"), [("bgd", 0.98), ("sgd", 0.92), ("lbfgs", 0.98)])
def test_two_moons_bend_the_boundary(solver, least):
    run = boost(*MOONS, rounds=60, solver=solver)
    assert run.curves["accuracy"][0, TRAIN] < 0.9
    assert run.curves["accuracy"][-1, TRAIN] >= least
    assert run.status in ("converged", "unconverged")


def test_a_perfect_first_round():
    run = boost([[0], [1], [5], [6]], [0, 0, 1, 1])
    assert (run.steps.tolist(), run.message) == ([1], "Stopped early: round 1 was perfect.")
    assert run.model.predict(np.array([[2.9], [3.1]])).tolist() == [0, 1]
    assert np.isfinite(run.model.votes[0]).all()


def test_no_better_than_chance():
    run = boost([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])
    assert "round 1 was no better than chance" in run.message
    assert np.isfinite(run.model.predict_with_support(np.eye(2))[1]).all()


def test_500_rounds():
    X, y = make_moons(100, noise=0.1, random_state=1)
    run = boost(X, y, rounds=500)
    assert len(run.steps) == 500
    assert (run.model.predict(X) == y).all()
    assert run.model.sample_weights(X, y).sum() == pytest.approx(1)


def test_unclaimed_places_go_to_the_nearest_class_whatever_its_name():
    centres = np.array([[0, 10], [-9, -5], [9, -5]])
    X, y = make_blobs(90, centers=centres, cluster_std=0.5, random_state=0)
    for names in ([0, 1, 2], [2, 0, 1]):
        run = boost(X, np.array(names)[y])
        assert run.model.predict(centres / 10).tolist() == names
        assert run.message.count("round 1 was perfect") == 3


def test_divergence_and_the_endings_of_shorter_runs():
    assert boost(*MOONS, step_size=100, lam=10).status == "diverged"
    run, short = boost(*MOONS, rounds=9), boost(*MOONS, rounds=4)
    assert ending_at(run, 4) == (short.status, short.message)


@pytest.mark.parametrize("solver", ["bgd", "sgd", "lbfgs"])
def test_classes_are_boosted_alike_in_turn_on_threads_and_in_little_memory(solver, monkeypatch):
    (X, y), runs = make_blobs(280, centers=7, cluster_std=4, random_state=0), []
    for cost, memory in ((np.inf, 1e9), (0, 1e9), (0, 15_000)):
        monkeypatch.setattr(training, "_THREAD_COST", cost)
        monkeypatch.setattr(training, "COUNTS_BYTES", memory)
        runs.append(boost(X, y, solver=solver, rounds=3, iterations=12))
    for run in runs[1:]:
        np.testing.assert_equal(run.model.arrays(), runs[0].model.arrays())
        np.testing.assert_equal(run.curves, runs[0].curves)
