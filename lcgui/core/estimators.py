"""scikit-learn estimators for the models that the window and the command line train."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Bounds, Grid
from lcgui.core.data.problem import Problem
from lcgui.core.learning import chunked, registry, thresholds
from lcgui.core.learning.checks import require_two_features
from lcgui.core.learning.library import input_for
from lcgui.core.learning.run import TRAIN, Run
from lcgui.core.learning.settings import Settings
from lcgui.core.models.knn.model import fitting

_DTYPES = [np.float64, np.float32, np.uint8]


@contextmanager
def _as_our_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise LcguiError(str(error)) from error


class _Classifier(ClassifierMixin, BaseEstimator):
    """The checks and predictions that all the estimators share."""

    model_: Any
    pos_label: Any
    _finite: ClassVar[str | bool] = "allow-nan"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _problem(self, X: Any, y: Any, settings: Settings) -> Problem:
        with _as_our_errors():
            X, y = validate_data(
                self, X, y, order="C", dtype=_DTYPES, ensure_all_finite=self._finite
            )
            labels = np.unique(y)
            check_classification_targets(labels if len(labels) <= 20 else y)
        limits.check_size("The data", len(X), X.shape[1], len(labels))
        self.classes_ = labels
        data = Dataset(X, labels.searchsorted(y).astype(np.int32), labels.tolist())
        if self.pos_label is not None and self.pos_label not in data.classes:
            raise LcguiError(f"pos_label is {self.pos_label!r}, which is not among the labels.")
        positive = None if self.pos_label is None else data.classes.index(self.pos_label)
        problem = Problem.whole(data, positive)
        thresholds.require_two_classes(problem, settings)
        return problem

    @property
    def threshold_(self) -> float | None:
        """The threshold in force, whether given or chosen."""
        return self.model_.cutoff and self.model_.cutoff.level

    def _samples(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        with _as_our_errors():
            return validate_data(
                self, X, reset=False, dtype=_DTYPES, ensure_all_finite=self._finite
            )

    def predict(self, X: Any) -> np.ndarray:
        """Return (samples,) predicted labels."""
        X = self._samples(X)
        return self.classes_[self.model_.predict(X)]


class _Probabilities(_Classifier):
    """An estimator that has `predict_proba`."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return (samples, classes) probabilities, or shares of the vote."""
        X = self._samples(X)
        return self.model_.predict_with_support(X)[1]


class DeclaredClassifier(_Classifier):
    """An estimator for any kind of model, given by its name and a dictionary of settings."""

    def __init__(
        self, model: str = "logistic", settings: dict[str, Any] | None = None, pos_label: Any = None
    ) -> None:
        self.model = model
        self.settings = settings
        self.pos_label = pos_label

    def fit(self, X: Any, y: Any) -> Self:
        settings = Settings(self.model, **(self.settings or {}))
        problem = self._problem(X, y, settings)
        self.model_ = finish(registry.train(problem, settings, curves=False)).model
        return self


