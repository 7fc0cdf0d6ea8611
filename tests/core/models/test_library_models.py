"""The models that scikit-learn trains: they equal its own, and can be cancelled or refused."""

import itertools
import json
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from lcgui.core import decision_regions, load_dataset
from lcgui.core.base import child_calls, limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.learning import library, registry
from lcgui.core.learning.declaration import Size
from lcgui.core.learning.settings import PARAMS, Settings
from lcgui.core.project import saved_models
from lcgui.core.trees.contributions import contributions

KINDS = "tree", "forest", "gradient_boosting", "rbf_svm", "naive_bayes"
BALANCED = {"class_weight": "balanced"}
PEERS = [
    (Settings("tree"), DecisionTreeClassifier(random_state=0)),
    (
        Settings("tree", max_depth=3, min_leaf=4, criterion="entropy", balance=True, seed=5),
        DecisionTreeClassifier(
            max_depth=3, min_samples_leaf=4, criterion="entropy", random_state=5, **BALANCED
        ),
    ),
    (Settings("forest", trees=30), RandomForestClassifier(30, random_state=0)),
    (
        Settings("forest", trees=9, max_depth=4, balance=True, seed=2),
        RandomForestClassifier(9, max_depth=4, random_state=2, **BALANCED),
    ),
    (Settings("gradient_boosting", trees=15), HistGradientBoostingClassifier(max_iter=15)),
    (
        Settings("gradient_boosting", trees=5, max_depth=2, step_size=0.4, balance=True),
        HistGradientBoostingClassifier(max_iter=5, max_depth=2, learning_rate=0.4, **BALANCED),
    ),
    (Settings("rbf_svm"), make_pipeline(StandardScaler(), SVC(break_ties=True))),
    (
        Settings("rbf_svm", c=7, standardize=False, balance=True),
        SVC(C=7, break_ties=True, **BALANCED),
    ),
    (Settings("naive_bayes"), GaussianNB()),
    (Settings("naive_bayes", smoothing=0.2), GaussianNB(var_smoothing=0.2)),
]


def problem_of(classes=3, features=5, samples=200):
    X, y = make_classification(
        samples, features, n_informative=2, n_redundant=0, n_classes=classes,
        n_clusters_per_class=1, weights=[0.6] + [0.4 / (classes - 1)] * (classes - 1),
        flip_y=0.1, random_state=1,
    )  # fmt: skip
    data = Dataset(3 * X + 5, y.astype(np.int32), list(range(classes)))
    return Problem(data, np.arange(samples * 3 // 4), np.arange(samples * 3 // 4, samples))


def train(problem, chosen, curves=True):
    return finish(registry.train(problem, chosen, curves))


def support_of(peer, X):
    if hasattr(peer, "predict_proba"):
        return peer.predict_proba(X)
    scores = peer.decision_function(X)
    return scores if scores.ndim == 2 else np.column_stack([-scores, scores])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("chosen", "peer"), PEERS)
def test_each_equals_scikit_learns_also_after_saving(chosen, peer, classes, tmp_path):
    problem = problem_of(classes)
    X, run = problem.data.X, train(problem, chosen)
    peer.fit(X[problem.train], problem.data.codes[problem.train])
    saved_models.save(tmp_path / "m.model", run)
    for model in (run.model, saved_models.load(tmp_path / "m.model").model):
        predicted, support = model.predict_with_support(X)
        np.testing.assert_allclose(support, support_of(peer, X), atol=1e-6)
        assert np.array_equal(predicted, peer.predict(X))


def test_the_svm_on_wide_data_equals_scikit_learns():
    problem = problem_of(features=60)
    X, rows = problem.data.X, problem.train
    peer = make_pipeline(StandardScaler(), SVC()).fit(X[rows], problem.data.codes[rows])
    scores = train(problem, Settings("rbf_svm")).model.scores(X)
    np.testing.assert_allclose(scores, peer.decision_function(X), atol=1e-3)


def test_a_value_beside_a_threshold_goes_the_way_that_it_does_in_float32():
    X = np.random.default_rng(0).random((60, 1))
    data = Dataset(X, np.arange(60, dtype=np.int32) % 2, [0, 1])
    model, peer = train(Problem.whole(data), Settings("tree")).model, DecisionTreeClassifier()
    peer.fit(X, data.codes)
    limits_ = model.trees.threshold[~model.trees.is_leaf]
    near = np.concatenate([limits_, np.nextafter(limits_, 9), limits_ - 1e-8])[:, None]
    assert np.array_equal(model.predict(near), peer.predict(near))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("offset", "unit"), [(1e9, 1), (0, 1e-9), (0, 1e60)])
