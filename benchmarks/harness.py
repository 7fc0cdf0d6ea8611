"""What every benchmark shares: timing in turns, a row of results, and the data."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Row:
    """One job. Each `bench_*.py` has a function `run()` that yields these."""

    job: str
    ours: float
    """Seconds."""
    peer: float | None = None
    peer_name: str = ""
    at_least: float | None = None
    """The target for the peer's time divided by ours."""
    at_most: float | None = None
    """The target for our time, in seconds."""
    memory_cap: float | None = None
    """The target for peak memory, in bytes."""
    memory: float | None = None
    """Peak bytes, where the job measured its own; otherwise the runner fills in the process's."""


class MissingDataError(Exception):
    """The benchmark needs the public data sets."""


def race(*jobs: Callable[[], object], turns: int = 3, warm: bool = True) -> list[float]:
    """Each job's best time. They take turns, so that a noisy spell slows all alike."""
    if warm:
        jobs[0]()
    best = [float("inf")] * len(jobs)
    for _ in range(turns):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def public_data() -> Path:
    folder = os.environ.get("LCGUI_TEST_DATA")
    if not folder:
        raise MissingDataError("LCGUI_TEST_DATA is not set")
    return Path(folder)


def scratch() -> Path:
    """A folder for generated inputs, kept between runs."""
    folder = Path(tempfile.gettempdir()) / "lcgui-benchmarks"
    folder.mkdir(exist_ok=True)
    return folder


def full_size_pedestrians() -> Path:
    """A folder with `all_train_data` (13,660 x 2,330) and `test_data`."""
    return pedestrians("pedestrians", "--full-size")


def pedestrians(name: str = "crops", *options: str) -> Path:
    """The same, by default with only the 3,801 real crops."""
    folder = scratch() / name
    if not folder.exists():
        script = public_data().parent / "make_pedestrian_set.py"
        partial = folder.with_suffix(".part")
        subprocess.run([sys.executable, script, partial, *options], check=True)
        partial.rename(folder)
    return folder
