"""Times the window with nothing compiled, in seconds of CPU."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row
from benchmarks.real_window import screen

_START = """
import os, time
from benchmarks.real_window import Driver
driver = Driver()
drawn = time.process_time()
driver.state.set_settings(model="logistic")
driver.rest()
print(drawn, time.process_time() - drawn, flush=True)
os._exit(0)
"""
_PRECOMPILE = """
import time
from lcgui.core import precompile
precompile.main()
print(time.process_time())
"""
JOBS = "First start, until exact regions", "Then a first trained curve", "Compiling all ahead"


def first_start() -> list[float]:
    """Time each job from an empty cache. No process compiles ahead beside the window."""
    times = []
    for program in (_START, _PRECOMPILE):
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | {"NUMBA_CACHE_DIR": empty}
            command = [sys.executable, "-c", program]
            times += subprocess.check_output(
                command, cwd=Path(__file__).parents[1], env=environment
            ).split()
    return list(map(float, times))


def run() -> Iterator[Row]:
    with screen():
        best = np.min([first_start() for _ in range(2)], axis=0)
    for job, seconds in zip(JOBS, best, strict=True):
        yield Row(f"{job}, CPU", seconds)
