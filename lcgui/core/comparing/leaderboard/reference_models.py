"""Scores scikit-learn's RBF SVM and gradient boosting, as references for lcgui's own models.

They cannot be paused, so they run in a process of their own, which cancelling ends.
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import numpy as np

from lcgui.core.base import processes
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import SLICE_SECONDS, Progress, Task
from lcgui.core.comparing.cross_validation import fold_scores
from lcgui.core.comparing.folds import Folds
from lcgui.core.comparing.leaderboard.board import Entry
from lcgui.core.data.problem import Problem
from lcgui.core.data.splits import Pair

NAMES = ("rbf_svm", "gradient_boosting")
_PROGRAM = f"from {__name__} import main; main()"
_WIDE = 200
"""Above this many features, boosting sorts each into fewer bins."""
_MOST_FEATURES = 400
"""The most features that boosting gets. Each takes as long, however few the samples."""


def most_rows(name: str, features: int, classes: int) -> tuple[int, int]:
    """Return how many of a fold's rows may train and be scored, so that it takes seconds."""
    scored = int(np.clip(25_000_000 // features, 200, 5_000))
    if name == "rbf_svm":
        return min(scored, 4_000), scored
    trees = classes if classes > 2 else 1
    most = min(3_000_000 // (min(features, _MOST_FEATURES) * trees), 25_000_000 // features)
    return int(np.clip(most, 300, 20_000)), scored


def _sample(rows: np.ndarray, codes: np.ndarray, most: int, seed: int) -> np.ndarray:
    """Draw about `most` rows, with the same share of every class, and never none of one."""
    if len(rows) <= most:
        return rows
    mixed = np.random.default_rng(seed).permutation(rows)
    classes = (mixed[codes[mixed] == code] for code in np.unique(codes[rows]))
    return np.sort(np.concatenate([x[: max(len(x) * most // len(rows), 1)] for x in classes]))


def _largest(pairs: Sequence[Pair]) -> list[int]:
    return [max(len(pair[side]) for pair in pairs) for side in (0, 1)]


def score(blank: Entry, seed: int, folds: Folds) -> Task[Entry]:
    data = folds.data
    most = most_rows(blank.model, data.features, int(np.count_nonzero(data.counts)))
    pairs = [
        (_sample(train, data.codes, most[0], seed), _sample(held, data.codes, most[1], seed))
        for train, held in folds.pairs
    ]
    used = np.unique(np.concatenate([rows for pair in pairs for rows in pair]))
    try:
        with tempfile.TemporaryDirectory(prefix="lcgui-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            for fold, pair in enumerate(pairs):
                train, held = (np.searchsorted(used, rows) for rows in pair)
                np.savez(folder / f"fold{fold}", train=train, held=held, y=data.codes[pair[0]])
            yield Progress(0, len(pairs))
            np.save(folder / "X", data.X if len(used) == data.samples else data.X[used])
            yield from _in_child(folder, blank.model, len(pairs), seed)
            each, seconds = [], 0.0
            for fold, pair in enumerate(pairs):
                problem = Problem(data, *pair, folds.positive)
                with np.load(folder / f"answer{fold}.npz") as answer:
                    ranking = problem.classes, answer["support"]
                    each.append(fold_scores(problem, answer["predicted"], ranking))
                    seconds += float(answer["seconds"])
    except OSError as error:
        raise LcguiError(f"It could not be run: {error.strerror or error}.") from error
    trained, scored = _largest(pairs)
    could_train, could_score = _largest(folds.pairs)
    sample = trained if trained < could_train else 0
    message = "reference model" + f", trained on {sample:,} samples" * bool(sample)
    if blank.model == "gradient_boosting" and data.features > _MOST_FEATURES:
        message += f", {_MOST_FEATURES} of the features"
    message += f", scored on {scored:,} per fold" * (scored < could_score)
    return replace(blank, folds=tuple(each), seconds=seconds, message=message, sample=sample)


def _in_child(folder: Path, name: str, folds: int, seed: int) -> Task[None]:
    arguments = folder, name, folds, seed
    with (
        (folder / "errors").open("wb") as errors,
        processes.start(
            _PROGRAM, *arguments, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors
        ) as child,
    ):
        try:
            while child.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(SLICE_SECONDS)
                yield Progress(len(list(folder.glob("answer*"))), folds)
        finally:
            child.kill()
    if child.returncode:
        lines = (folder / "errors").read_text(errors="replace").strip().splitlines()
        raise LcguiError(f"scikit-learn failed: {lines[-1] if lines else 'it was stopped.'}")


def _some_features(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Choose features: half by their F score, and half at random, since the best may be alike."""
    from sklearn.feature_selection import f_classif

    X = X.astype(np.result_type(X, np.float32))
    with warnings.catch_warnings(action="ignore"):  # of constant and empty columns
        X -= np.nanmean(X, 0)
        f_scores = f_classif(np.nan_to_num(X, copy=False), y)[0]
    best, rest = np.split(np.argsort(-f_scores, kind="stable"), [_MOST_FEATURES // 2])
    drawn = np.random.default_rng(seed).choice(rest, _MOST_FEATURES - len(best), replace=False)
    return np.sort(np.concatenate([best, drawn]))


def _answer(name: str, X: np.ndarray, y: np.ndarray, held: np.ndarray, seed: int) -> tuple:
    """Fit a model, and return its predicted codes and each class's support for `held`."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    if name == "gradient_boosting" and X.shape[1] > _MOST_FEATURES:
        columns = _some_features(X, y, seed)
        X, held = X[:, columns], held[:, columns]
    with np.errstate(invalid="ignore"):
        scaler = StandardScaler()
        X, held = scaler.fit_transform(X), scaler.transform(held)
    for part in (X, held):
        part[np.isnan(part)] = 0
    if name == "gradient_boosting":
        # Early stopping would set rows aside, and fails on a class of one.
        bins = 32 if X.shape[1] > _WIDE else 255
        trees = HistGradientBoostingClassifier(
            max_bins=bins, early_stopping=False, random_state=seed
        ).fit(X, y)
        return trees.predict(held), trees.predict_proba(held)
    # The same as SVC() with its own kernel, which is many times slower on wide data.
    gamma = 1 / (float(np.einsum("ij,ij->i", X, X).mean()) or 1)
    machine = SVC(kernel="precomputed").fit(rbf_kernel(X, gamma=gamma), y)
    near = rbf_kernel(held, X, gamma=gamma)
    support = machine.decision_function(near)
    if support.ndim == 1:
        support = np.column_stack([-support, support])
    return machine.predict(near), support


def main() -> None:
    """Score every fold. This runs in the child process."""
    import sklearn.ensemble  # noqa: F401 (so that the limit finds its OpenMP, and it is not timed)
    from threadpoolctl import threadpool_limits

    folder, name, folds, seed = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
    threadpool_limits(1, "openmp")  # its threads spin, and would crowd out the window
    X = np.load(folder / "X.npy", mmap_mode="r")
    for fold in range(folds):
        given, began = np.load(folder / f"fold{fold}.npz"), perf_counter()
        predicted, support = _answer(name, X[given["train"]], given["y"], X[given["held"]], seed)
        seconds = perf_counter() - began
        np.savez(folder / f"answer{fold}", predicted=predicted, support=support, seconds=seconds)
