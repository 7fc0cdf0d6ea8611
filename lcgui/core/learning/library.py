"""Fitting with scikit-learn: within limits that are checked first, and so that it can be cancelled.

A *fit* is a generator function that calls scikit-learn, and yields the model, or its parts, as our
own arrays. It must be defined at the top of a module, since it may run in another process.
"""

import threading
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import cache
from typing import Any, TypeVar

import numpy as np

from lcgui.core.base import child_calls, clock, limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import BLOCK_VALUES, Preprocessor, in_blocks

T = TypeVar("T")

LONGEST_CALL_SECONDS = 0.7
"""The longest call that is made in this process, where cancelling has to wait for its end."""
one_at_a_time = threading.Lock()
"""Hold this around a fit that uses joblib. Two at once would empty the filters of `warnings`."""
_import_lock = threading.Lock()


@cache
def load() -> Any:
    """Import scikit-learn's models, and return the controller of their OpenMP threads."""
    with _import_lock, clock.stopped():  # its modules cannot be imported by two threads at once
        import sklearn.ensemble
        import sklearn.naive_bayes
        import sklearn.svm  # noqa: F401
        from threadpoolctl import ThreadpoolController

    warnings.filterwarnings("ignore", "The number of unique classes", UserWarning)
    return ThreadpoolController().select(user_api="openmp")


def samples(
    problem: Problem, preprocessor: Preprocessor, dtype: type = np.float64
) -> Task[tuple[np.ndarray, np.ndarray]]:
    """Return the training rows as scikit-learn gets them: their terms, and labels from 0."""
    data, rows = problem.data, problem.train
    size = len(rows), preprocessor.terms
    what = f"Training on {size[0]:,} samples of {size[1]:,} features"
    limits.check_memory(what, 2 * np.dtype(dtype).itemsize * size[0] * size[1], "Use fewer.")
    X: np.ndarray = np.empty(size, dtype)
    block = max(BLOCK_VALUES // size[1], 1)
    yield from in_blocks(
        lambda part: preprocessor.write(data.X, rows[part], X[part]), len(X), block
    )
    return X, problem.classes.searchsorted(data.codes[rows])


def parts(
    fit: Callable[..., Iterator[T]], arguments: tuple[Any, ...], here: bool
) -> Generator[T | None, None, None]:
    """Yield what a fit yields, and None now and then while it is busy.

    Unless it runs `here`, it runs in another process.
    """
    return _fitting(fit, arguments) if here else child_calls.items(_fitting, fit, arguments)


def whole(fit: Callable[..., Iterator[T]], arguments: tuple[Any, ...], seconds: float) -> Task[T]:
    """Run a fit that yields once. Its progress is a guess from the estimated `seconds`."""
    found, began = [], clock.now()
    with closing(parts(fit, arguments, seconds < LONGEST_CALL_SECONDS)) as fitting:
        for part in fitting:
            if part is None:
                yield Progress(guessed_share(clock.now() - began, seconds), 1, "Training")
            else:
                found.append(part)
    return found[0]


def input_for(estimator: Any, X: np.ndarray) -> Any:
    """Return samples as a fitted estimator wants them: with its features' names, if it has any."""
    if (names := getattr(estimator, "feature_names_in_", None)) is None:
        return X
    import pandas as pd

    return pd.DataFrame(X, columns=names)


def guessed_share(spent: float, estimate: float) -> float:
    """Return the share of some work that is done. It slows down, in case the estimate is low."""
    return spent / (spent**2 + estimate**2) ** 0.5


def _fitting(
    fit: Callable[..., Iterator[T]], arguments: tuple[Any, ...]
) -> Generator[T, None, None]:
    openmp, fitting = load(), fit(*arguments)
    from sklearn import config_context

    while True:
        # One OpenMP thread, since more would spin, and make the sums depend on their number.
        with openmp.limit(limits=1), config_context(skip_parameter_validation=True):
            try:
                with np.errstate(all="ignore"):
                    part = next(fitting, None)
            except LcguiError:
                raise
            except ValueError as error:
                raise LcguiError(f"scikit-learn could not train this: {error}") from error
        if part is None:
            return
        yield part
