"""Times the window with nothing compiled, in seconds of CPU.

If LCGUI_RELEASE names a checkout of the last release, that is the peer.
"""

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
driver.press("Logistic")
driver.rest()
print(drawn, time.process_time() - drawn, flush=True)
os._exit(0)
"""
_PRECOMPILE = """
import importlib.util, time
names = "lcgui.core.precompile", "lcgui.core.rehearsal"  # the second is that of earlier releases
importlib.import_module(next(filter(importlib.util.find_spec, names))).main()
print(time.process_time())
"""
JOBS = "First start, until exact regions", "Then a first trained curve", "Compiling all ahead"


def first_start(checkout: Path | str) -> list[float]:
    """Time each job from an empty cache. No process compiles ahead beside the window."""
    times = []
    for program in (_START, _PRECOMPILE):
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | {"NUMBA_CACHE_DIR": empty, "PYTHONPATH": str(checkout)}
            command = [sys.executable, "-c", program]
            times += subprocess.check_output(command, cwd=checkout, env=environment).split()
    return list(map(float, times))


def run() -> Iterator[Row]:
    checkouts = [Path(__file__).parents[1], *filter(None, [os.environ.get("LCGUI_RELEASE")])]
    with screen():
        best = np.min([[first_start(each) for each in checkouts] for _ in range(2)], axis=0)
    for job, (ours, *peer) in zip(JOBS, best.T, strict=True):
        beside = (*peer, "the last release") if peer else ()
        yield Row(f"{job}, CPU", ours, *beside)
