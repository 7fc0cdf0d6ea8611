"""Descents that run side by side each get the numbers that they get alone."""

from dataclasses import replace

import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.comparing import cross_validation, folds
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import checkpoints
from lcgui.core.linear import batched_descent, fitting, objective
from lcgui.core.models.boosted import training as boosting


def clouds(classes, features=3):
    random, y = np.random.default_rng(0), np.arange(300, dtype=np.int32) % classes
    X = random.normal(size=(300, features)) + random.normal(size=(classes, features))[y] / 3
    return Problem(Dataset(X, y, list(range(classes))), np.arange(280), np.arange(280, 300))


@pytest.fixture
def stacks(monkeypatch):
    """How many descents each stack had. Small data is treated as large, in short turns."""
    sizes, stack = [], batched_descent._Stack
    monkeypatch.setattr(
        batched_descent, "_Stack", lambda jobs: sizes.append(len(jobs)) or stack(jobs)
    )
    monkeypatch.setattr(batched_descent, "_LEAST_VALUES", 0)
    monkeypatch.setattr(batched_descent, "_LEAST_SAMPLES", 0)
    monkeypatch.setattr(objective, "_BLOCK_COST", 1)
    monkeypatch.setattr(fitting, "_STRETCH_VALUES", 30)
    return sizes


@pytest.mark.parametrize("features", [3, 130])
@pytest.mark.parametrize("model", ["logistic", "svm"])
def test_runs_abreast_are_the_same_bit_for_bit(model, features, stacks, monkeypatch):
    monkeypatch.setattr(checkpoints, "POINT_BYTES", 100)
    problem, runs, base = clouds(2, features), {}, Settings(model, iterations=20, solver="bgd")
    wanted = [
        base,
        replace(base, solver="adam", balance=True, iterations=30),
        replace(base, solver="sgd"),
        replace(base, step_size=1e40, lam=10),
        replace(base, solver="auto", penalty="l1"),
        replace(base, standardize=False),
        replace(base, model="softmax"),
    ]

    def train(settings):
        runs[settings] = yield from registry.train(problem, settings, False)

    finish(batched_descent.abreast(map(train, wanted)))
    assert max(stacks) >= 3
    for settings in wanted:
        run, alone = runs[settings], finish(registry.train(problem, settings, False))
        assert (run.status, run.message) == (alone.status, alone.message)
        assert np.array_equal(run.curves["loss"], alone.curves["loss"], equal_nan=True)
        for step in (run.steps[-1], run.steps[-1] // 2):
            assert np.array_equal(run.model_at(step).weights, alone.model_at(step).weights)


@pytest.mark.parametrize("solver", ["bgd", "sgd", "lbfgs"])
def test_contests_are_the_same_in_turn_on_threads_and_abreast(solver, stacks, monkeypatch):
    problem, settings = clouds(7), Settings("boosted", solver=solver, rounds=3, iterations=12)
    runs = [finish(registry.train(problem, settings))]
    assert bool(stacks) == (solver != "sgd")
    monkeypatch.setattr(batched_descent, "_LEAST_VALUES", np.inf)
    for cost, room in ((np.inf, 1e9), (0, 1e9), (0, 15_000)):
        monkeypatch.setattr(boosting, "_THREAD_COST", cost)
        monkeypatch.setattr(boosting, "TALLY_BYTES", room)
        runs.append(finish(registry.train(problem, settings)))
    for run in runs[1:]:
        np.testing.assert_equal(run.model.arrays(), runs[0].model.arrays())
        np.testing.assert_equal(run.curves, runs[0].curves)


def test_cells_abreast_equal_cells_alone_and_progress_only_grows(stacks):
    splits, base = finish(folds.cross_validation(clouds(3), 2)), Settings(solver="bgd", rounds=2)
    grid = [
        replace(base, model=model, iterations=count)
        for model in ("boosted", "logistic")
        for count in (5, 15)
    ] + [Settings("svm", solver="lbfgs")]
    seen = []
    together = finish(
        cross_validation.score_cells(splits, grid), lambda now: seen.append(now.fraction)
    )
    assert stacks and seen == sorted(seen) and together[-1].failed
    assert list(together) == [
        finish(cross_validation.score_cells(splits, [each]))[0] for each in grid
    ]


def test_no_run_in_company_starts_where_another_ended(stacks, monkeypatch):
    problem, kind = clouds(2), registry.learner("logistic")
    run = finish(registry.train(problem, Settings(), False))
    assert kind.following(problem, run).start is None
    monkeypatch.undo()
    assert kind.following(problem, run).start is not None


def test_cancelling_closes_every_task(stacks):
    problem, closed = clouds(2), []

    def train(lam):
        try:
            yield from registry.train(problem, Settings(solver="bgd", lam=lam), False)
        finally:
            closed.append(lam)

    task = batched_descent.abreast(map(train, (1, 2, 3)))
    while 3 not in stacks:
        next(task)
    task.close()
    assert sorted(closed) == [1, 2, 3]
