"""What every benchmark shares: timing in turns, a row of results, and the data."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import ThreadpoolController


@dataclass(frozen=True)
class Row:
    """One job. Each `bench_*.py` has a function `run()` that yields these."""

    job: str
    ours: float
    """Our time, in seconds."""
    peer: float | None = None
    peer_name: str = ""
    memory: float | None = None
    """The peak bytes, if the job measured them. Otherwise the runner fills in the process's."""


class MissingDataError(Exception):
    """A benchmark cannot run, since the public data sets or something else are missing."""


def race(*jobs: Callable[[], object], turns: int = 3, warm: bool = True) -> list[float]:
    """Return each job's best time. The jobs take turns, so that other load slows them all alike."""
    if warm:
        jobs[0]()
    best = [float("inf")] * len(jobs)
    for _ in range(turns):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def beside(ours: Callable[[], object], *peers: Callable[[], object]) -> tuple[float, float]:
    """Return our time and the best of the peers' times.

    A peer is often quicker on one thread, so each is timed on one thread and on all.
    """
    one_thread = ThreadpoolController().wrap(limits=1)
    mine, *theirs = race(ours, *map(one_thread, peers), *peers, turns=2)
    return mine, min(theirs)


def public_data() -> Path:
    folder = os.environ.get("LCGUI_TEST_DATA")
    if not folder:
        raise MissingDataError("LCGUI_TEST_DATA is not set")
    return Path(folder)


def scratch() -> Path:
    """Return a folder for generated inputs, which is kept between runs."""
    folder = Path(tempfile.gettempdir()) / "lcgui-benchmarks"
    folder.mkdir(exist_ok=True)
    return folder


def full_size_pedestrians() -> Path:
    """Return a folder with `all_train_data` (13,660 x 2,330) and `test_data`."""
    return pedestrians("pedestrians", "--full-size")


def pedestrians(name: str = "crops", *options: str) -> Path:
    """Return a folder of the pedestrian files, by default with only the 3,801 real crops."""
    folder = scratch() / name
    if not folder.exists():
        script = public_data().parent / "make_pedestrian_set.py"
        partial = folder.with_suffix(".part")
        subprocess.run([sys.executable, script, partial, *options], check=True)
        partial.rename(folder)
    return folder
