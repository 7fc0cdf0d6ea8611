"""The linear models beside NumPy and scikit-learn, and at the sizes that the window uses."""

import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.datasets import make_blobs, make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.harness import Row, beside, full_size_pedestrians, public_data, race
from lcgui.core import LogisticClassifier, SoftmaxClassifier, SVMClassifier, load_dataset
from lcgui.core.base.tasks import finish
from lcgui.core.base.threads import CORES, run_blocks, serial_blas
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.features.terms import TERMS
from lcgui.core.learning import registry
from lcgui.core.learning.run import TRAIN, Run
from lcgui.core.learning.settings import Settings

LAM = 1e-3
SOLVERS = ("lbfgs", "newton-cg")
"""The solvers of `LogisticRegression` that are tried. The quicker one counts."""


def train(problem: Problem, curves: bool = False, **settings) -> Run:
    return finish(registry.train(problem, Settings(**settings), curves))


def held_out(data: Dataset) -> Problem:
    return Problem(data, *splits.holdout(splits.holdout_ranks(data.codes), 0.2))


def in_the_window() -> Iterator[Row]:
    X, y = make_blobs(500, centers=3, cluster_std=3, center_box=(-5, 5), random_state=0)
    problem = held_out(Dataset(X / 12, y.astype(np.int32), [0, 1, 2]))
    grid = Grid((-1, 1, -1, 1), (1000, 1000))
    for degree in (1, 6):
        for solver in ("bgd", "sgd", "lbfgs", "momentum", "adam"):
            job = partial(train, problem, True, model="softmax", solver=solver, degree=degree)
            name = f"softmax by {solver} with curves, 500 points, degree {degree}"
            yield Row(name, *race(job, turns=10))
        for kind in ("softmax", "logistic", "boosted"):
            model = train(problem, model=kind, degree=degree).model
            (seconds,) = race(lambda model=model: finish(model.regions(grid)), turns=10)
            yield Row(f"{kind} regions, 1000 x 1000, degree {degree}", seconds)
    for solver in ("bgd", "lbfgs"):
        job = partial(train, problem, True, model="boosted", solver=solver)
        name = f"AdaBoost by {solver} with curves, 500 points"
        yield Row(name, *race(job, turns=10))
    model = train(problem, model="softmax", terms=TERMS).model
    (seconds,) = race(lambda: finish(model.regions(grid)), turns=10)
    yield Row("softmax regions, 1000 x 1000, all nine chosen terms", seconds)


def descent(data: Dataset) -> Iterator[Row]:
    problem, count = Problem.whole(data), 60
    Z, y = StandardScaler().fit_transform(data.X.astype(float)), data.codes
    Z32 = Z.astype(np.float32)

    def plain_numpy() -> None:
        w, b = np.zeros(data.features), 0.0
        for _ in range(count):
            slopes = (1 / (1 + np.exp(-(Z @ w + b))) - y) / len(y)
            w -= 0.01 * (slopes @ Z + LAM * w)
            b -= 0.01 * slopes.sum()

    def read_once() -> None:
        parts = np.array_split(Z32.ravel(), CORES)
        with serial_blas():
            for _ in range(count):
                run_blocks(lambda part: parts[part].dot(parts[part]), CORES)

    bgd = partial(train, step_size=0.01, iterations=count)
    # NumPy goes last, since its threads spin on for a while and would slow whatever came next.
    times = race(partial(bgd, problem), read_once, turns=5) + race(plain_numpy, warm=False)
    ours, read, peer = np.divide(times, count)
    yield Row("BGD iteration, pedestrians", ours, peer, "NumPy float64")
    yield Row("BGD iteration, pedestrians", ours, read, "reading the matrix")

    split = held_out(data)
    bgd(split, True)
    live, bare = race(partial(bgd, split, True), partial(bgd, split), turns=5)
    yield Row("BGD with live curves, pedestrians", live, bare, "without curves")

    passes = 20
    competitor = SGDClassifier(
        "log_loss", alpha=LAM, learning_rate="constant", eta0=1e-4, max_iter=passes, tol=None
    )
    sgd = partial(train, problem, solver="sgd", step_size=1e-4, iterations=passes)
    ours, peer = np.divide(race(sgd, lambda: competitor.fit(Z32, y)), passes)
    yield Row("SGD pass, pedestrians", ours, peer, "SGDClassifier float32")


