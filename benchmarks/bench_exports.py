"""Saving and exporting, at a small, a usual and a large size."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import joblib
import pandas as pd
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import Row, race
from lcgui.core import project
from lcgui.core.base.tasks import finish
from lcgui.core.canvas.projection import Plane
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.document.view import Window
from lcgui.core.formats import export
from lcgui.core.learning import registry
from lcgui.core.project import saved_models
from lcgui.gui.widgets.theme import LIGHT
from lcgui.gui.workspaces.canvas import figures
from lcgui.gui.workspaces.canvas.scene import Scene

SIDE = 800


def their_figure(document: Document, path: Path) -> None:
    import matplotlib.pyplot as plt

    X, y = document.data.X, document.data.codes
    model = KNeighborsClassifier(document.settings.k, n_jobs=-1).fit(X, y)
    figure, axes = plt.subplots(figsize=(8, 8), dpi=SIDE / 8)
    DecisionBoundaryDisplay.from_estimator(
        model, X, grid_resolution=SIDE, response_method="predict", ax=axes
    )
    axes.scatter(*X.T, c=y)
    figure.savefig(path)
    plt.close(figure)


def rows(count: int, folder: Path) -> Iterator[Row]:
    document = Document.example(Recipe("five", count))
    data, size = document.data, f"{count:,} points"
    for suffix in ("png", "svg"):
        path = folder / f"figure.{suffix}"
        ours = partial(figures.write_figure, document, path, (SIDE, SIDE))
        times = race(ours, partial(their_figure, document, path), turns=2)
        yield Row(f"kNN figure as {suffix.upper()}, {size}", *times, "scikit-learn")

    run = finish(registry.train(document.problem(), document.tuned(model="softmax").settings))
    scene = Scene(document, Plane.of_two_features(data), Window(), (None,), (SIDE, SIDE), 1, LIGHT)
    gif = partial(figures.write_animation, scene, run, folder / "run.gif")
    yield Row(f"A run as GIF, {size}", *race(lambda: finish(gif()), turns=1))

    frame = pd.DataFrame({"x": data.X[:, 0], "y": data.X[:, 1], "class": data.y})
    table = folder / "points.csv"
    times = race(partial(export.write_points, table, data), partial(frame.to_csv, table))
    yield Row(f"Points as CSV, {size}", *times, "pandas")

    saved = folder / "points.lcgui"
    save = partial(project.save, project.Project(document), saved)
    times = race(lambda: finish(save()), lambda: finish(project.load(saved)))
    yield Row(f"Save a project, {size}", times[0])
    yield Row(f"Open a project, {size}", times[1])

    run = finish(registry.train(document.problem(), document.settings, curves=False))
    theirs = KNeighborsClassifier().fit(data.X, data.codes)

    def dump() -> None:
        with (folder / "model.joblib").open("wb") as file:
            joblib.dump(theirs, file)
            os.fsync(file.fileno())

    times = race(partial(saved_models.save, folder / "model", run), dump)
    yield Row(f"Save a kNN model, {size}", *times, "joblib")


def run() -> Iterator[Row]:
    os.environ["MPLBACKEND"] = "agg"
    with tempfile.TemporaryDirectory() as folder:
        for count in (200, 10_000, 100_000):
            yield from rows(count, Path(folder))
