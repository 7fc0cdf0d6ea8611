"""The printed loss and updates, checked as a student would: from the printed numbers alone."""

import re
from dataclasses import replace

import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.canvas.contours import EDGE, contour_bands
from lcgui.core.canvas.lines import margins
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.explaining.arithmetic import loss_sum, worked_update
from lcgui.core.explaining.setting_curve import LAMBDAS, is_quick, setting_curve
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.linear.loss_surface import loss_surface
from lcgui.core.linear.updates import Batch, batches_of, model_at, update_at

KINDS = ("logistic", "softmax", "svm")


def document(classes=2, seed=0, samples=40, **settings):
    random = np.random.default_rng(seed)
    codes = (np.arange(samples) % (classes + 1) % classes).astype(np.int32)
    X = (random.normal(size=(samples, 2)) + np.c_[codes, codes % 2]) * [3, 0.2] + [50, -1]
    chosen = Settings(**{"solver": "bgd", "iterations": 6, "lam": 0.03, **settings})
    return Document.of(Dataset(X, codes, list("ABC")[:classes]), chosen)


def train(document):
    return finish(registry.train(document.problem(), document.settings))


def read(text):
    return float(text.replace("−", "-"))


def numbers(line):
    return re.findall(r"−?\d[\d.]*(?:e[−+]\d+)?", line)


def agrees(value, text):
    """Whether it rounds to what is printed."""
    digits, _, power = text.replace("−", "-").partition("e")
    unit = 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
    return abs(value - read(text)) <= 0.500001 * unit


