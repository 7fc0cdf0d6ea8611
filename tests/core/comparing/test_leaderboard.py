from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import cross_validation, folds, sweep
from lcgui.core.comparing.leaderboard import tuning
from lcgui.core.comparing.leaderboard.board import Entry
from lcgui.core.comparing.rankings import from_support
from lcgui.core.data import scores
from lcgui.core.data.dataset import Dataset, ReadOptions
from lcgui.core.data.problem import Problem
from lcgui.core.document import Document
from lcgui.core.features import image, pictures
from lcgui.core.features.image import hog
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.linear import prepared


def folded(classes=2, **more):
    X, y = make_classification(120, 6, n_informative=4, n_classes=classes, random_state=0, **more)
    data = Dataset(X, y.astype(np.int32), list(range(classes)))
    return finish(folds.cross_validation(Problem.whole(data, 1 if classes == 2 else None), 3))


def peer(estimator, splits, scoring):
    scaled, data = make_pipeline(StandardScaler(), estimator), splits.data
    return cross_val_score(scaled, data.X, data.codes, cv=splits.pairs, scoring=scoring)


@pytest.fixture(scope="module")
def splits():
    return folded()


@pytest.fixture(scope="module")
def board(splits):
    return finish(tuning.leaderboard(splits))


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(2, 4), st.sampled_from([1, 3, 1000]))
def test_ranking_scores_equal_scikit_learns(seed, classes, levels):
    random = np.random.default_rng(seed)
    actual, support = random.permutation(30) % classes, random.integers(levels, size=(30, classes))
    own, positive = np.eye(classes)[actual], 0 if classes == 2 else None
    found = from_support(actual, np.arange(classes), support, positive)
    if classes == 2:
        own, support = own[:, 0], support[:, 0]
    expected = {"auc": roc_auc_score(own, support), "ap": average_precision_score(own, support)}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("classes", "score", "scoring"),
    [(2, "auc", "roc_auc"), (2, "ap", "average_precision"), (3, "auc", "roc_auc_ovr")],
)
def test_sweeps_rank_as_scikit_learn_does(classes, score, scoring):
    splits = folded(classes)
    knn = finish(sweep.sweep(splits, Settings("knn"), {"k": (3, 9)}, score))
    expected = peer(KNeighborsClassifier(3), splits, scoring)
    assert knn.cells[0].values(score) == pytest.approx(expected)
    linear = Settings("logistic" if classes == 2 else "softmax")
    (cell,) = finish(sweep.sweep(splits, linear, {"lam": (0.1,)}, score)).cells
    expected = peer(LogisticRegression(C=1 / (0.1 * 80), tol=1e-8), splits, scoring)
    assert cell.values(score) == pytest.approx(expected, abs=2e-3)
    assert "undefined" not in knn.baseline


def test_neighbours_shared_between_folds_rank_alike():
    X = np.random.default_rng(0).normal(size=(150, 300))
    data = Dataset(X, (X[:, :40].sum(1) > 0).astype(np.int32), [0, 1])
    splits = finish(folds.cross_validation(Problem.whole(data, 1), 3))
    result = finish(sweep.sweep(splits, Settings("knn", standardize=False), {"k": (5, 9)}, "auc"))
    expected = cross_val_score(
        KNeighborsClassifier(), X, data.codes, cv=splits.pairs, scoring="roc_auc"
    )
    assert result.cells[0].values("auc") == pytest.approx(expected)


def test_a_sweep_ranks_nothing_unless_asked(splits, monkeypatch):
    monkeypatch.delattr("lcgui.core.comparing.cross_validation.from_support")
    result = finish(sweep.sweep(splits, Settings(), {"model": ("knn", "logistic")}))
    assert [tuple(cell.folds[0]) for cell in result.cells] == [scores.SCORES] * 2


def test_each_row_is_the_best_of_its_grid_trained_from_zero(splits, board):
    assert {entry.model for entry in board.entries} == {"baseline", *registry.learners()}
    for entry in board.entries[1:]:
        cold = finish(
            cross_validation.score_cells(splits, tuning.grid_settings(entry.model, splits.data))
        )
        assert entry.mean("f1") == pytest.approx(max(x.mean("f1") for x in cold), abs=0.01)
        (alone,) = finish(cross_validation.score_cells(splits, [entry.settings]))
        assert entry.values("f1") == pytest.approx(alone.values("f1"))
        assert entry.status == "converged" or not registry.learner(entry.model).convex
    assert board.best.mean("f1") == max(entry.mean("f1") for entry in board.entries)
    assert board.entries[0].mean("auc") == 0.5


def test_the_next_lambda_starts_from_the_last_with_the_same_terms(splits):
    problem, kind = splits.problem(0), registry.learner("logistic")
    cold = finish(registry.train(problem, Settings(lam=0.01), curves=False))
    terms = finish(prepared.prepare(problem, 1, True))
    following = kind.next_problem(problem, finish(registry.train(problem, Settings(lam=0.03))))
    warm = finish(registry.train(following, Settings(lam=0.01), curves=False))
    assert finish(prepared.prepare(following, 1, True)) is terms
    assert warm.curves["loss"][0, 0] < cold.curves["loss"][0, 0]
    assert warm.model.coef == pytest.approx(cold.model.coef, abs=1e-3)


