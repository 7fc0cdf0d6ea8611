"""A million rows: the cost of finding their groups, and the time until the window has a score."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, race
from benchmarks.real_window import Driver, screen
from lcgui.core import formats
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document
from lcgui.core.document.opening import new_document
from lcgui.core.learning.registry import learners

ROWS, COLUMNS = 1_000_000, 10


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


def finding_groups(path: Path) -> Iterator[Row]:
    """Open kinds of table as the window does, with and without looking for groups."""
    import pandas as pd

    table, random = pd.read_csv(path), np.random.default_rng(0)
    patients, old = random.integers(ROWS // 20, size=ROWS), Document.example(Recipe())
    kinds = {
        "no groups": table,
        "37% copies": table.iloc[random.integers(ROWS, size=ROWS)],
        "repeats by chance": (table > 0).astype(int),
        "ids as numbers": table.assign(patient_id=patients),
        "ids as text, in order": table.assign(patient_id=[f"P{x}" for x in np.sort(patients)]),
        "ids as text, shuffled": table.assign(patient_id=[f"P{x}" for x in patients]),
        "dates": table.assign(date=pd.date_range("2020-01-01", periods=ROWS, freq="min")),
    }
    for name, kind in kinds.items():
        kind.to_csv(other := path.with_name("other.csv"), index=False)

        def opened(options: ReadOptions, path: Path = other) -> Callable[[], object]:
            return lambda: finish(new_document(formats.read(path, options), old))

        times = race(opened(ReadOptions()), opened(ReadOptions(group="none", time="none")), turns=5)
        yield Row(f"Open 1,000,000 × 10: {name}", *times, "no search")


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
            yield Row(f"First score of 1,000,000 × 10, after {kind.title}", scoring)
            driver.rest()
        yield Row("Reading them, before that", min(readings))
        driver.close()
        yield from finding_groups(path)
