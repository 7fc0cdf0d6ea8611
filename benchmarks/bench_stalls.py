"""The longest time for which each action blocks the GUI thread, on full-size data."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, full_size_pedestrians, public_data
from benchmarks.real_window import Driver, screen
from lcgui.core.data.examples import Recipe
from lcgui.gui.widgets.theme import look


def actions(driver: Driver, folder: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    window, state = driver.window, driver.state
    exporting, canvas = window.exporting, driver.canvas
    state.set_settings(model="logistic")
    driver.rest()
    table = full_size_pedestrians() / "all_train_data"
    yield "open 13,660 × 2,330, and train", partial(window.opening.open, table)
    yield "final test", window.scoring.final_test
    driver.press("Close")
    yield "keep the run", window.keeping.keep
    yield "save the project", partial(window.projects.save, folder / "big.lcgui")
    yield "open Compare", partial(state.set_view, workspace="compare", page="runs")
    yield "open the sweep", partial(state.set_view, page="sweep")
    yield "sweep", partial(driver.press, "Run sweep")
    yield (
        "kNN on 13,660 × 2,330",
        lambda: (state.set_view(workspace="explore"), state.set_settings(model="knn")),
    )
    state.set_settings(model="softmax", iterations=100)
    yield (
        "open the CIFAR sample",
        partial(window.opening.open, public_data() / "cifar10" / "train.npz"),
    )
    yield "open Inspect", partial(state.set_view, workspace="inspect", page="templates")
    yield "open the mistakes", partial(state.set_view, page="mistakes")
    yield "open 3,801 pictures", partial(window.opening.open, public_data() / "pedestrians")
    yield "switch to HOG", partial(window.datasets.switch_features, "hog")
    state.set_view(workspace="explore")
    window.datasets.clear()
    state.set_settings(model="knn")
    driver.rest()
    yield "make 100,000 points", partial(window.datasets.example, Recipe("five", 100_000))
    yield "save 100,000 points", partial(window.projects.save, folder / "points.lcgui")
    yield "reopen them", partial(window.opening.open, folder / "points.lcgui")
    yield "export them as CSV", partial(exporting.write_points, folder / "points.csv")
    yield "export the canvas as PNG", partial(exporting.write_figure, canvas, folder / "c.png")
    yield "export the canvas as SVG", partial(exporting.write_figure, canvas, folder / "c.svg")
    plot = window.explore.curves.bottom
    yield "export a plot", partial(exporting.write_figure, plot, folder / "p.png")
    yield "train softmax on them", partial(state.set_settings, model="softmax", iterations=200)
    yield "export the run as GIF", partial(exporting.write_animation, folder / "run.gif")
    yield "switch the theme", partial(look.choose, "dark")
    yield "present", partial(state.set_presenting, True)


def run() -> Iterator[Row]:
    with screen(), tempfile.TemporaryDirectory() as folder:
        driver = Driver()
        for name, action in actions(driver, Path(folder)):
            yield Row(f"Longest stall: {name}", driver.longest_stall(action))
        driver.close()