def test_any_units_and_a_constant_feature_give_right_answers(kind, offset, unit):
    codes = np.arange(12, dtype=np.int32) % 2
    X = np.column_stack([offset + unit * (codes + np.arange(12) / 50), np.full(12, 0.5 * unit)])
    model = train(Problem.whole(Dataset(X, codes, [0, 1])), Settings(kind, trees=20)).model
    assert np.array_equal(model.predict(X), codes)


@pytest.mark.parametrize("kind", KINDS)
def test_missing_values_a_class_of_one_and_identical_points_train(kind):
    X = np.repeat([[0.5, np.nan], [1.5, 2.5], [2.5, 2.5]], [30, 30, 1], axis=0)
    data = Dataset(X, X[:, 0].astype(np.int32), [0, 1, 2])
    assert train(Problem.whole(data), Settings(kind, trees=9)).model.predict(
        X[[0, 30]]
    ).tolist() == [0, 1]
    model = train(Problem.whole(replace(data, X=np.ones((61, 2)))), Settings(kind, trees=3)).model
    assert np.isfinite(model.predict_with_support(X)[1]).all()
    grid = Grid((0, 3, 0, 3), (9, 9))
    assert np.array_equal(finish(model.regions(grid)).codes.ravel(), model.predict(grid.points()))


@pytest.mark.parametrize(
    ("largest", "features", "peer"),
    [
        (1, 30, BernoulliNB(alpha=0.5)),
        (4, 5, CategoricalNB(alpha=0.5)),
        (0, 30, MultinomialNB(alpha=0.5)),
    ],
)
def test_naive_bayes_suits_its_likelihood_to_the_columns(largest, features, peer):
    random, codes = np.random.default_rng(0), np.arange(300, dtype=np.int32) % 3
    rates = random.random((3, features))[codes]
    X = (random.binomial(largest, rates) if largest else random.poisson(rates)).astype(float)
    model = train(
        Problem.whole(Dataset(X, codes, [0, 1, 2])), Settings("naive_bayes", smoothing=0.5)
    ).model
    np.testing.assert_allclose(
        model.predict_with_support(X)[1], peer.fit(X, codes).predict_proba(X)
    )


def test_naive_bayes_multiplies_a_word_column_and_a_number(tmp_path):
    random, codes = np.random.default_rng(0), np.arange(90) % 2
    colours, sizes = random.binomial(2, 0.3 + 0.4 * codes), random.normal(codes).round(3)
    rows = (f"{'rgb'[a]},{b},{'ny'[c]}" for a, b, c in zip(colours, sizes, codes, strict=True))
    (tmp_path / "t.csv").write_text("\n".join(["colour,size,label", *rows]))
    data = load_dataset(tmp_path / "t.csv")
    model = train(Problem.whole(data), Settings("naive_bayes")).model
    parts = [(CategoricalNB(), colours[:, None]), (GaussianNB(), sizes[:, None])]
    product = np.prod([peer.fit(X, codes).predict_proba(X) for peer, X in parts], axis=0)
    np.testing.assert_allclose(
        model.predict_with_support(data.X)[1], product / product.sum(1)[:, None]
    )
    plain = train(Problem.whole(Dataset(data.X, data.codes, [0, 1])), Settings("naive_bayes")).model
    assert np.array_equal(plain.scores(data.X), model.scores(data.X))  # as in a copied script
    shown = model.explain(data.X[0], data.class_names, 0).tables[0].rows
    assert shown[1][0] == f"× p(colour = {'rgb'[colours[0]]})"
    assert np.prod([float(row[1]) for row in shown[:3]]) == pytest.approx(float(shown[3][1]), 2e-3)


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=8)
@given(st.sampled_from([0, 0.25, 0.5, 0.7, 1]), st.sampled_from([0, 1]), st.integers(1, 4))
def test_regions_obey_a_threshold(kind, level, positive, trees):
    problem = replace(problem_of(2, 2, 60), chosen_positive=positive)
    model = train(problem, Settings(kind, trees=trees, threshold=level), False).model
    grid = Grid((-6, 16, 16, -6), (41, 37))
    assert np.array_equal(finish(model.regions(grid)).codes.ravel(), model.predict(grid.points()))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("peer", "is_copied"),
    [
        (DecisionTreeClassifier(), True),
        (RandomForestClassifier(6), True),
        (ExtraTreesClassifier(6, max_depth=3), True),
        (HistGradientBoostingClassifier(max_iter=5), True),
        (SVC(), True),
        (make_pipeline(StandardScaler(), SVC(gamma=4)), True),
        (GaussianNB(), True),
        (SVC(kernel="linear"), False),
        (LogisticRegression(), False),
    ],
)
def test_regions_of_any_fitted_classifier_equal_its_predict(peer, is_copied, classes):
    data, grid = problem_of(classes, 2).data, Grid((-20, 30, -6, 16), (70, 90))
    peer.fit(data.X, np.array(list("dcba"))[data.codes])
    assert (registry.copy_of(peer) is not None) == is_copied
    codes = decision_regions(peer, grid.bounds, grid.shape)
    assert np.array_equal(peer.classes_[codes].ravel(), peer.predict(grid.points()))


