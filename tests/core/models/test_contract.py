"""What the window, the sweeps and saved files rely on, for every kind of model."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.learning import registry
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.learning.settings import PARAMS, Settings

KINDS = list(PARAMS["model"].choices)


@pytest.fixture(scope="module", params=KINDS)
def kind(request):
    return request.param


def problem_of(codes=(0, 2, 3), features=2, seed=0, offset=0.0, unit=1.0):
    """Class 1 has no samples, as after its last point is deleted."""
    random, index = np.random.default_rng(seed), np.arange(90) % len(codes)
    X = 1.5 * random.normal(size=(len(codes), features))[index] + random.normal(size=(90, features))
    data = Dataset(offset + unit * X, np.array(codes, np.int32)[index], list("abcde"))
    return Problem(data, np.arange(70), np.arange(70, 90))


def train(problem, kind, curves=True, **options):
    chosen = Settings(model=kind, **{"k": 5, "rounds": 6, "iterations": 30, **options})
    return finish(registry.train(problem, chosen, curves))


@pytest.mark.parametrize("codes", [(0, 2), (0, 2, 3)])
def test_answers_are_in_the_data_sets_codes(kind, codes):
    problem = problem_of(codes)
    model, X = train(problem, kind).model, problem.data.X
    predicted, support = model.predict_with_support(X)
    assert model.classes.tolist() == list(codes)
    assert np.array_equal(predicted, model.predict(X))
    assert (predicted == problem.data.codes).mean() > 0.55
    assert np.array_equal(support[predicted[:, None] == model.classes], support.max(1))
    if kind != "svm":
        np.testing.assert_allclose(support.sum(1), 1)
    assert model.predict(X[:0]).shape == (0,)


@pytest.mark.parametrize("codes", [(0, 2), (0, 2, 3)])
@pytest.mark.parametrize("solver", ["auto", "sgd"])
def test_curves_and_replays_equal_separate_runs(kind, codes, solver):
    problem = problem_of(codes)
    problem.data.codes[-1] = 4 if len(codes) > 2 else 0  # a class that training never sees
    run, data = train(problem, kind, solver=solver), problem.data
    for step in run.steps[1:5].tolist():
        shorter = replace(run.settings, **{registry.learner(kind).axis.setting: step})
        separate = finish(registry.train(problem, shorter, False)).model
        assert np.array_equal(
            run.model_at(step).predict_with_support(data.X)[1],
            separate.predict_with_support(data.X)[1],
        )
        for column, rows in ((TRAIN, problem.train), (VALIDATION, problem.validation)):
            counts = scores.confusion(data.codes[rows], separate.predict(data.X[rows]), 5)
            for name, value in scores.from_confusion(counts, problem.positive).items():
                assert run.curves[name][run.at(step), column] == pytest.approx(value, nan_ok=True)


@settings(max_examples=25)
@given(
    st.integers(0, 99),
    st.sampled_from([(0, 2), (0, 2, 3), (0, 1, 2, 3, 4)]),
    st.sampled_from([1, 2, 6]),
    st.sampled_from([(0, 1), (1e9, 1), (0, 1e-9), (2000, 10), (1e14, 1)]),
    st.sampled_from([-3, 3, 1e4]),
    st.sampled_from([0, 1, 30]),
)
def test_regions_equal_predict(kind, seed, codes, degree, units, reach, step):
    offset, unit = units
    run = train(problem_of(codes, 2, seed, offset, unit), kind, False, degree=degree)
    model = run.model_at(max(step, run.steps[0]))
    grid = Grid((offset - reach * unit, offset + reach * unit) * 2, (37, 53))
    assert np.array_equal(finish(model.regions(grid)).codes.ravel(), model.predict(grid.points()))


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "knn"])
@pytest.mark.parametrize("codes", [(0, 2), (0, 2, 3)])
def test_shading_follows_the_support(kind, codes):
    model, grid = train(problem_of(codes), kind, degree=2).model, Grid((-9, 9, -9, 9), (40, 40))
    support = np.sort(model.predict_with_support(grid.points())[1])
    shades = finish(model.regions(grid)).certainty.ravel() / 255
    margin = support[:, -1] - support[:, -2]
    if kind == "boosted" and len(codes) > 2:  # shares before they are made to add up to 1
        assert (shades[margin < 1e-6] == 0).all()
    elif kind == "svm":
        np.testing.assert_allclose(shades, np.minimum(margin, 1), atol=0.01)
    else:
        certainty = (support[:, -1] * len(codes) - 1) / (len(codes) - 1)
        np.testing.assert_allclose(shades, certainty, atol=0.01)


def test_a_section_is_true_of_the_model(kind):
    random = np.random.default_rng(0)
    model = train(problem_of(features=5), kind).model
    origin, basis, places = (random.normal(size=size) for size in (5, (2, 5), (200, 2)))
    section = model.section(origin, basis)
    assert (section is None) == (kind == "knn")
    if section is not None:
        assert np.array_equal(section.predict(places), model.predict(origin + places @ basis))
    assert train(problem_of(features=5), kind, degree=2).model.section(origin, basis) is None


def test_saving_changes_nothing_and_damage_is_refused(kind):
    problem = problem_of(features=3)
    problem.data.X[::7, 1] = np.nan
    run, X = train(problem, kind, degree=2), problem.data.X
    restore, arrays = registry.learner(kind).restore, run.model.arrays()
    assert np.array_equal(
        restore(arrays, run.settings).predict_with_support(X)[1],
        run.model.predict_with_support(X)[1],
    )
    for name, array in arrays.items():
        for damaged in (array.ravel()[:-1], array[None], array + np.inf, array.astype(str)):
            with pytest.raises(LcguiError):
                restore(arrays | {name: damaged}, run.settings)


def test_another_number_of_features_gives_both_counts(kind):
    with pytest.raises(LcguiError, match=r"2 features.* 7"):
        train(problem_of(), kind).model.predict(np.zeros((3, 7)))
