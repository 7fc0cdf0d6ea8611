"""Large descents side by side. A pass waits for memory, not arithmetic, so several share one.

Whichever member needs iterations takes every member along, and the others find theirs ready.
Each gets the very numbers that it would get alone.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, cast

import numpy as np

from lcgui.core.base import threads
from lcgui.core.base.tasks import SLICE_SECONDS, Task
from lcgui.core.learning.solvers.objective import Objective as AnyObjective
from lcgui.core.learning.solvers.stepping import Iterations, PassingStepper, Stepper
from lcgui.core.linear.objective import BlockRunner, LinearObjective
from lcgui.core.linear.prepared import aligned

if TYPE_CHECKING:
    from lcgui.core.kernels.linear.objective import PassInputs

_LEAST_VALUES = 1 << 21
"""Fewer stay in cache anyway."""
_LEAST_SAMPLES = 500
"""With fewer, the members' copies of their weights could outgrow the data."""
_ENOUGH_ROWS = 5
"""Of weights in one pass. More would wait for arithmetic."""


def takes_part(samples: int, terms: int, rows: int) -> bool:
    """Whether descents of so many rows of weights gain by company."""
    return samples * terms >= _LEAST_VALUES and samples >= _LEAST_SAMPLES and rows < _ENOUGH_ROWS


@dataclass(eq=False)
class _Member:
    objective: LinearObjective
    stepper: Stepper
    alone: Callable[[], Iterations]
    """Advances it for a slice of time."""
    room: Callable[[], int]
    """The most iterations that its next stretch may have."""
    ready: Iterations | None = None
    done: int = 0
    """How many iterations are in `ready`."""

    @property
    def shares(self) -> bool:
        """If not, as with SGD, it has a core to itself."""
        return isinstance(self.stepper, PassingStepper)

    @property
    def full(self) -> bool:
        most = self.room() if self.ready is None else len(self.ready.losses)
        return self.done == most or self.stepper.arrived

    def go_alone(self) -> None:
        self.ready = self.alone()
        self.done = len(self.ready.losses)

    def settle(self) -> None:
        self.ready = self.ready or Iterations.empty(self.objective, self.room(), False)
        self.done += cast(PassingStepper, self.stepper).settle(self.ready.part(self.done))


class _Company:
    def __init__(self) -> None:
        self.members: list[_Member] = []
        self.joined = 0

    @property
    def has_room(self) -> bool:
        rows = sum(member.objective.rows for member in self.members if member.shares)
        return rows < _ENOUGH_ROWS and sum(not x.shares for x in self.members) < threads.CORES

    def suits(self, objective: LinearObjective) -> bool:
        first = self.members[0].objective if self.members else objective
        tiles, rows = first.tiles, first.rows
        alike = (objective.tiles, objective.loss, objective.rows) == (tiles, first.loss, rows)
        return alike and takes_part(tiles.samples, tiles.terms, rows)

    def take(self, member: _Member) -> Iterations:
        """All that its stepper has done, which is something unless that has just arrived."""
        while member.ready is None or not (member.done or member.full):
            self._advance()
        stretch, member.ready, member.done = member.ready.part(0, member.done), None, 0
        return stretch

    def _advance(self) -> None:
        going = [member for member in self.members if not member.full]
        lanes = [partial(_share_passes, [member for member in going if member.shares])]
        lanes += [partial(member.go_alone) for member in going if not member.shares]
        threads.run_blocks(lambda lane: lanes[lane](), len(lanes))


def _share_passes(members: list[_Member]) -> None:
    """For a slice of time, or until a member wants its turn."""
    if not members:
        return
    jobs = [cast(PassingStepper, member.stepper).job for member in members]
    score = _Stack(jobs).score if len(jobs) > 1 else partial(members[0].objective.score, *jobs)
    deadline = perf_counter() + SLICE_SECONDS
    while True:
        score()
        for member in members:
            member.settle()
        if perf_counter() > deadline or any(member.full for member in members):
            return


class _Stack:
    """Some jobs over the same tiles, as one."""

    def __init__(self, jobs: "list[PassInputs]") -> None:
        def room(one: np.ndarray, axis: int) -> np.ndarray:
            shape = list(one.shape)
            shape[axis] *= len(jobs)
            return aligned(tuple(shape), one.dtype)

        self._jobs, first = jobs, jobs[0]
        self._stack = first._replace(
            targets=np.concatenate([job.targets for job in jobs]),
            shares=np.concatenate([job.shares for job in jobs]),
            weights=room(first.weights, 0),
            bias=room(first.bias, 0),
            scores=room(first.scores, 1),
            losses=room(first.losses, 1),
            slopes=room(first.slopes, 1),
            bias_slopes=room(first.bias_slopes, 1),
        )
        self._sweep = BlockRunner(len(first.losses))

    def score(self) -> None:
        from lcgui.core.kernels.linear.together import score_together

        jobs, stack = self._jobs, self._stack
        np.concatenate([job.weights for job in jobs], out=stack.weights)
        np.concatenate([job.bias for job in jobs], out=stack.bias)
        self._sweep(partial(score_together, stack))
        for place, job in enumerate(jobs):
            rows = slice(place * job.rows, (place + 1) * job.rows)
            job.losses[:, 0], job.slopes[:] = stack.losses[:, place], stack.slopes[:, rows]
            job.bias_slopes[:] = stack.bias_slopes[:, rows]


_present: ContextVar[_Company | None] = ContextVar("company", default=None)


@contextmanager
def in_company(
    objective: AnyObjective,
    stepper: Stepper,
    alone: Callable[[], Iterations],
    room: Callable[[], int],
) -> Iterator[Callable[[], Iterations]]:
    """What gives a descent its next stretch: `alone`, unless it is part of `abreast`."""
    company = _present.get()
    if not (company and isinstance(objective, LinearObjective) and company.suits(objective)):
        yield alone
        return
    member = _Member(objective, stepper, alone, room)
    company.members.append(member)
    company.joined += 1
    try:
        yield partial(company.take, member)
    finally:
        company.members.remove(member)


def abreast(tasks: Iterable[Task[None]]) -> Task[None]:
    """Run tasks in turns, and pass on their progress. Calls may nest.

    A task starts once the one before has ended, or has begun a descent that others can join.
    """
    company, waiting = _present.get() or _Company(), deque(tasks)
    running: deque[Task[None]] = deque()
    unjoined: Task[None] | None = None
    with ExitStack() as stack:
        while waiting or running:
            room = company.has_room and len(running) < _ENOUGH_ROWS
            if waiting and (not running or (room and unjoined is None)):
                unjoined = stack.enter_context(closing(waiting.popleft()))
                running.appendleft(unjoined)
            task, joined, token = running.popleft(), company.joined, _present.set(company)
            try:
                progress = next(task, None)
            finally:
                _present.reset(token)
            if task is unjoined and (progress is None or company.joined > joined):
                unjoined = None
            if progress is not None:
                (running.appendleft if task is unjoined else running.append)(task)
                yield progress