def test_noise_is_judged_by_the_corrected_t_test(board):
    gaps = np.array([0.01, 0.02, 0.04])
    edge = stats.t.ppf(0.975, 2) * np.sqrt((1 / 3 + 40 / 80) * gaps.var(ddof=1))
    for times, standing in ((0.99, "could be chance"), (1.01, "better"), (-1.01, "worse")):
        values = board.best.values("f1") + gaps - gaps.mean() + times * edge
        reference = Entry("rbf_svm", folds=tuple({"f1": value} for value in values))
        joined = replace(board, entries=(*board.entries, reference))
        assert (joined.standing(reference), joined.best) == (standing, board.best)


def test_a_failure_stays_in_its_row(splits, monkeypatch):
    def refuse(*_):
        raise LcguiError("No room.")

    monkeypatch.setattr(type(registry.learner("svm")), "train", refuse)
    board = finish(tuning.leaderboard(splits, models=["knn", "svm"]))
    assert [entry.model for entry in board.entries if not entry.folds] == ["svm"]
    assert board.readable()[1][-1][:4] == ["SVM", "No room.", "", "failed"]


def test_a_damaged_leaderboard_is_refused(board):
    with pytest.raises(LcguiError, match="damaged"):
        replace(board, entries=(Entry("knn", folds=({},)),))


def test_pictures_are_tried_as_each_available_feature(monkeypatch):
    monkeypatch.setattr(image, "names", lambda: ("hog", "pixels"))
    monkeypatch.setattr(registry, "learners", lambda knn=registry.learner("knn"): {"knn": knn})  # noqa: B008
    images = np.random.default_rng(0).integers(255, size=(12, 16, 16), dtype=np.uint8)
    options = ReadOptions(features="pixels")
    data = finish(pictures.dataset_from_images(images, np.arange(12) % 2, [0, 1], options))
    splits = finish(folds.cross_validation(Problem.whole(data), 2))
    board = finish(tuning.leaderboard(splits))
    assert [entry.features for entry in board.entries] == ["", "pixels", "hog"]
    entry = board.entries[2]
    opened = tuning.with_entry_model(Document.of(data), entry, finish(tuning.data_for(entry, data)))
    assert (opened.data.layout.kind, opened.settings) == ("hog", entry.settings)
    monkeypatch.setattr(hog, "FEATURE", replace(hog.FEATURE, libraries=("not_installed",)))
    board = finish(tuning.leaderboard(splits))
    assert [entry.features for entry in board.entries] == ["", "pixels"]
    assert "HOG" in board.notes[0]


def test_a_row_that_would_take_too_long_runs_only_if_it_is_asked_for(splits, monkeypatch):
    monkeypatch.setattr(tuning, "MOST_SECONDS", 0)
    board = finish(tuning.leaderboard(splits))
    skipped = {x.model for x in board.entries if board.standing(x) == "not run"}
    assert skipped == {"tree", "forest", "gradient_boosting", "rbf_svm", "naive_bayes"}
    assert finish(tuning.leaderboard(splits, models=["tree"])).best.model == "tree"


def test_a_row_trained_by_scikit_learn_has_its_scores(board, splits):
    entry = next(x for x in board.entries if x.model == "rbf_svm")
    expected = peer(SVC(C=entry.settings.c, gamma=entry.settings.gamma), splits, "f1")
    assert entry.values("f1") == pytest.approx(expected)


@pytest.mark.parametrize("model", ["tree", "logistic"])
def test_hopeless_settings_are_dropped_and_the_best_has_every_fold(model):
    X, y = make_classification(1500, 6, n_informative=4, class_sep=1.5, random_state=0)
    data = Dataset(X, y.astype(np.int32), [0, 1])
    five = finish(folds.cross_validation(Problem.whole(data, 1), 5))
    grid = [Settings(model, degree=2, max_depth=8), Settings(model, lam=1e6, min_leaf=1000)]
    good, hopeless = finish(cross_validation.score_cells(five, grid, best_by="accuracy"))
    every = finish(cross_validation.score_cells(five, grid))
    assert (len(good.folds), len(hopeless.folds), len(every[1].folds)) == (5, 1, 5)
    assert good.values("accuracy") == pytest.approx(every[0].values("accuracy"))


def test_tuning_finds_balancing_for_a_rare_class(splits):
    assert "balance" not in registry.learner("logistic").grid(splits.data)
    board = finish(tuning.leaderboard(folded(weights=[0.85]), "recall", models=["logistic"]))
    assert next(x for x in board.ranked if "balance" in x.params).params["balance"] is True


def test_a_choice_that_has_not_converged_trains_longer(splits, monkeypatch):
    grid = {"iterations": (100,), "lam": (1.0,)}
    monkeypatch.setattr(registry, "learners", lambda svm=registry.learner("svm"): {"svm": svm})  # noqa: B008
    monkeypatch.setattr(type(registry.learner("svm")), "grid", lambda *_: grid)
    best = finish(tuning.leaderboard(splits)).best
    assert (best.status, best.params) == ("converged", {"iterations": 400, "lam": 1.0})


def test_if_the_leader_fails_late_a_dropped_setting_gets_every_fold(splits, monkeypatch):
    kind = type(registry.learner("tree"))
    usual = kind.train

    def train(self, problem, chosen, curves):
        if chosen.min_leaf == 1 and np.array_equal(problem.train, splits.pairs[2][0]):
            raise LcguiError("No room.")
        return usual(self, problem, chosen, curves)

    monkeypatch.setattr(kind, "train", train)
    monkeypatch.setattr(kind, "grid", lambda *_: {"min_leaf": (1, 1000)})
    best = finish(tuning.leaderboard(splits, "accuracy", models=["tree"])).best
    assert (best.params, len(best.folds)) == ({"min_leaf": 1000}, 3)
