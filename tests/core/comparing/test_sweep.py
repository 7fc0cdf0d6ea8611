import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import cross_validation, folds, sweep
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.learning import evaluation, registry, settings_text
from lcgui.core.learning.settings import PARAMS, Settings


def folded(X, codes, count=3):
    data = Dataset(X, np.asarray(codes, np.int32), list(range(max(codes) + 1)))
    return finish(folds.cross_validation(Problem.whole(data), count))


@pytest.fixture(scope="module")
def moons():
    return folded(*make_moons(150, noise=0.3, random_state=0))


def test_choosing_k_and_metric_equals_grid_search(moons):
    axes = {"k": (1, 5, 15), "metric": ("l1", "l2")}
    result = finish(sweep.sweep(moons, Settings("knn"), axes))
    search = GridSearchCV(
        KNeighborsClassifier(),
        {"n_neighbors": axes["k"], "p": (1, 2)},
        scoring="f1",
        cv=StratifiedKFold(3, shuffle=True, random_state=0),
    ).fit(moons.data.X, moons.data.codes)
    assert result.means.ravel() == pytest.approx(search.cv_results_["mean_test_score"])
    assert result.stds.ravel() == pytest.approx(search.cv_results_["std_test_score"])
    assert result.best is result.cells[search.best_index_]


@pytest.mark.parametrize(
    ("settings", "axes"),
    [
        (Settings(solver="bgd"), {"iterations": (300, 1, 20), "lam": (0, 0.5)}),
        (Settings(iterations=30), {"solver": ("sgd", "lbfgs"), "iterations": (2, 400)}),
        (Settings("svm", solver="sgd"), {"iterations": (1, 9), "batch_size": (1, 8)}),
        (Settings("boosted", iterations=30), {"rounds": (1, 3, 12), "degree": (1, 2)}),
        (Settings(), {"model": ("knn", "softmax")}),
    ],
)
@pytest.mark.parametrize("slice_seconds", [0, 1])
def test_every_cell_equals_a_run_of_its_own(moons, settings, axes, slice_seconds, monkeypatch):
    """When a slice has no time, cells are scored from runs that are still under way."""
    for module in ("linear.fitting", "models.boosted.training"):
        monkeypatch.setattr(f"lcgui.core.{module}.SLICE_SECONDS", slice_seconds)
    for cell in finish(sweep.sweep(moons, settings, axes)).cells:
        problem = moons.problem(2)
        run = finish(registry.train(problem, cell.settings, curves=False))
        alone = finish(evaluation.evaluate(run.model, moons.data, problem.validation, 1))
        assert cell.folds[2] == alone.scores
        assert len(cell.folds) == 3


def test_iterations_and_rounds_share_one_run():
    combined = sweep.candidates(Settings("boosted"), {"rounds": (5, 20, 10), "lam": (0, 1)})
    assert [(run.rounds, run.lam) for run in cross_validation.shared_runs(combined)] == [
        (20, 0),
        (20, 1),
    ]


def test_a_cell_that_diverges_fails_alone(moons):
    axes = {"step_size": (0.1, 1e9), "iterations": (3, 500)}
    result = finish(sweep.sweep(moons, Settings(), axes))
    assert [cell.remark for cell in result.cells] == ["", "", "unstable", "diverged"]
    assert np.isnan(result.means).tolist() == [[False, False], [False, True]]
    assert result.best.settings.step_size == 0.1
    assert "step size" in result.failure_note


def test_a_cell_that_cannot_be_trained_fails_alone(moons):
    settings = Settings("network", iterations=5)
    result = finish(sweep.sweep(moons, settings, {"solver": ("lbfgs", "bgd")}))
    assert [cell.failed for cell in result.cells] == [True, False]
    assert "L-BFGS" in result.cells[0].message