def test_boostings_loss_is_the_mean_of_minus_the_log_of_the_true_class():
    problem = problem_of()
    run, rows = train(problem, Settings("gradient_boosting", trees=14)), problem.validation
    support = run.model_at(6).predict_with_support(problem.data.X[rows])[1]
    loss = -np.log(support[np.arange(len(rows)), problem.data.codes[rows]]).mean()
    assert run.curves["loss"][run.at(6), 1] == pytest.approx(loss)


@pytest.mark.parametrize("kind", ["forest", "gradient_boosting"])
def test_one_fit_serves_every_smaller_number_of_trees(kind, monkeypatch):
    problem = problem_of()
    longer = train(problem, Settings(kind, trees=20))
    monkeypatch.setattr(library, "parts", None)
    shorter = train(problem, Settings(kind, trees=7))
    assert (shorter.model.rounds, shorter.status) == (7, "converged")
    assert np.array_equal(shorter.curves["f1"], longer.curves["f1"][:7])


def test_a_nodes_impurity_can_be_checked_from_its_text():
    X, codes = np.arange(8.0)[:, None], np.array([0, 0, 0, 1, 0, 1, 1, 1], np.int32)
    model = train(Problem.whole(Dataset(X, codes, ["a", "b"])), Settings("tree", max_depth=1)).model
    assert model.node_story(model.trees, 0, ["a", "b"]) == (
        "8 samples: 4 a, 4 b. Gini = 1 − (4/8)² − (4/8)² = 0.500. "
        "The question lowers it to 3/8 × 0.000 + 5/8 × 0.320 = 0.200."
    )


def test_a_forest_shows_each_trees_own_bootstrap_sample():
    problem = problem_of(features=2)
    rows, model = problem.train, train(problem, Settings("forest", trees=9)).model
    peer = RandomForestClassifier(9, random_state=0).fit(
        problem.data.X[rows], problem.data.codes[rows]
    )
    repeats = model.marks((0, 1, 0, 1), 7).repeats
    assert np.array_equal(
        repeats[rows], np.bincount(peer.estimators_samples_[7], minlength=len(rows))
    )
    assert np.isnan(repeats[problem.validation]).all()


@pytest.mark.parametrize("damage", [0, 2, 10**6])
def test_saved_nodes_that_loop_or_point_outside_are_refused(damage):
    run = train(problem_of(), Settings("tree"))
    children = run.model.trees.children.copy()
    children[0, 1] = damage
    with pytest.raises(LcguiError, match="damaged"):
        registry.learner("tree").restore(run.model.arrays() | {"children": children}, run.settings)


def test_a_fit_in_another_process_is_the_same_and_cancelling_ends_it(monkeypatch):
    problem = problem_of()
    here = [train(problem, Settings(kind, trees=5), False).model for kind in KINDS]
    monkeypatch.setattr(library, "LONGEST_CALL_SECONDS", 0)
    for kind, model in zip(KINDS, here, strict=True):
        there = train(problem, Settings(kind, trees=5), False).model
        assert np.array_equal(there.scores(problem.data.X), model.scores(problem.data.X))
    process = psutil.Process(child_calls._idle[-1].process.pid)
    task = registry.train(problem, Settings("gradient_boosting", trees=10_000), False)
    next(task)
    task.close()
    deadline = time.monotonic() + 20
    while process.is_running():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_fit_that_is_too_long_or_too_large_is_refused_first(monkeypatch):
    svm = registry.learner("rbf_svm")
    assert svm.seconds(Settings(), Size(45_000, 100, 2)) < limits.FIT_SECONDS
    data = Dataset(np.zeros((10**6, 2), np.uint8), np.arange(10**6, dtype=np.int32) % 2, [0, 1])
    with pytest.raises(LcguiError, match="1,000,000 samples of 2 features would take about"):
        train(Problem.whole(data), Settings("rbf_svm"))
    monkeypatch.setattr(limits, "MODEL_BYTES", 300_000)
    with pytest.raises(LcguiError, match=r"Growing 500 trees needs .* fewer trees"):
        train(problem_of(), Settings("forest", trees=500))


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_that_was_saved_earlier_opens_with_its_answers(kind):
    folder = Path(__file__).parents[2] / "fixtures/model-v2"
    expected = json.loads((folder / "answers.json").read_text())
    model = saved_models.load(folder / f"{kind}.model").model
    np.testing.assert_allclose(
        model.predict_with_support(np.eye(2) * 6)[1], expected[kind], atol=1e-6
    )


