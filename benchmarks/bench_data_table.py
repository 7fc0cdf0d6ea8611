"""The Data table page on a million rows, and importance beside `permutation_importance`."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench_compare import synthetic
from benchmarks.bench_large_table import first_score, write_table
from benchmarks.harness import Row, public_data, race
from benchmarks.real_window import Driver, screen
from lcgui.core import formats
from lcgui.core.base.tasks import finish
from lcgui.core.comparing.importance import REPEATS, importance
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document
from lcgui.core.learning import registry
from lcgui.core.learning.settings import Settings

MODELS = "logistic", "knn", "tree", "forest", "gradient_boosting", "rbf_svm", "naive_bayes"


def page(driver: Driver, path: Path) -> Iterator[Row]:
    first_score(driver, path)
    driver.rest()
    plotted = []

    def show() -> None:
        began = time.perf_counter()
        driver.window.datasets.choose_columns()
        table = driver.window.workspaces["inspect"].data_table
        driver.until(lambda: bool(table.figure_view.plot.lines))
        plotted.append(time.perf_counter() - began)

    stall = driver.longest_stall(show)
    yield Row("Data table of 1,000,000 × 10: the plots", plotted[0])
    yield Row("Data table of 1,000,000 × 10: longest stall", stall)


def shuffling(name: str, data: Dataset, model: str) -> Row:
    """The data has only columns of numbers, so both sides shuffle the same columns."""
    from sklearn.inspection import permutation_importance
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    problem = Document.of(data).problem()
    run = finish(registry.train(problem, Settings(model), curves=False))
    ours = {"logistic": LogisticRegression(), "knn": KNeighborsClassifier(1)}
    if model in ours:
        steps = [StandardScaler(), ours[model]]
    else:
        steps = registry.learner(model).library_script(run, run.settings)
    peer = make_pipeline(*steps).fit(data.X[problem.train], data.codes[problem.train])
    X, y = data.X[problem.validation], data.codes[problem.validation]
    score = "accuracy" if problem.positive is None else "f1"
    theirs = partial(permutation_importance, peer, X, y, scoring=score, n_repeats=REPEATS)
    mine, *times = race(
        lambda: finish(importance(run.model, problem)), theirs, partial(theirs, n_jobs=-1), turns=2
    )
    return Row(f"Importance, {model}, {name}", mine, min(times), "permutation_importance")


def run() -> Iterator[Row]:
    with screen(), tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "million.csv"))
        yield from page(driver := Driver(), path)
        driver.close()
    tables = {
        name: finish(formats.read(public_data() / "tables" / name))
        for name in ("sonar.csv", "mammography.csv")
    }
    for name, data in {**tables, "synthetic 10,000 × 20": synthetic(10_000, 20, 3)}.items():
        for model in MODELS:
            yield shuffling(name, data, model)