def to_the_same_loss(name: str, data: Dataset, kind: str, lam: float) -> Row:
    """Time just the iterations that bring each side within 0.1% of the least loss."""
    Z = StandardScaler().fit_transform(data.X.astype(np.float32))
    problem = Problem.whole(replace(data, X=Z))
    best = train(problem, model=kind, lam=lam)
    losses = best.curves["loss"][:, TRAIN]
    goal = 1.001 * losses[-1]

    def theirs(solver: str, iterations: int) -> LogisticRegression:
        C = 1 / (lam * len(Z))
        return LogisticRegression(C=C, solver=solver, max_iter=iterations, tol=0).fit(Z, data.codes)

    def shortest_fit(solver: str) -> Callable[[], object]:
        """Return the peer's fit with the fewest iterations that reach the goal."""

        def reaches(iterations: int) -> bool:
            competitor = theirs(solver, iterations)
            model = best.model.with_input_weights(competitor.coef_, competitor.intercept_)
            return model.objective(Z, data.codes, lam) <= goal

        most = next(2**power for power in range(12) if reaches(2**power))
        return partial(theirs, solver, bisect_left(range(most), True, most // 2 + 1, key=reaches))

    needed = int(np.argmax(losses <= goal))
    ours, peer = beside(
        lambda: train(replace(problem), model=kind, lam=lam, iterations=needed),
        *[shortest_fit(solver) for solver in SOLVERS],
    )
    return Row(f"L-BFGS to the same loss, {name}", ours, peer, "scikit-learn float32")


def other_shapes() -> Iterator[Row]:
    """Time whole fits with the default settings, including standardising."""
    random = np.random.default_rng(0)
    for samples, features, classes in (
        (150, 4, 3),
        (2000, 60, 2),
        (1_000_000, 10, 2),
        (100, 50_000, 2),
        (20_000, 40, 31),
        (5000, 300, 31),
    ):
        y = np.arange(samples) % classes
        centres = random.normal(size=(classes, features)) * 2 / np.sqrt(features)
        X = centres[y] + random.normal(size=(samples, features)) + random.normal(size=(samples, 1))
        C, shape = 1 / (LAM * samples), f"{samples:,} x {features:,}, {classes} classes"
        ours = LogisticClassifier() if classes == 2 else SoftmaxClassifier()
        peers = [
            make_pipeline(StandardScaler(), LogisticRegression(C=C, solver=solver, max_iter=800))
            for solver in SOLVERS
        ]
        for action, args in (("fit", (X, y)), ("predict", (X,))):
            times = beside(*(partial(getattr(side, action), *args) for side in (ours, *peers)))
            yield Row(f"{action}, {shape}", *times, "LogisticRegression")


def svm_fit(name: str, X: np.ndarray, y: np.ndarray) -> Row:
    """Time the default SVM beside the quickest form of `LinearSVC`, including standardising.

    Only its hinge loss on two classes is our objective. Its other forms do a similar job.
    """
    classes = len(np.unique(y))
    C = (2 if classes == 2 else 1) / (LAM * len(y))
    forms = [LinearSVC(C=C, loss="hinge"), LinearSVC(C=C, dual=False)]
    if classes > 2:
        forms.append(LinearSVC(C=C, multi_class="crammer_singer"))
    sides = SVMClassifier(), *(make_pipeline(StandardScaler(), form) for form in forms)
    ours, *peers = race(*(partial(side.fit, X, y) for side in sides))
    shape = f"{len(y):,} x {X.shape[1]:,}, {classes} classes"
    return Row(f"SVM fit, {name} {shape}", ours, min(peers), "LinearSVC")


def svm() -> Iterator[Row]:
    for samples, features, classes in (
        (150, 4, 3),
        (2000, 60, 2),
        (45_000, 50, 2),
        (11_000, 16, 10),
        (20_000, 16, 26),
    ):
        X, y = make_classification(
            samples,
            features,
            n_informative=features * 3 // 4,
            n_redundant=features // 4,
            n_classes=classes,
            n_clusters_per_class=1,
            random_state=0,
        )
        yield svm_fit("synthetic", X, y)


def faces() -> Iterator[Row]:
    """Time training on synthetic faces.

    They are smooth shapes for each person, each picture and the light, plus some noise.
    """
    from scipy.ndimage import gaussian_filter

    random, y = np.random.default_rng(0), np.repeat(np.arange(40), 8)

    def shapes(count: int, size: float) -> np.ndarray:
        smooth = gaussian_filter(random.normal(size=(count, 112, 92)), (0, size, size))
        return smooth.reshape(count, -1) / smooth.std()

    X = 120 + 30 * shapes(1, 12) + 22 * shapes(40, 8)[y] + 18 * shapes(320, 5)
    X += 7 * random.normal(size=(320, 6)) @ shapes(6, 20) + 6 * random.normal(size=X.shape)
    X = X.clip(0, 255).astype(np.uint8)
    competitor = LogisticRegression(C=1 / (LAM * len(y)))
    ours, peer = SoftmaxClassifier(), make_pipeline(StandardScaler(), competitor)
    times = beside(partial(ours.fit, X, y), partial(peer.fit, X, y))
    mine, theirs = (
        log_loss(y, side.predict_proba(X)) + LAM / 2 * (weights**2).sum()
        for side, weights in ((ours, ours.coef_ * X.std(0)), (peer, competitor.coef_))
    )
    job = f"softmax, 320 synthetic faces of 10,304 pixels (loss {mine:.5f} against {theirs:.5f})"
    yield Row(job, *times, "LogisticRegression")


def run() -> Iterator[Row]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    yield from in_the_window()
    yield from other_shapes()
    yield from svm()
    yield from faces()
    pedestrians = load_dataset(full_size_pedestrians() / "all_train_data")
    yield from descent(pedestrians)
    yield to_the_same_loss("pedestrians", pedestrians, "logistic", LAM)
    cifar = load_dataset(public_data() / "cifar10" / "train.npz")
    yield to_the_same_loss("softmax on CIFAR", cifar, "softmax", 1.0)
