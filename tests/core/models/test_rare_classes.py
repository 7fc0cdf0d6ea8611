"""Class weights and thresholds, against scikit-learn and brute force."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from lcgui.core import (
    BoostedLogisticClassifier,
    KNNClassifier,
    LogisticClassifier,
    SoftmaxClassifier,
    SVMClassifier,
)
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing.cross_validation import score_cells
from lcgui.core.comparing.folds import validation_split
from lcgui.core.comparing.four_ways import four_ways
from lcgui.core.comparing.rankings import evaluate_ranked
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.document import Document
from lcgui.core.learning import registry, thresholds
from lcgui.core.learning.mistakes import find_mistakes
from lcgui.core.learning.run import TRAIN, VALIDATION
from lcgui.core.learning.settings import Settings
from lcgui.core.project import saved_models
from lcgui.core.reports.script import script

MODELS = [name for name, kind in registry.learners().items() if "threshold" in kind.params]


def rare(samples=300, classes=2, seed=0, gap=1.2):
    random = np.random.default_rng(seed)
    y = np.where(random.random(samples) < 0.8, 0, random.integers(1, classes, samples))
    return (random.normal(size=(samples, 2)) + gap * y[:, None] * [1, 0.3]) * [1, 3], y


@pytest.mark.parametrize("class_weight", ["balanced", {0: 0.5, 1: 4}])
@pytest.mark.parametrize(("kind", "classes"), [(LogisticClassifier, 2), (SoftmaxClassifier, 3)])
def test_class_weights_equal_scikit_learns(kind, classes, class_weight):
    X, y = rare(classes=classes)
    ours = kind(lam=0.01, class_weight=class_weight).fit(X, y)
    total, scaled = compute_sample_weight(class_weight, y).sum(), StandardScaler().fit_transform(X)
    theirs = LogisticRegression(C=1 / (0.01 * total), class_weight=class_weight, tol=1e-10)
    assert ours.predict_proba(X) == pytest.approx(
        theirs.fit(scaled, y).predict_proba(scaled), abs=1e-4
    )


@pytest.mark.parametrize("kind", [SVMClassifier, BoostedLogisticClassifier])
def test_balance_is_a_weight_for_each_sample(kind):
    X, y = rare()
    balanced = kind(standardize=False, class_weight="balanced").fit(X, y)
    weighted = kind(standardize=False).fit(X, y, compute_sample_weight("balanced", y))
    assert (balanced.predict(X) == weighted.predict(X)).all()
    assert balanced.predict(X).sum() > kind(standardize=False).fit(X, y).predict(X).sum()


@pytest.mark.parametrize("class_weight", ["even", {0: -1}, {7: 2}, {0: 0, 1: 0}])
def test_bad_class_weights_are_refused(class_weight):
    with pytest.raises(LcguiError, match="weight"):
        LogisticClassifier(class_weight=class_weight).fit(*rare())


def problem_of(X, y, positive=None):
    rows = np.arange(len(y))
    data = Dataset(X, y.astype(np.int32), ["a", "b"])
    return Problem(data, rows[rows % 4 > 0], rows[::4], positive)


def trained(problem, model, **others):
    settings = Settings(model, **{"k": 8, "rounds": 4, "iterations": 40} | others)
    return finish(registry.train(problem, settings))


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("model", MODELS)
def test_everything_obeys_the_threshold(model, positive, tmp_path):
    X, y = rare(160)
    problem, grid = problem_of(X, y, positive), Grid((-3, 4, -8, 8), (70, 90))
    usual, drawn = trained(problem, model), None
    for level in (0.0, 0.125, 0.25, 0.5, 0.8, 1.0):
        run = trained(problem, model, threshold=level)

        def expected(plain, points, level=level):
            support = plain.predict_with_support(points)[1][:, positive]
            return np.where(support >= level, positive, 1 - positive)

        assert (run.model.predict(X) == expected(usual.model, X)).all()
        assert (run.model.predict_with_support(X)[0] == expected(usual.model, X)).all()
        drawn = run.model, finish(run.model.regions(grid, drawn))
        assert (drawn[1].codes.ravel() == expected(usual.model, grid.points())).all()
        for index in (0, min(2, len(run.steps) - 1), -1):
            called = expected(usual.model_at(int(run.steps[index])), X)
            assert (run.model_at(int(run.steps[index])).predict(X) == called).all()
            for column, rows in ((TRAIN, problem.train), (VALIDATION, problem.validation)):
                accuracy = np.mean(called[rows] == y[rows])
                assert run.curves["accuracy"][index, column] == pytest.approx(accuracy)
        why = run.model.explain(X[0], ["a", "b"], 0)
        assert why.predicted == expected(usual.model, X)[0]
        assert f"threshold of {level}, so this is {'ab'[why.predicted]}." in why.story
        saved_models.save(tmp_path / "m", run)
        saved = saved_models.load(tmp_path / "m")
        assert saved.description.version == saved_models.VERSION
        assert (saved.model.predict(X) == expected(usual.model, X)).all()
    saved_models.save(tmp_path / "m", usual)
    assert saved_models.load(tmp_path / "m").description.cutoff is None


@pytest.mark.parametrize("seed", range(4))
def test_knn_regions_with_a_threshold_are_exact(seed):
    random = np.random.default_rng(seed)
    problem, grid = problem_of(*rare(400, seed=seed), seed % 2), Grid((-4, 5, -9, 9), (60, 60))
    for k in (1, 2, int(random.integers(3, 20)), int(random.integers(20, 300))):
        settings = Settings("knn", k=k, threshold=random.random(), metric=f"l{1 + k % 2}")
        model = finish(registry.train(problem, settings, curves=False)).model
        assert (finish(model.regions(grid)).codes.ravel() == model.predict(grid.points())).all()


def test_a_model_saved_in_version_2_opens():
    saved = saved_models.load(Path(__file__).parents[2] / "fixtures/model-v2/logistic.model")
    codes, support = saved.model.predict_with_support(np.array([[0.0, 0], [1, 0], [3, 0]]))
    assert support[:, 1] == pytest.approx([0.1129039, 0.2548684, 0.7118513], abs=1e-6)
    assert codes.tolist() == [0, 1, 1]


@pytest.mark.parametrize("seed", range(5))
def test_the_best_level_is_that_of_brute_force(seed):
    random = np.random.default_rng(seed)
    support = random.random(40).round(1)
    truth = random.random(40) < support
    level = thresholds.best_level(support, truth, np.ones(40))
    best = max(f1_score(truth, support >= each) for each in np.unique(support)[1:])
    assert f1_score(truth, support >= level) == pytest.approx(best)


@pytest.mark.parametrize("model", MODELS)
def test_a_chosen_threshold_owes_nothing_to_the_validation_rows(model):
    X, y = rare(200, gap=0)
    first = trained(problem_of(X, y, 1), model, threshold="auto").model.cutoff
    X[::4], y[::4] = X[::4] * 3 + 1, 1 - y[::4]
    assert first is not None
    assert trained(problem_of(X, y, 1), model, threshold="auto").model.cutoff == first


def test_on_noise_a_chosen_threshold_does_no_better_than_calling_all_positive():
    gains = []
    for seed in range(20):
        problem = problem_of(*rare(120, seed=seed, gap=0), 1)
        run = trained(problem, "logistic", threshold="auto", degree=3)
        share = problem.data.codes[problem.validation].mean()
        gains.append(np.nan_to_num(run.curves["f1"][-1, VALIDATION]) - 2 * share / (1 + share))
    assert np.mean(gains) < 0.01


@pytest.mark.parametrize("threshold", [0.3, "auto"])
def test_a_sweep_scores_each_cell_as_if_it_ran_alone(threshold):
    problem = problem_of(*rare())
    candidates = [Settings("knn", k=k, threshold=threshold) for k in (3, 10, 40)]
    for cell in finish(score_cells(validation_split(problem), candidates)):
        run = finish(registry.train(problem, cell.settings))
        assert cell.mean("f1") == run.curves["f1"][run.at(run.settings.k), VALIDATION]


@pytest.mark.parametrize("model", MODELS)
def test_an_adopted_threshold_gives_the_scores_that_were_shown(model):
    problem = problem_of(*rare(100))
    run = trained(problem, model)
    ranking = finish(evaluate_ranked(run.model, problem.data, problem.validation, 1))[1][1]
    for index in (1, len(ranking.hits) // 2, len(ranking.hits) - 1):
        again = trained(problem, model, threshold=ranking.level(index)).model
        called = again.predict(problem.data.X[problem.validation])
        assert called.sum() == ranking.hits[index] + ranking.false_alarms[index]


@pytest.mark.parametrize("model", ["knn", "svm"])
def test_the_script_repeats_a_balanced_run_with_a_threshold(model):
    settings = Settings(model, k=9, balance=True, threshold="auto")
    document = Document.of(problem_of(*rare(100)).data, settings, positive=0)
    run, names = finish(registry.train(document.problem(), settings)), {}
    exec(finish(script(document, run, 9 if model == "knn" else int(run.steps[-1]))), names)
    assert names["model"].threshold_ == run.model.cutoff.level
    assert (names["model"].predict(document.data.X) == run.model.predict(document.data.X)).all()


def test_thresholds_that_cannot_apply_are_refused():
    with pytest.raises(LcguiError, match="two classes"):
        KNNClassifier(threshold=0.3).fit(*rare(classes=3))
    for params in ({"threshold": 30}, {"threshold": "best"}, {"threshold": np.nan}):
        with pytest.raises(LcguiError, match="threshold"):
            LogisticClassifier(**params).fit(*rare())
    with pytest.raises(LcguiError, match="pos_label"):
        LogisticClassifier(pos_label=5).fit(*rare())


def test_four_ways_measures_chance_by_the_rare_class():
    X, y = rare(2500, gap=2.5)
    kept = (y == 0) | (np.arange(len(y)) % 8 == 0)
    problem = problem_of(X[kept], y[kept])
    result = finish(four_ways(problem, Settings(), "lam", (1e-4, 1e-3)))
    way = result.ways[-1]
    spread_over_all_samples = np.sqrt(way.delivered * (1 - way.delivered) / result.sizes[2])
    assert way.deviations[1] > 3 * spread_over_all_samples


def test_a_mistake_is_as_sure_as_the_support_for_the_class_that_was_predicted():
    problem = problem_of(*rare())
    model = trained(problem, "logistic", threshold=0.1).model
    found = finish(find_mistakes(model, problem.data, problem.validation))
    codes, support = model.predict_with_support(problem.data.X[problem.validation])
    assert found.confidence == pytest.approx(support[np.arange(len(codes)), codes])
    assert found.confidence.min() < 0.2
