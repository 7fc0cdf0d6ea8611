"""The models that scikit-learn trains: their regions and predictions, beside its own `predict`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.bench_compare import synthetic
from benchmarks.harness import Row, race, scratch
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.examples import Recipe
from lcgui.core.data.grid import Grid
from lcgui.core.data.problem import Problem
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings
from lcgui.core.project import saved_models

MODELS = "tree", "forest", "gradient_boosting", "rbf_svm", "naive_bayes"


def both(data: Dataset, model: str) -> tuple[Any, Any]:
    """Return our model as it is after saving, and scikit-learn's, on all cores if it can be."""
    from sklearn.pipeline import make_pipeline

    run = finish(registry.train(Problem.whole(data), Settings(model), curves=False))
    saved_models.save(scratch() / "timed.model", run)
    steps = registry.learner(model).library_script(run, run.settings)
    peer = make_pipeline(*steps).fit(data.X, data.codes)
    if model == "forest":
        peer[-1].set_params(n_jobs=-1)
    if model == "rbf_svm":
        peer[-1].set_params(break_ties=False)  # which is quicker
    return saved_models.load(scratch() / "timed.model").model, peer


def regions(example: str, model: str) -> Row:
    data, grid = Document.example(Recipe(example, 500)).data, Grid((-1, 1, -1, 1), (1000, 1000))
    ours, peer = both(data, model)
    (mine,) = race(lambda: finish(ours.regions(grid)), turns=9)
    (theirs,) = race(partial(peer.predict, grid.points()), turns=2, warm=False)
    return Row(f"Regions, {model}, 500 points of {example}, 1M pixels", mine, theirs, "predict")


def predictions(model: str, samples: int, features: int, classes: int) -> Row:
    data = synthetic(samples + 50_000, features, classes)
    ours, peer = both(Dataset(data.X[:samples], data.codes[:samples], data.classes), model)
    X = data.X[samples:]
    times = race(partial(ours.predict_with_support, X), partial(peer.predict_proba, X))
    job = f"Predict 50,000 rows, {model} of {samples:,} × {features}, {classes} classes"
    return Row(job, *times, "predict_proba")


def run() -> Iterator[Row]:
    for model in MODELS:
        for example in ("moons", "five"):
            yield regions(example, model)
    for model in ("forest", "gradient_boosting"):
        yield predictions(model, 1000, 10, 2)
        yield predictions(model, 10_000, 30, 5)
