"""A million rows in the real window: the time from the end of reading until a score shows."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row
from benchmarks.real_window import Driver, screen
from lcgui.core.data.examples import Recipe
from lcgui.core.learning.registry import learners

ROWS, COLUMNS = 1_000_000, 10
MOST = 5.0


def write_table(path: Path) -> None:
    import pandas as pd

    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, COLUMNS)).round(4)
    labels = X @ random.normal(size=COLUMNS) + random.normal(size=ROWS) > 0
    pd.DataFrame(X).add_prefix("x").assign(label=labels.astype(int)).to_csv(path, index=False)


def first_score(driver: Driver, path: Path) -> tuple[float, float]:
    """Open a table. Return the seconds until it is read, and from then until a score shows."""
    window, began = driver.window, time.perf_counter()
    window.opening.open(path)
    driver.until(lambda: driver.state.document.data.samples == ROWS)
    read = time.perf_counter()
    driver.until(lambda: "accuracy" in window.status.text.text())
    return read - began, time.perf_counter() - read


def run() -> Iterator[Row]:
    with screen(), tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "million.csv"))
        driver, readings = Driver(), []
        for name, kind in learners().items():
            driver.window.datasets.example(Recipe())
            driver.state.set_settings(model=name)
            driver.rest()
            reading, scoring = first_score(driver, path)
            readings.append(reading)
            yield Row(f"First score of 1,000,000 × 10, after {kind.title}", scoring, at_most=MOST)
            driver.rest()
        yield Row("Reading them, before that", min(readings))
        driver.close()