def test_results_fill_in_and_progress_only_rises(moons):
    reports = []
    finish(sweep.sweep(moons, Settings(solver="bgd"), {"lam": (0, 0.1, 1)}), reports.append)
    scored = [sum(len(cell.folds) for cell in report.partial.cells) for report in reports]
    assert sorted(set(scored)) == list(range(9))
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    midway = reports[scored.index(4)].partial
    assert midway.best is midway.cells[0]
    assert "on 2 of 3 folds" in midway.verdict


@pytest.mark.parametrize("settings", [Settings(), Settings("knn", k=5, standardize=True)])
def test_nothing_leaks_on_pure_noise(settings):
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 300))
    X[random.random(X.shape) < 0.2] = np.nan
    splits = folded(X, random.permutation(400) % 2, 5)
    result = finish(sweep.sweep(splits, settings, {"standardize": (True,)}, "accuracy"))
    assert result.means[0] == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("model", ["knn", "logistic"])
def test_a_class_of_two_samples_runs_under_five_folds(model):
    X = np.r_[np.arange(20.0), 100, 101][:, None]
    splits = folded(X, [0] * 20 + [1] * 2, 5)
    (cell,) = finish(sweep.sweep(splits, Settings(model), {"standardize": (True,)})).cells
    assert cell.mean("accuracy") == 1
    assert cell.mean("f1") == pytest.approx(2 / 5)


@pytest.mark.parametrize(
    ("settings", "axes", "cause"),
    [
        (Settings(), {"k": (1, 2)}, "model Logistic"),
        (Settings(solver="lbfgs"), {"step_size": (1, 2)}, "solver L-BFGS"),
        (Settings(), {"lam": (1,), "degree": (1,), "iterations": (1,)}, "one or two"),
        (Settings(), {"lam": range(1000), "iterations": range(1, 1000)}, "at most"),
    ],
)
def test_a_senseless_sweep_is_refused(settings, axes, cause):
    with pytest.raises(LcguiError, match=cause):
        sweep.candidates(settings, axes)


def test_typed_values():
    assert sweep.parse_values("k", " 1, 3 5,3,") == (1, 3, 5)
    assert sweep.parse_values("step_size", "auto,1e-2") == (None, 0.01)
    for text in ("", "1,two", "0"):
        with pytest.raises(LcguiError):
            sweep.parse_values("k", text)


@pytest.mark.parametrize("model", PARAMS["model"].choices)
def test_every_parameter_has_suggestions_that_read_back(moons, model):
    for name in registry.learner(model).params:
        values = sweep.suggestions(name, moons.data, model)
        assert len(values) > 1
        typed = ", ".join(settings_text.value_text(name, value) for value in values)
        assert sweep.parse_values(name, typed) == values


def test_spacing():
    cases = [(1, 2, 3), (0.001, 0.1), (0, 1, 2), (0, 0.001, 1), ("l1", "l2"), (False, True), (1,)]
    assert list(map(sweep.spacing, cases)) == ["linear", "log", "linear", None, None, None, None]


def test_progress_only_grows_and_a_cell_that_cannot_be_trained_fails_alone(moons):
    grid = [
        Settings(model, solver="bgd", rounds=2, iterations=count)
        for model in ("boosted", "logistic")
        for count in (5, 15)
    ] + [Settings("network", solver="lbfgs")]
    seen = []
    cells = finish(cross_validation.score_cells(moons, grid), lambda now: seen.append(now.fraction))
    assert len(seen) > 1 and seen == sorted(seen)
    assert [cell.failed for cell in cells] == [False] * 4 + [True]
    assert list(cells) == [finish(cross_validation.score_cells(moons, [each]))[0] for each in grid]


@pytest.mark.parametrize(("samples", "warm"), [(2000, True), (22_000, False)])
def test_a_grid_has_warm_starts_unless_the_data_is_large(samples, warm):
    X = np.random.default_rng(0).normal(size=(samples, 100))
    problem = Problem.whole(Dataset(X, np.arange(samples, dtype=np.int32) % 2, [0, 1]))
    run = finish(registry.train(problem, Settings("logistic"), curves=False))
    assert run.status == "converged"
    assert (registry.learner("logistic").next_problem(problem, run).start is not None) == warm
