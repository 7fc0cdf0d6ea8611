"""AdaBoost of logistic models, round by round. More than two classes are one against the rest."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import FIRST_SLICE_SECONDS, SLICE_SECONDS, Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.data.problem import Problem
from lcgui.core.data.scores import confusion
from lcgui.core.learning import registry
from lcgui.core.learning.convergence import RUNNING, Ending, StoppableRun
from lcgui.core.learning.curves import Curves, timed
from lcgui.core.learning.fitted import Cutoff
from lcgui.core.learning.run import TRAIN, Run
from lcgui.core.learning.settings import Settings
from lcgui.core.learning.solvers import solver
from lcgui.core.learning.thresholds import cutoff_for
from lcgui.core.linear.fitting import Descent, Setup, set_up, terms_bytes
from lcgui.core.linear.losses import LOGISTIC
from lcgui.core.linear.model import LinearModel
from lcgui.core.linear.objective import pass_cost
from lcgui.core.linear.wide import move_to_span
from lcgui.core.models.boosted.model import (
    REST_AND_OWN,
    BoostedModel,
    RunningArgmax,
    VoteSum,
    best_threshold,
    boosted_classes,
    weights_from,
)

_LEAST_ERROR = 1e-10
"""The least error that a round counts as. A perfect round would get an infinite vote."""
_CHANCE = 0.5 - 1e-9
COUNTS_BYTES = 500_000_000
"""The most memory for the counts that boosters keep between rounds. The others count again."""
_UNEVENNESS = 8
"""About how much noisier SGD is once boosting has made the sample weights uneven."""
_MEMBER_COPIES = 4
"""How many copies of a member's weights exist, with the stack of all members and its padding."""
_THREAD_COST = 3_000_000
"""The least work of a descent that gains from threads. A shorter one is mostly Python."""


class RoundCounts:
    """A booster's weight for each sample, and its sums of votes so far."""

    def __init__(self, setup: Setup, code: int, rows: dict[int, np.ndarray]) -> None:
        problem = setup.problem
        self._problem, self._rows = problem, rows
        self.own = problem.data.codes[problem.train] == code
        with np.errstate(divide="ignore"):
            given = np.ones(len(self.own)) if setup.weights is None else setup.weights
            self.log_weights = np.log(given / given.max())
        self.vote_sums = {column: VoteSum() for column in rows}

    def scores(self, member: LinearModel, column: int = TRAIN) -> np.ndarray:
        rows = self._problem.train if column == TRAIN else self._rows[column]
        return replace(member).scores(self._problem.data.X, rows)[:, 0]  # a copy, which may cache

    def add(self, member: LinearModel, vote: float, scores: np.ndarray) -> None:
        """Count a member's votes. `scores` are its scores for the training samples."""
        self.log_weights[(scores > 0) != self.own] += vote
        for column, vote_sum in self.vote_sums.items():
            vote_sum.add(scores if column == TRAIN else self.scores(member, column), vote)


