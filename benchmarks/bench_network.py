"""The network beside scikit-learn's `MLPClassifier`, and its regions."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Row, beside, public_data, race
from lcgui.core import NetworkClassifier, decision_regions, load_dataset
from lcgui.core.data.examples import Recipe

_PASSES = (2, 3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200)


def peer(hidden: tuple[int, ...], passes: int, **options) -> Pipeline:
    """Make an `MLPClassifier` that never stops early."""
    network = MLPClassifier(
        hidden, max_iter=passes, n_iter_no_change=passes, random_state=0, **options
    )
    return make_pipeline(StandardScaler(), network)


def matching_peer(ours: NetworkClassifier, samples: int) -> Pipeline:
    """Make a peer with the same layers, steps and penalty as a fitted network."""
    return peer(
        ours.hidden, ours.iterations, activation=ours.activation, alpha=ours.lam * samples,
        batch_size=samples, shuffle=False, learning_rate_init=ours.settings_.step_size,
    )  # fmt: skip


def on_points() -> Iterator[Row]:
    X, y = Recipe("spiral", 500).points()
    for hidden, activation in (((16,), "relu"), ((16,), "tanh"), ((16, 8), "relu")):
        ours = NetworkClassifier(hidden, activation).fit(X, y)
        theirs = matching_peer(ours, len(X))
        times = beside(partial(ours.fit, X, y), partial(theirs.fit, X, y))
        assert ours.score(X, y) >= theirs.score(X, y) - 0.01
        name = f"{' and '.join(map(str, hidden))} {activation} units"
        yield Row(f"{name}, 800 Adam steps on 500 points", *times, "MLPClassifier")
        (seconds,) = race(partial(decision_regions, ours, (-1, 1, -1, 1)), turns=10)
        yield Row(f"{name}, regions, 1000 x 1000", seconds)


def on_pictures() -> Iterator[Row]:
    train, test = (load_dataset(public_data() / "cifar10" / f"{x}.npz") for x in ("train", "test"))
    X, y = train.X.astype(np.float32), train.codes

    def quickest(make: Callable[[int], Any], accuracy: float) -> Callable[[], object]:
        """Return a fit with the fewest passes that reach a test accuracy."""
        tried = (make(passes).fit(X, y) for passes in _PASSES)
        return partial(next(x for x in tried if x.score(test.X, test.codes) >= accuracy).fit, X, y)

    for hidden, accuracy in (((16,), 0.36), ((100,), 0.41)):
        ours = quickest(lambda n, h=hidden: NetworkClassifier(h, iterations=n), accuracy)
        for how, batch in (("full batches", len(X)), ("batches of 200", 200)):
            times = beside(ours, quickest(partial(peer, hidden, batch_size=batch), accuracy))
            name = f"CIFAR sample, {hidden[0]} units, to a test accuracy of {accuracy}"
            yield Row(name, *times, f"MLPClassifier by {how}")


def run() -> Iterator[Row]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    yield from on_points()
    yield from on_pictures()
