"""Helpers for tasks: sharing jobs among the cores while yielding on time, and scaling progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from time import perf_counter
from typing import Any, TypeVar

from lcgui.core.base import threads
from lcgui.core.base.tasks import SLICE_SECONDS, Progress, Task, relay

JobT = TypeVar("JobT")
Result = TypeVar("Result")


def run_workers(
    worker: Callable[[Iterator[JobT]], Iterator[float]],
    jobs: Sequence[JobT],
    what: str = "",
    most_workers: int = threads.CORES,
) -> Task[None]:
    """Run a worker on each core until the jobs are done.

    Quick work ends without yielding. A worker takes jobs from the queue that it is given. It yields
    every few milliseconds, with the fraction of a job that it has done since. Which worker gets a
    job must not affect the result.
    """
    queue = iter(jobs)
    workers = [worker(queue) for _ in range(min(most_workers, len(jobs)))]
    done, ended = [0.0] * len(workers), [False] * len(workers)

    def advance(index: int) -> None:
        for share in workers[index]:
            done[index] += share
            if perf_counter() > deadline:
                return
        ended[index] = True

    while True:
        deadline = perf_counter() + SLICE_SECONDS
        threads.run_blocks(advance, len(workers))
        if all(ended):
            return
        yield Progress(sum(done), len(jobs), what)


def run_tasks(
    worker: Callable[[Iterator[JobT]], Task[None]], jobs: Sequence[JobT], most_workers: int
) -> Task[None]:
    """Run workers that are tasks, as `run_workers` does. Cancelling cancels each at once."""
    with ExitStack() as tasks:

        def started(queue: Iterator[JobT]) -> Iterator[float]:
            return (0.0 for _ in tasks.enter_context(closing(worker(queue))))

        yield from run_workers(started, jobs, most_workers=most_workers)


def slices(stop: int, size: int, start: int = 0) -> list[slice]:
    """Cut a range into slices of `size` items, and at least 1."""
    size = max(size, 1)
    return [slice(at, min(at + size, stop)) for at in range(start, stop, size)]


def scale_progress(
    task: Task[Result], start: float, stop: float, total: float, what: str, partial: Any = None
) -> Task[Result]:
    """Run a task, and report its progress as the part from `start` to `stop` of a longer job."""
    return relay(
        task, lambda now: Progress(start + now.fraction * (stop - start), total, what, partial)
    )


def without_progress(task: Task[Result]) -> Task[Result]:
    """Run a preparatory task that can be cancelled, but does not move the progress bar."""
    return scale_progress(task, 0, 0, 1, "")
