"""The real window: how soon it shows, and how soon regions follow the mouse."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.bench_library_models import MODELS
from benchmarks.harness import Row
from benchmarks.real_window import Driver, screen
from lcgui.core.data.examples import Recipe
from lcgui.core.document import FIRST_SETTINGS, Document, with_model

SIDE = 1000
BARE = "a bare pyqtgraph frame"
_START = """
import os
from lcgui import cli, system
from lcgui.gui.application import startup
system.library_problem()
app, window = startup.start()
canvas, said = window.explore.canvas, set()
def note():
    frame = canvas.renderer.frame
    for word in {"shown", "coloured" if frame and any(frame.scene.models) else "shown"} - said:
        said.add(word)
        print(word, flush=True)
    if "coloured" in said:
        os._exit(0)
canvas.painted.connect(note)
app.exec()
"""


def start_up(first: bool) -> list[float]:
    """Return the seconds from the command until the window shows, and until its first regions."""
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | ({"NUMBA_CACHE_DIR": empty} if first else {})
        start = time.perf_counter()
        command = [sys.executable, "-c", _START]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            return [time.perf_counter() - start for _ in process.stdout or ()]


def bare_frame(driver: Driver, count: int) -> float:
    """Time only the drawing of a ready image and the points, with nothing computed."""
    import pyqtgraph as pg

    view = pg.PlotWidget()
    view.resize(SIDE, SIDE)
    image = pg.ImageItem(axisOrder="row-major", levels=(0, 255))
    image.setLookupTable(np.arange(768, dtype=np.uint8).reshape(256, 3))
    dots = pg.ScatterPlotItem(size=9, pen="w", brush="b")
    view.addItem(image)
    view.addItem(dots)
    view.show()
    pixels = np.zeros((SIDE, SIDE), np.uint8)
    points = np.random.default_rng(0).random((count, 2)) * SIDE
    driver.wait(0.2)
    times = []
    for frame in range(12):
        start = time.perf_counter()
        image.setImage(pixels + frame, autoLevels=False)
        dots.setData(pos=points + frame)
        view.viewport().repaint()
        driver.app.processEvents()
        times.append(time.perf_counter() - start)
    view.close()
    return statistics.median(times)


def circle(x: float, y: float, moves: int) -> list[tuple[float, float]]:
    turns = np.arange(moves) * 0.12
    return list(zip(x + 60 * np.sin(turns), y + 60 - 60 * np.cos(turns), strict=True))


def along(slider: object, moves: int, low: float, high: float) -> list[tuple[float, float]]:
    shares = low + (high - low) * np.abs(np.arange(moves) / 15 % 2 - 1)
    return [(share * slider.width(), slider.height() / 2) for share in shares]


def run() -> Iterator[Row]:
    with screen():
        yield from starts()
        yield from drags()


def starts() -> Iterator[Row]:
    for first in (False, True):
        shown, coloured = np.median([start_up(first) for _ in range(3)], axis=0)
        when = "first start, nothing compiled" if first else "later start"
        yield Row(f"Window shown, {when}", shown)
        yield Row(f"Window coloured in, {when}", coloured)


def drags() -> Iterator[Row]:
    driver = Driver()
    driver.size_canvas(SIDE)
    state, canvas = driver.state, driver.canvas
    controls = driver.window.explore.controls.controls

    def show(count: int, **settings: object) -> None:
        name = "five" if settings.get("model", "knn") == "knn" else "spiral"
        state.open(Document.example(Recipe(name, count), replace(FIRST_SETTINGS, **settings)))
        driver.rest()

    def drag_point() -> float:
        points = canvas.renderer.scene.viewport.to_pixels(state.document.data.X)
        inner = np.hypot(*(points - SIDE / 2).T) + 1000 * state.document.validates
        return driver.drag(canvas, circle(*points[inner.argmin()], 60))

    for count in (60, 200, 1000, 10_000, 100_000):
        show(count, k=7 if count <= 200 else 15)
        ours = drag_point()
        yield Row(f"Drag a point among {count:,}, kNN", ours, bare_frame(driver, count), BARE)
    for model in MODELS:
        state.open(Document.example(Recipe("moons", 500), with_model(FIRST_SETTINGS, model)))
        driver.rest()
        yield Row(f"Drag a point among 500, {model}", drag_point(), bare_frame(driver, 500), BARE)
    for count in (200, 1000):
        show(count)
        slider = controls["k"].slider
        yield Row(f"Drag k, {count:,} points", driver.drag(slider, along(slider, 60, 0.03, 0.45)))
        state.set_view(tool="move")
        yield Row(f"Pan the view, {count:,} points", driver.drag(canvas, circle(20, 20, 60)))
        state.set_view(tool="point")
    slider = controls["lam"].slider
    for model, solver, degree in (
        ("logistic", "bgd", 1), ("softmax", "bgd", 1), ("softmax", "bgd", 6), ("svm", "bgd", 6),
        ("softmax", "lbfgs", 6), ("softmax", "sgd", 1), ("softmax", "sgd", 6),
        ("softmax", "adam", 6), ("boosted", "bgd", 1), ("network", "adam", 1),
    ):  # fmt: skip
        show(500, model=model, solver=solver, degree=degree)
        ours = driver.drag(slider, along(slider, 45, 0.25, 0.7))
        job = f"Drag lambda, 500 points, {model} by {solver}, degree {degree}"
        yield Row(job, ours, bare_frame(driver, 500), BARE)
    driver.close()
