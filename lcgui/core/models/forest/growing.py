"""Growing a forest a few trees at a time, so that it can be watched and cancelled."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lcgui.core.base import child_calls, threads
from lcgui.core.base.tasks import SLICE_SECONDS
from lcgui.core.learning.library import one_at_a_time
from lcgui.core.trees.declaration import FIRST_ROUNDS
from lcgui.core.trees.nodes import copied

_THREAD_SECONDS = 0.008
"""The least time for a tree that gains from threads. A smaller one is mostly Python."""
_MOST_DRAWN = 1000
"""The most samples whose part in each tree is kept. With more, their markers are too small."""


def grow(
    forest: Any, X: np.ndarray, y: np.ndarray, seconds_each: float, live: bool
) -> Iterator[dict[str, Any]]:
    """Yield the trees of `forest.fit(X, y)`.

    A forest draws each tree's seed from its random state in turn. So small forests that share one
    state have the same trees as one large forest.
    """
    left, cores = forest.n_estimators, 1
    if child_calls.serving and seconds_each > _THREAD_SECONDS:  # see `one_at_a_time`
        cores = threads.CORES
    most = cores * max(round((1 if cores == 1 else 5) * SLICE_SECONDS / seconds_each), 1)
    forest.set_params(random_state=np.random.RandomState(forest.random_state), n_jobs=cores)
    count, drawn = min(FIRST_ROUNDS if live else most, most), []
    while left:
        with one_at_a_time:
            forest.set_params(n_estimators=min(count, left)).fit(X, y)
        if live and X.shape[1] == 2 and len(X) <= _MOST_DRAWN:
            drawn += [np.bincount(rows, minlength=len(X)) for rows in forest.estimators_samples_]
        yield {"trees": copied(forest.estimators_), "drawn": tuple(drawn)}
        left, count = left - forest.n_estimators, most
