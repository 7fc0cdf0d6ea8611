"""Exporting web pages with `lcgui plot`, from the command's start to its end."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification, make_moons

from benchmarks.harness import Row, race
from lcgui.gui.controllers.lessons import bundled_lessons

THIRTY_K = "--vary", "k=" + ",".join(map(str, range(1, 31))), "--vary", "metric=l1,l2"


def row(job: str, page: Path, source: Path, *options: str) -> Row:
    command = [sys.executable, "-m", "lcgui", "plot", source, *options, "-o", page]
    export = partial(subprocess.run, command, check=True, capture_output=True)
    (seconds,) = race(export, turns=2, warm=False)
    return Row(f"Web page: {job} ({page.stat().st_size / 1e6:.1f} MB)", seconds)


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        table, page = Path(folder, "table.csv"), Path(folder, "page.html")
        for count in (200, 20_000):
            X, y = make_moons(count, noise=0.3, random_state=0)
            pd.DataFrame(X, columns=["x", "y"]).assign(label=y).to_csv(table, index=False)
            yield row(
                f"30 values of k under both metrics, {count:,} points", page, table, *THIRTY_K
            )

        X, y = make_classification(10_000, 20, random_state=0)
        pd.DataFrame(X).add_prefix("x").assign(label=y).to_csv(table, index=False)
        yield row("30 values of k under both metrics, 10,000 x 20", page, table, *THIRTY_K)
        lambdas = "--vary", "lambda=1e-5,1e-4,0.001,0.01,0.1,1"
        yield row("6 values of lambda, 10,000 x 20", page, table, *lambdas)

        for title in ("Choosing k", "Homework sheet"):
            yield row(f"the lesson {title}", page, bundled_lessons()[title])