class KNNClassifier(_Probabilities):
    """k nearest neighbours: the nearest training samples vote, by the "l1" or "l2" distance."""

    def __init__(
        self,
        k: int = 1,
        metric: str = "l2",
        standardize: bool = False,
        threshold: float | str | None = None,
        pos_label: Any = None,
    ) -> None:
        self.k = k
        self.metric = metric
        self.standardize = standardize
        self.threshold = threshold
        self.pos_label = pos_label

    def fit(self, X: Any, y: Any) -> Self:
        params = self.get_params()
        del params["pos_label"]
        settings = Settings(model="knn", **params)
        self.model_ = finish(fitting(self._problem(X, y, settings), settings))
        self.model_.index.prefer_compiled()
        self.converged_ = True
        return self

    def kneighbors(self, X: Any, k: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return (samples, k) distances, and indices of training rows, nearest first."""
        X = self._samples(X)
        return self.model_.kneighbors(X, k)


class _Descending(_Classifier):
    """An estimator that a solver trains."""

    _model: ClassVar[str]
    _finite = False  # these models find infinite values as they go, which saves a pass

    def __init__(
        self,
        solver: str = "auto",
        step_size: float | None = None,
        iterations: int = 800,
        lam: float = 1e-3,
        batch_size: int = 1,
        degree: int = 1,
        standardize: bool = True,
        random_state: Any = 0,
        class_weight: Any = None,
        threshold: float | str | None = None,
        pos_label: Any = None,
        penalty: str = "l2",
        terms: str | Sequence[str] | None = None,
        momentum: float = 0.9,
        init: str = "zero",
    ) -> None:
        self.solver = solver
        self.step_size = step_size
        self.iterations = iterations
        self.lam = lam
        self.batch_size = batch_size
        self.degree = degree
        self.standardize = standardize
        self.random_state = random_state
        self.class_weight = class_weight
        self.threshold = threshold
        self.pos_label = pos_label
        self.penalty = penalty
        self.terms = terms
        self.momentum = momentum
        self.init = init

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train the model. Afterwards `converged_`, `status_` and `message_` say how it went."""
        params = self.get_params()
        seed = params.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = check_random_state(seed).randint(2**31 - 1)
        del params["pos_label"]
        by_class = params.pop("class_weight")
        balance = isinstance(by_class, str) and by_class == "balanced"
        settings = Settings(model=self._model, seed=seed, balance=balance, **params)
        problem = self._problem(X, y, settings)
        problem = replace(problem, weights=_weights(sample_weight, len(problem.train)))
        if by_class is not None and not balance:
            problem = replace(problem, class_weights=_class_weights(by_class, self.classes_))
        run = finish(registry.train(problem, settings, curves=False))
        self.model_, self.settings_, self.n_iter_ = run.model, run.settings, int(run.steps[-1])
        self.status_, self.message_ = run.status, run.message
        self.converged_ = run.status == "converged"
        self._describe(run)
        if run.status in ("unstable", "diverged"):
            warnings.warn(run.message, ConvergenceWarning, stacklevel=2)
        return self

    def _describe(self, run: Run) -> None:
        """Set the attributes that are particular to the kind of model."""
        raise NotImplementedError


def _weights(sample_weight: Any, samples: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    with _as_our_errors():
        weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    if weights.shape != (samples,):
        raise LcguiError(f"sample_weight has the shape {weights.shape}, for {samples:,} samples.")
    return weights


def _class_weights(class_weight: Any, classes: np.ndarray) -> np.ndarray:
    if not isinstance(class_weight, dict):
        raise LcguiError(f'class_weight must be None, "balanced" or a dict, not {class_weight!r}.')
    with _as_our_errors():
        return compute_class_weight(class_weight, classes=classes, y=classes)


class _Linear(_Descending):
    """An estimator whose scores are Wx + b."""

    def _describe(self, run: Run) -> None:
        self.coef_, self.intercept_ = self.model_.coef, self.model_.intercept
        self.loss_curve_ = run.curves["loss"][:, TRAIN].copy()
        self.loss_ = float(self.loss_curve_[-1])

    def decision_function(self, X: Any) -> np.ndarray:
        """Return (samples, classes) scores Wx + b.

        For two classes, return (samples,) the second class's score minus the first's.
        """
        X = self._samples(X)
        scores = self.model_.scores(X)
        if scores.shape[1] == 2:
            return scores[:, 1] - scores[:, 0]
        return scores[:, 0] if scores.shape[1] == 1 else scores


class LogisticClassifier(_Linear, _Probabilities):
    """Logistic regression: one weight vector for two classes, one against the rest for more."""

    _model = "logistic"


class SoftmaxClassifier(_Linear, _Probabilities):
    """Softmax regression: a row of weights for each class."""

    _model = "softmax"


class SVMClassifier(_Linear):
    """The linear support vector machine, with the hinge loss summed over the wrong classes."""

    _model = "svm"


class BoostedLogisticClassifier(_Descending, _Probabilities):
    """AdaBoost of at most `rounds` logistic models, which take the other parameters."""

    _model = "boosted"

    def __init__(
        self,
        rounds: int = 10,
        solver: str = "auto",
        step_size: float | None = None,
        iterations: int = 800,
        lam: float = 1e-3,
        batch_size: int = 1,
        degree: int = 1,
        standardize: bool = True,
        random_state: Any = 0,
        class_weight: Any = None,
        threshold: float | str | None = None,
        pos_label: Any = None,
        penalty: str = "l2",
        terms: str | Sequence[str] | None = None,
        momentum: float = 0.9,
    ) -> None:
        super().__init__(
            solver, step_size, iterations, lam, batch_size, degree, standardize, random_state,
            class_weight, threshold, pos_label, penalty, terms, momentum,
        )  # fmt: skip
        self.rounds = rounds

    def _describe(self, run: Run) -> None:
        self.votes_, self.errors_ = self.model_.votes, self.model_.errors


class NetworkClassifier(_Descending, _Probabilities):
    """A network of one to three `hidden` layers of "relu" or "tanh" units, with softmax on top."""

    _model = "network"

    def __init__(
        self,
        hidden: int | Sequence[int] = (16,),
        activation: str = "relu",
        solver: str = "auto",
        step_size: float | None = None,
        iterations: int = 800,
        lam: float = 1e-3,
        batch_size: int = 1,
        degree: int = 1,
        standardize: bool = True,
        random_state: Any = 0,
        class_weight: Any = None,
        threshold: float | str | None = None,
        pos_label: Any = None,
        penalty: str = "l2",
        terms: str | Sequence[str] | None = None,
        momentum: float = 0.9,
    ) -> None:
        super().__init__(
            solver, step_size, iterations, lam, batch_size, degree, standardize, random_state,
            class_weight, threshold, pos_label, penalty, terms, momentum,
        )  # fmt: skip
        self.hidden = hidden
        self.activation = activation

    def _describe(self, run: Run) -> None:
        layers, preprocessor = self.model_.layers(), self.model_.preprocessor
        self.coefs_ = [weights.T.copy() for weights, _ in layers]
        self.intercepts_ = [bias.copy() for _, bias in layers]
        self.coefs_[0] /= preprocessor.scale[:, None]
        self.intercepts_[0] -= preprocessor.mean @ self.coefs_[0]
        self.loss_curve_ = run.curves["loss"][:, TRAIN].copy()
        self.loss_ = float(self.loss_curve_[-1])


def decision_regions(
    model: Any, bounds: Bounds, shape: tuple[int, int] = (1000, 1000)
) -> np.ndarray:
    """Return (height, width) the index into `model.classes_` predicted at each pixel centre.

    `bounds` is (x0, x1, y0, y1), and row 0 is at y0. The model is one of lcgui's or one of
    scikit-learn's classifiers, fitted on two features.
    """
    if not (isinstance(model, BaseEstimator) and is_classifier(model)):
        raise LcguiError(f"Regions need a classifier, not a {type(model).__name__}.")
    check_is_fitted(model)
    require_two_features(getattr(model, "n_features_in_", 2))
    edges, sides = np.asarray(bounds), np.asarray(shape)
    if edges.shape != (4,) or edges.dtype.kind not in "fiu" or not np.isfinite(edges).all():
        raise LcguiError(f"The bounds must be four finite numbers (x0, x1, y0, y1), not {bounds}.")
    if sides.shape != (2,) or sides.dtype.kind not in "iu" or sides.min() < 1:
        raise LcguiError(f"The shape must be a height and a width of 1 or more, not {shape}.")
    height, width = sides.tolist()
    if height * width > limits.IMAGE_PIXELS:
        raise LcguiError(f"Regions have at most {limits.IMAGE_PIXELS:,} pixels, not {shape}.")
    grid = Grid(tuple(edges.astype(float).tolist()), (height, width))
    ours = model.model_ if isinstance(model, _Classifier) else registry.copy_of(model)
    return finish(ours.regions(grid) if ours else chunked.regions(_Coded(model), grid)).codes


class _Coded:
    """Any classifier, predicting indices into its `classes_`."""

    def __init__(self, model: Any) -> None:
        self._model, self.classes = model, np.argsort(model.classes_)

    def predict(self, X: np.ndarray) -> np.ndarray:
        labels = self._model.predict(input_for(self._model, X))
        return self.classes[np.searchsorted(self._model.classes_, labels, sorter=self.classes)]