class BinaryBooster:
    """Boosts one class against the rest."""

    def __init__(self, setup: Setup, code: int, curves: Curves, keeps_counts: bool) -> None:
        self._setup = setup
        self._new_counts = partial(RoundCounts, setup, code, curves.rows)
        self.keeps_counts = keeps_counts
        self.counts: RoundCounts | None = None
        self.progress = 0.0
        """The share of the current round that is done."""
        self.members: list[LinearModel] = []
        self.votes: list[float] = []
        self.errors: list[float] = []
        self.endings: list[Ending] = []
        """How the descent of each round ended."""
        self.stop = ""
        """The reason why it stopped early, or nothing."""

    def run_round(self) -> Task[None]:
        """Run a round, unless it has stopped. If it has no counts, first rebuild them."""
        if (counts := self.counts) is None:
            counts = self.counts = self._new_counts()
            for member, vote in zip(self.members, self.votes, strict=True):
                counts.add(member, vote, counts.scores(member))
                yield Progress(0, 1)
        if not self.stop:
            weights = weights_from(counts.log_weights)
            objective = self._setup.objective(counts.own, 2, weights)
            descent = Descent(self._setup, objective, np.zeros(objective.size))
            for _ in descent.chunks():
                self.progress = descent.recorded / (descent.likely_iterations + 1)
                yield Progress(self.progress, 1)
            self._add(descent, counts, weights)
        self.progress = 1.0

    def _add(self, descent: Descent, counts: RoundCounts, weights: np.ndarray) -> None:
        """Finish a round. The first round is always kept, so that there is a model."""
        member = self._setup.model(descent.point, REST_AND_OWN)
        scores = counts.scores(member)
        threshold = best_threshold(scores, counts.own, weights)
        member, scores = replace(member, bias=member.bias - threshold), scores - threshold
        wrong = (scores > 0) != counts.own
        error = float(weights[wrong].sum())
        self.endings.append(descent.ending())
        if descent.diverged or error >= _CHANCE:
            self.stop = "diverged" if descent.diverged else "was no better than chance"
            if self.members:
                return
        bounded = min(max(error, _LEAST_ERROR), _CHANCE)
        vote = math.log((1 - bounded) / bounded)
        if not self.stop and not np.isfinite(counts.log_weights[wrong]).any():
            self.stop, vote = "was perfect", max(vote, sum(self.votes) + 1)
        self.members.append(member)
        self.votes.append(vote)
        self.errors.append(error)
        counts.add(member, vote, scores)


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    return timed(_train(problem, settings, curves))


