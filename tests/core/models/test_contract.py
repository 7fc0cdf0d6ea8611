"""What the window, the sweeps and saved files rely on, for every kind of model.

A test asks the declaration or the model what it can do, and never goes by its name.
"""

import pickle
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
from lcgui.core.learning.fitted import Editable, Layered, Templated
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.learning.settings import Settings

KINDS = list(registry.learners())
SOLVED = [kind for kind in KINDS if "sgd" in registry.learner(kind).solvers]
QUICK = {"k": 5, "rounds": 6, "iterations": 30, "trees": 6}
"""A model ignores the settings that it does not declare."""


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
    chosen = Settings(model=kind, **QUICK | options)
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
    if model.measure != "score":
        np.testing.assert_allclose(support.sum(1), 1)
    assert model.predict(X[:0]).shape == (0,)


@pytest.mark.parametrize("codes", [(0, 2), (0, 2, 3)])
@pytest.mark.parametrize(
    ("kind", "solver"), [*((kind, "auto") for kind in KINDS), *((kind, "sgd") for kind in SOLVED)]
)
def test_curves_and_replays_equal_separate_runs(kind, codes, solver):
    problem = problem_of(codes)
    problem.data.codes[-1] = 4 if len(codes) > 2 else 0  # a class that training never sees
    run, data = train(problem, kind, solver=solver), problem.data
    axis = registry.learner(kind).axis
    assert axis or len(run.steps) == 1
    for step in run.steps[-1:].tolist() if len(run.steps) == 1 else run.steps[1:5].tolist():
        shorter = replace(run.settings, **{axis.setting: step}) if axis else run.settings
        separate = finish(registry.train(problem, shorter, False)).model
        if axis and not registry.learner(kind).covers_shorter_runs(run.settings):
            separate = run.model_at(step)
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
def test_regions_equal_predict(kind, seed, codes, degree, units, reach, place):
    offset, unit = units
    run = train(problem_of(codes, 2, seed, offset, unit), kind, degree=degree)
    model = run.model_at(int(run.steps[min(place, len(run.steps) - 1)]))
    grid = Grid((offset - reach * unit, offset + reach * unit) * 2, (37, 53))
    assert np.array_equal(finish(model.regions(grid)).codes.ravel(), model.predict(grid.points()))


@pytest.mark.parametrize("codes", [(0, 2), (0, 2, 3)])
def test_shading_follows_the_support(kind, codes):
    model, grid = train(problem_of(codes), kind, degree=2).model, Grid((-9, 9, -9, 9), (40, 40))
    if (certainty := finish(model.regions(grid)).certainty) is None:
        assert not model.shaded
        return
    shades, support = certainty.ravel() / 255, np.sort(model.predict_with_support(grid.points())[1])
    margin = support[:, -1] - support[:, -2]
    if isinstance(model, Editable) and model.margin:
        np.testing.assert_allclose(shades, np.minimum(margin / model.margin, 1), atol=0.01)
    elif model.measure == "probability" or (model.measure == "vote" and len(codes) == 2):
        above_chance = (support[:, -1] * len(codes) - 1) / (len(codes) - 1)
        np.testing.assert_allclose(shades, above_chance, atol=0.01)
    else:
        assert (shades[margin < 1e-6] == 0).all()


def test_a_section_is_true_of_the_model(kind):
    random = np.random.default_rng(0)
    model = train(problem_of(features=5), kind).model
    origin, basis, places = (random.normal(size=size) for size in (5, (2, 5), (200, 2)))
    section = model.section(origin, basis)
    if section is None:
        assert not isinstance(model, Templated | Layered)
    else:
        assert np.array_equal(section.predict(places), model.predict(origin + places @ basis))
    if "degree" in registry.learner(kind).params:
        assert train(problem_of(features=5), kind, degree=2).model.section(origin, basis) is None


def test_an_explanation_is_of_the_predicted_class(kind):
    problem = problem_of()
    model, names = train(problem, kind).model, problem.data.class_names
    for point, code in zip(problem.data.X[:9], model.predict(problem.data.X[:9]), strict=True):
        explanation = model.explain(point, names, 0)
        assert explanation.predicted == code
        assert explanation.story


def test_a_pickled_model_predicts_alike(kind):
    problem = problem_of()
    model, X = train(problem, kind).model, problem.data.X
    np.testing.assert_equal(
        model.predict_with_support(X), pickle.loads(pickle.dumps(model)).predict_with_support(X)
    )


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