def test_fits_on_several_threads_leave_the_warning_filters_alone():
    problem = problem_of()
    train(problem, Settings("forest", trees=1))
    before, interval = list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(3) as pool:
            list(
                pool.map(
                    lambda seed: train(problem, Settings("forest", trees=30, seed=seed), False),
                    range(6),
                )
            )
    finally:
        sys.setswitchinterval(interval)
    assert set(before) <= set(warnings.filters)


@pytest.mark.parametrize("kind", KINDS)
def test_every_slider_at_either_end_gives_finite_answers(kind):
    problem, grid = problem_of(3, 2, 40), Grid((-9, 19, -9, 19), (9, 9))
    sliders = {
        x: PARAMS[x].slider for x in registry.learner(kind).main if PARAMS[x].type is not str
    }
    sliders |= {"trees": (1, 12)}
    for ends in itertools.product(*sliders.values()):
        run = train(problem, Settings(kind, **dict(zip(sliders, ends, strict=True))))
        predicted, support = run.model.predict_with_support(grid.points())
        assert np.isfinite(support).all() and np.isfinite(run.curves.get("loss", 0)).all()
        assert np.array_equal(finish(run.model.regions(grid)).codes.ravel(), predicted)
        explanation = run.model.explain(grid.points()[0], list("abc"), 0)
        assert "nan" not in str(explanation.tables) and "inf" not in str(explanation.tables)


def test_boosting_with_a_huge_step_names_the_step_size():
    with pytest.raises(LcguiError, match="step size"):
        train(problem_of(), Settings("gradient_boosting", trees=3, step_size=1e200))


def test_naive_bayes_does_not_take_an_age_among_many_flags_for_a_count():
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(0, 90, 200), random.random((200, 25)) < 0.2])
    data = Dataset(X.astype(float), np.arange(200, dtype=np.int32) % 2, [0, 1])
    message = train(Problem.whole(data), Settings("naive_bayes")).message
    assert message == "Likelihoods: bell curves for 1 feature, categories for 25 features."


@pytest.mark.parametrize("kind", ["forest", "gradient_boosting"])
def test_what_the_features_add_is_the_score_and_an_unused_one_adds_nothing(kind):
    problem = problem_of()
    problem.data.X[:, 4], problem.data.X[0, 1] = 1, np.nan
    model, point = train(problem, Settings(kind, trees=8)).model, problem.data.X[0]
    start, added = contributions(model, point, 2)
    assert start + added.sum() == pytest.approx(
        model.scores(point[None])[0, 2] / (8 if model.averaged else 1)
    )
    assert added[4] == 0 != added[0]
    assert "missing value" in model.explain(point, list("abc"), 0).story


def test_a_tree_asks_for_a_category_by_name_and_marks_missing_values_and_weights(tmp_path):
    rows = ["red,a", "blue,b", "blue,b", "green,b"] * 5 + [",b"]
    (tmp_path / "t.csv").write_text("\n".join(["colour,label", *rows]))
    data = load_dataset(tmp_path / "t.csv", group="none")
    model = train(Problem.whole(data), Settings("tree", balance=True)).model
    gap = np.full(data.features, np.nan)  # as an old project has it
    red, missing = (model.explain(point, data.class_names, 0) for point in (data.X[0], gap))
    assert red.tables[0].rows == [("colour = red", "", "yes")]
    assert missing.tables[0].rows == [("colour = red", "*", "no")]
    assert "that leaf's weight" in red.story and "missing value" in missing.story


def test_a_narrow_kernel_lists_the_nearest_support_vectors_first():
    problem, point = problem_of(2, 2, 20), np.array([40.0, 3.0])
    model = train(problem, Settings("rbf_svm", gamma=1000, standardize=False)).model
    explanation, X = model.explain(point, ["a", "b"], 0), problem.data.X[problem.train]
    nearest = X[np.linalg.norm(X - point, axis=1).argmin()]
    np.testing.assert_allclose(explanation.neighbourhood.points[0], nearest)
    assert explanation.tables[0].rows[0][1].endswith("× 0.00 = 0.00")