def point_losses(kind, scores, codes):
    own = np.arange(len(codes)), codes
    if kind == "svm":
        return np.maximum(scores - scores[own][:, None] + 1, 0).sum(1) - 1
    if kind == "softmax":
        return np.log(np.exp(scores).sum(1)) - scores[own]
    signs = np.where(np.eye(codes.max() + 1)[codes], 1, -1)[:, -scores.shape[1] :]
    return np.log1p(np.exp(-signs * scores)).sum(1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("penalty", ["l2", "l1"])
@pytest.mark.parametrize("seed", range(6))
def test_the_loss_follows_from_the_printed_weights(kind, penalty, seed):
    standardize = seed < 4
    run = train(document(2 + seed % 2, seed, model=kind, penalty=penalty, standardize=standardize))
    working = finish(loss_sum(run, 4))
    rows = working.table.rows
    W = np.array([[read(text) for text in row[1:]] for row in rows[: len(working.table.codes)]])
    sigma = [read(text) for text in rows[-1][1:3]] if standardize else 1
    X, codes = (part[run.problem.train] for part in (run.problem.data.X, run.problem.data.codes))
    data, fine, total = numbers(working.lines[0])
    assert agrees(point_losses(kind, X @ W[:, :2].T + W[:, 2], codes).mean(), data)
    power, size = 1 + (penalty == "l2"), numbers(working.lines[2])[-2]
    assert agrees((abs(W[:, :2] * sigma) ** power).sum(), size)
    assert agrees(0.03 / power * read(size), fine)
    assert agrees(read(data) + read(fine), total)
    assert agrees(run.curves["loss"][4, 0], total)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("penalty", ["l2", "l1"])
@pytest.mark.parametrize("done", [None, 2])
def test_the_gradient_is_the_slope_of_the_loss(kind, penalty, done):
    run = train(document(3, model=kind, penalty=penalty, solver="sgd", batch_size=7, lam=1e-3))
    update = finish(update_at(run, 2, done))
    rows = run.problem.train if done is None else Batch(run.problem, run.settings, 2, done).rows()
    X, codes = run.problem.data.X, run.problem.data.codes
    terms = ((X - X[run.problem.train].mean(0)) / X[run.problem.train].std(0))[rows]

    def loss(W):
        penalties = abs(W[:, :2]) if penalty == "l1" else W[:, :2] ** 2 / 2
        losses = point_losses(kind, terms @ W[:, :2].T + W[:, 2], codes[rows])
        return losses.mean() + 1e-3 * penalties.sum()

    nudges = 1e-6 * np.eye(9).reshape(9, 3, 3)
    slopes = [(loss(update.before + h) - loss(update.before - h)) / 2e-6 for h in nudges]
    np.testing.assert_allclose(update.gradient.ravel(), slopes, atol=1e-7)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("solver", ["bgd", "sgd", "momentum", "adam"])
@pytest.mark.parametrize("penalty", ["l2", "l1"])
def test_each_printed_update_is_true_and_gives_the_next_weights(kind, solver, penalty):
    run = train(document(model=kind, solver=solver, penalty=penalty, batch_size=12, balance=True))
    count = batches_of(run)
    for iteration in range(6):
        done = iteration % count if count else None
        working = finish(worked_update(run, iteration, done))
        which, equation = working.lines[1].split(": ")
        before, step, slope, after = numbers(equation)
        owner = run.problem.data.class_names[working.table.codes[0]]
        assert which == f"{owner}, {working.table.rows[0][0]}"
        assert (before, after) == working.table.rows[0][1::2]
        assert agrees(read(before) - read(step) * read(slope), after)
        plain = "gradient" in working.lines[0]
        last = done is None or done == count - 1
        model = run.model_at(iteration + 1) if last else finish(model_at(run, iteration, done + 1))
        following = np.c_[model.weights, model.bias].ravel()
        for (_, before, slope, after), value in zip(working.table.rows, following, strict=True):
            assert not plain or agrees(read(before) - read(step) * read(slope), after)
            assert agrees(value, after)
        if penalty == "l2":
            assert plain == (solver in ("bgd", "sgd"))
    assert "ends" in finish(worked_update(run, 6, None)).note


def test_a_solver_with_no_step_size_gets_no_equation():
    run = train(document(model="logistic", solver="lbfgs", standardize=False, iterations=200))
    assert not finish(worked_update(run, 1, None)).lines
    assert abs(finish(update_at(run, run.steps[-1])).gradient).max() < 1e-3


def test_the_batches_of_a_pass_cover_the_training_rows():
    run = train(document(model="softmax", solver="sgd", batch_size=7))
    rows = [Batch(run.problem, run.settings, 1, done).rows() for done in range(batches_of(run))]
    assert sorted(np.concatenate(rows)) == sorted(run.problem.train)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("first", KINDS)
def test_hand_set_weights_keep_their_scores_in_every_linear_model(first, classes):
    start = document(classes, model=first)
    rows = len(train(start).model.bias)
    W = np.random.default_rng(1).normal(size=(rows, 3))
    start = replace(start, start=(W[:, :2], W[:, 2]))

    def leads(table):
        return table if len(table) == 1 else np.diff(table, axis=0)

    for kind in KINDS:
        model = train(start.tuned(model=kind)).model_at(0)
        np.testing.assert_allclose(leads(np.c_[model.coef, model.intercept]), leads(W))
        assert start.tuned(model=kind).tuned(model=first).start is start.start
    assert start.tuned(model="knn").start is start.tuned(degree=2).start is None


@pytest.mark.parametrize("classes", [2, 3])
def test_on_a_margin_a_class_leads_by_one(classes):
    model = train(document(classes, model="svm", iterations=50)).model
    for margin in margins(model):
        segments = margin.segments((0, 100, 5, -5))
        assert len(segments) == classes - 1
        scores = model.scores(np.concatenate(segments))
        lead = scores[:, margin.code] - np.delete(scores, margin.code, axis=1).max(1)
        np.testing.assert_allclose(lead, 1)
    assert len(margins(model)) == classes
    assert not margins(train(document(classes, model="softmax")).model)


def test_each_path_is_that_of_its_solver_and_sgd_is_noisy():
    chosen = document(model="logistic", iterations=20)
    paths = finish(loss_surface(train(chosen), None, pixels=8)).paths
    for name, path in paths.items():
        own = train(chosen.tuned(solver=name))
        np.testing.assert_allclose(path.until(7)[-1], own.model_at(7).weights[0])
    length = {x: np.hypot(*np.diff(paths[x].until(20), axis=0).T).sum() for x in ("sgd", "bgd")}
    assert length["sgd"] > 2 * length["bgd"]
    assert list(finish(loss_surface(train(chosen), 0.1, ["adam"], 8)).paths) == ["adam"]


def test_the_floor_of_a_narrow_valley_has_contours():
    x, y = np.meshgrid(*[np.linspace(-1, 1, 81)] * 2)
    bands, _ = contour_bands(x**2 + 100 * y**2)
    assert len(set(bands[len(bands) // 2].tolist()) - {EDGE}) >= 6


def test_each_point_of_the_lambda_curve_is_that_lambdas_run():
    chosen = document(model="logistic", degree=3, iterations=30, lam=0.02)
    problem = chosen.problem()
    curve = finish(setting_curve(problem, chosen.settings, "lam", LAMBDAS)).through(
        0.02, train(chosen)
    )
    assert curve.values.tolist() == sorted([*LAMBDAS, 0.02])
    for lam, accuracy in zip(curve.values, curve.curves["accuracy"], strict=True):
        right = train(chosen.tuned(lam=lam)).model.predict(problem.data.X) == problem.data.codes
        np.testing.assert_allclose(
            accuracy, [right[x].mean() for x in (problem.train, problem.validation)]
        )
    assert is_quick(problem, chosen.settings)
    assert not is_quick(document(samples=100_000).problem(), Settings(solver="bgd"))