def _train(problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    setup = yield from set_up(problem, settings, LOGISTIC, rows=1, unevenness=_UNEVENNESS)
    # Where L-BFGS stops depends on rounding, and each round enlarges the difference. So a run that
    # a project may have saved stays on the terms, and keeps its numbers.
    if setup.schedule is not None or problem.runs > 1:
        setup = yield from move_to_span(setup, rows=1)
    cutoff = yield from cutoff_for(registry.train, problem, settings, "vote")
    curves = Curves(problem, settings.rounds, ["error", "vote"], scored)
    classes = len(problem.classes)
    counts_bytes = 9 * len(problem.train) + 16 * sum(map(len, curves.rows.values()))
    boosters = [
        BinaryBooster(setup, code, curves, keeps_counts=count * counts_bytes <= COUNTS_BYTES)
        for count, code in enumerate(boosted_classes(problem.classes))
    ]
    actual = {column: setup.targets(rows) for column, rows in curves.rows.items()}
    so_far: Run | None = None
    began = perf_counter()
    due = began + (FIRST_SLICE_SECONDS if scored else SLICE_SECONDS)

    def run_rounds(group: list[BinaryBooster]) -> Task[None]:
        """Run a round of each booster in a group, and yield only when a report is due."""
        nonlocal so_far, due
        with closing(_one_round_each(setup, group)) as task:
            for _ in task:
                if perf_counter() > due:
                    if done and (so_far is None or len(so_far.steps) < done):
                        so_far = _run(setup, boosters, curves, done, RUNNING, cutoff)
                    progress = sum(booster.progress for booster in visited) / len(visited)
                    yield Progress(done + progress, settings.rounds, "Boosting", so_far)
                    due = (now := perf_counter()) + min((now - began) / 4, SLICE_SECONDS / 2)

    for done in range(settings.rounds):
        active = [booster for booster in boosters if not booster.stop]
        if not active:
            break
        _check_memory(setup, sum(len(booster.members) for booster in boosters) + len(active), done)
        winners = {column: RunningArgmax(len(rows), cutoff) for column, rows in curves.rows.items()}
        visited = boosters if winners else active
        for booster in visited:
            booster.progress = 0.0
        cached = [booster for booster in visited if booster.keeps_counts]
        for group in (cached, *([booster] for booster in visited[len(cached) :])):
            yield from run_rounds(group)
            for booster in group:
                assert booster.counts is not None
                for column, vote_sum in booster.counts.vote_sums.items():
                    winners[column].add(vote_sum.shares(classes))
                if not booster.keeps_counts:
                    booster.counts = None
        added = [booster for booster in active if len(booster.members) > done]
        if not added:
            break
        curves.lines["error"][done, TRAIN] = np.mean([booster.errors[-1] for booster in added])
        curves.lines["vote"][done, TRAIN] = np.mean([booster.votes[-1] for booster in added])
        for column, targets in actual.items():
            table = confusion(targets, winners[column].classes, classes + 1)[:, :-1]
            curves.score(column, done, np.stack([table.diagonal(), table.sum(0)])[None])
        if any(booster.stop == "diverged" for booster in boosters):
            break
    for booster in boosters:  # the run keeps the boosters, for their endings
        booster.counts = None
    rounds = max(len(booster.members) for booster in boosters)
    return _run(
        setup, boosters, curves, rounds, _ending(problem, boosters, settings.rounds), cutoff
    )


def _one_round_each(setup: Setup, boosters: list[BinaryBooster]) -> Task[None]:
    """Run one round of each booster, on a core each unless the rounds are very short."""
    kind, tiles = solver(setup.settings.solver), setup.tiles
    cost = pass_cost(tiles.samples, tiles.width * tiles.array.itemsize, 1)
    if len(boosters) < 2 or cost * kind.likely_passes(setup.settings) < _THREAD_COST:
        for booster in boosters:
            yield from booster.run_round()
        return

    def worker(queue: Iterator[BinaryBooster]) -> Iterator[float]:
        return (0.0 for booster in queue for _ in booster.run_round())

    yield from run_workers(worker, boosters)
    yield Progress(1, 1)  # quick rounds add up too


def _check_memory(setup: Setup, members: int, done: int) -> None:
    """Check the memory for one more round. Later ones may never run: boosting often stops early."""
    tiles = setup.prepared.train
    limits.check_memory(
        f"Round {done + 1} of AdaBoost on {tiles.terms:,} terms",
        terms_bytes(setup.problem, tiles) + 8 * _MEMBER_COPIES * members * tiles.terms,
        f"Use at most {counted(done, 'round')}." if done else "Use fewer classes or features.",
    )


def _run(
    setup: Setup,
    boosters: list[BinaryBooster],
    curves: Curves,
    rounds: int,
    end: Ending,
    cutoff: Cutoff | None,
) -> Run:
    model = BoostedModel(
        tuple(tuple(booster.members) for booster in boosters),
        tuple(np.array(booster.votes) for booster in boosters),
        tuple(np.array(booster.errors) for booster in boosters),
        setup.problem.classes,
        cutoff,
    ).first(rounds)
    return StoppableRun(
        setup.problem,
        setup.settings,
        model,
        lambda step: model.first(max(step, 1)),
        np.arange(1, rounds + 1),
        curves.first(rounds),
        *end,
        seconds=0.0,
        ending_at=lambda step: _ending(setup.problem, boosters, step),
    )


def _ending(problem: Problem, boosters: list[BinaryBooster], rounds: int) -> Ending:
    """Say why boosting stopped, with the status of the worst descent within it."""
    reasons = [
        f"round {len(booster.endings)} {booster.stop}"
        if booster.stop and len(booster.endings) <= rounds
        else ""
        for booster in boosters
    ]
    names = [problem.data.class_names[code] for code in boosted_classes(problem.classes)]
    if len(boosters) == 1:
        stops = reasons[0]
    else:
        early = [f"for {name}, {why}" for name, why in zip(names, reasons, strict=True) if why]
        stops = "; ".join(early[:3]) + (f"; and {len(early) - 3} more" if len(early) > 3 else "")
    message = f"Stopped early: {stops}." if stops else ""
    if not all(reasons) and not any("diverged" in reason for reason in reasons):
        message = f"Trained {counted(rounds, 'round')}. {message}".strip()
    for status in ("diverged", "unstable", "unconverged"):
        for done in range(rounds):
            for booster in boosters:
                if done < len(booster.endings) and booster.endings[done].status == status:
                    detail = booster.endings[done].message
                    detail = f"Round {done + 1}'s model: {detail[0].lower()}{detail[1:]}"
                    return Ending(booster.endings[done].status, f"{message} {detail}")
    return Ending("converged", message)
