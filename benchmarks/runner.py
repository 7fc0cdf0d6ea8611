"""Run the benchmarks, or those named, and print a Markdown table."""

import argparse
import pkgutil
import threading
import warnings
from collections.abc import Callable
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import psutil

from benchmarks import processor
from benchmarks.harness import MissingDataError, Row


def duration(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def line(row: Row, sampled: float) -> str:
    memory = row.memory or sampled
    ratio = row.peer / row.ours if row.peer else 0
    cells = [
        row.job,
        duration(row.ours),
        f"{duration(row.peer)} ({row.peer_name})" if row.peer else "",
        f"{ratio:.2f}×" if ratio else "",
        f"{memory / 1e6:,.0f} MB",
    ]
    return "| " + " | ".join(cells) + " |"


def report(name: str) -> None:
    """Print one file's rows. Memory is sampled, and includes the peer's unless a row says."""
    peak = 0
    done = threading.Event()
    process = psutil.Process()

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.05):
            peak = max(peak, process.memory_info().rss)

    warnings.simplefilter("ignore", FutureWarning)  # the peers' warnings would break up the table
    threading.Thread(target=watch, daemon=True).start()
    try:
        for row in import_module(f"benchmarks.bench_{name}").run():
            print(line(row, max(peak, process.memory_info().rss)), flush=True)
            peak = 0
    except MissingDataError as error:
        print(f"| the rest of {name}: skipped, since {error} | | | | |", flush=True)
    finally:
        done.set()


def _succeeds(work: Callable[..., None], *arguments: Any) -> bool:
    """Run `work` in a new process, which loads every library again. Return whether it succeeded."""
    process = get_context("spawn").Process(target=work, args=arguments)
    process.start()
    process.join()
    return process.exitcode == 0


def main() -> int:
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    known = [name.removeprefix("bench_") for name in modules if name.startswith("bench_")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join(known))
    parser.add_argument("--avx2", action="store_true", help="limit lcgui and its peers to AVX2")
    asked = parser.parse_args()
    if unknown := set(asked.names) - set(known):
        parser.error(f"No benchmark {', '.join(unknown)}. Choose from: {', '.join(known)}.")
    if asked.avx2:
        processor.limit_to_avx2()
    if not _succeeds(processor.describe, asked.avx2):
        return 1
    print("| Job | lcgui | Peer | Ratio | Peak memory |\n" + "| --- " * 5 + "|", flush=True)
    successes = [_succeeds(report, name) for name in asked.names or known]
    return int(not all(successes))
