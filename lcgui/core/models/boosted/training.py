"""AdaBoost of logistic models, round by round. More than two classes are one against the rest."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from lcgui.core.base import limits
from lcgui.core.base.pacing import paced
from lcgui.core.base.tasks import GLIMPSE_SECONDS, SLICE_SECONDS, Progress, Task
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
from lcgui.core.linear.fitting import Fit, Setup, set_up, terms_bytes
from lcgui.core.linear.losses import LOGISTIC
from lcgui.core.linear.model import LinearModel
from lcgui.core.linear.objective import pass_cost
from lcgui.core.linear.wide import narrowed
from lcgui.core.models.boosted.model import (
    REST_AND_OWN,
    BoostedModel,
    Leaders,
    VoteSum,
    best_threshold,
    contest_classes,
    weights_from,
)

_LEAST_ERROR = 1e-10
"""A perfect round would get an infinite vote, so errors count as this much at least."""
_CHANCE = 0.5 - 1e-9
TALLY_BYTES = 500_000_000
"""Contests keep their tallies between rounds up to about this much. The rest count again."""
_UNEVENNESS = 8
"""About how much more SGD jitters once boosting has made the sample weights uneven."""
_MEMBER_COPIES = 4
"""A member's weights are also held in the stack of all members, and laid out for scoring."""
_THREAD_COST = 3_000_000
"""A shorter descent is mostly Python, which threads cannot share."""


class RoundCounts:
    """What a contest knows of each sample: its weight, and the votes for it so far."""

    def __init__(self, setup: Setup, code: int, rows: dict[int, np.ndarray]) -> None:
        problem = setup.problem
        self._problem, self._rows = problem, rows
        self.own = problem.data.codes[problem.train] == code
        with np.errstate(divide="ignore"):
            given = np.ones(len(self.own)) if setup.weights is None else setup.weights
            self.log_weights = np.log(given / given.max())
        self.polls = {column: VoteSum() for column in rows}

    def scores(self, member: LinearModel, column: int = TRAIN) -> np.ndarray:
        rows = self._problem.train if column == TRAIN else self._rows[column]
        return replace(member).scores(self._problem.data.X, rows)[:, 0]  # a copy, which may cache

    def add(self, member: LinearModel, vote: float, scores: np.ndarray) -> None:
        """`scores` are the training samples'."""
        self.log_weights[(scores > 0) != self.own] += vote
        for column, poll in self.polls.items():
            poll.add(scores if column == TRAIN else self.scores(member, column), vote)


class BinaryBooster:
    """Boosting one class against the rest."""

    def __init__(self, setup: Setup, code: int, curves: Curves, keeps_tally: bool) -> None:
        self._setup = setup
        self._new_tally = partial(RoundCounts, setup, code, curves.rows)
        self.keeps_tally = keeps_tally
        self.tally: RoundCounts | None = None
        self.share = 0.0
        """Of the round in hand, how much is done."""
        self.members: list[LinearModel] = []
        self.votes: list[float] = []
        self.errors: list[float] = []
        self.verdicts: list[Ending] = []
        """Of the descent of each round that was tried."""
        self.stop = ""
        """Why the last round that was tried is the last."""

    def play(self) -> Task[None]:
        """A round, unless it has stopped. With no tally, it first counts one from the members."""
        if (tally := self.tally) is None:
            tally = self.tally = self._new_tally()
            for member, vote in zip(self.members, self.votes, strict=True):
                tally.add(member, vote, tally.scores(member))
                yield Progress(0, 1)
        if not self.stop:
            weights = weights_from(tally.log_weights)
            objective = self._setup.objective(tally.own, 2, weights)
            fit = Fit(self._setup, objective, np.zeros(objective.size))
            for _ in fit.stretches():
                self.share = fit.recorded / (self._setup.settings.iterations + 1)
                yield Progress(self.share, 1)
            self._add(fit, tally, weights)
        self.share = 1.0

    def _add(self, fit: Fit, tally: RoundCounts, weights: np.ndarray) -> None:
        """Finish a round. The first is kept however it went, so that there is a model."""
        member = self._setup.model(fit.point, REST_AND_OWN)
        scores = tally.scores(member)
        threshold = best_threshold(scores, tally.own, weights)
        member, scores = replace(member, bias=member.bias - threshold), scores - threshold
        wrong = (scores > 0) != tally.own
        error = float(weights[wrong].sum())
        self.verdicts.append(fit.verdict())
        if fit.diverged or error >= _CHANCE:
            self.stop = "diverged" if fit.diverged else "was no better than chance"
            if self.members:
                return
        bounded = min(max(error, _LEAST_ERROR), _CHANCE)
        vote = math.log((1 - bounded) / bounded)
        if not self.stop and not np.isfinite(tally.log_weights[wrong]).any():
            self.stop, vote = "was perfect", max(vote, sum(self.votes) + 1)
        self.members.append(member)
        self.votes.append(vote)
        self.errors.append(error)
        tally.add(member, vote, scores)


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    return timed(_train(problem, settings, curves))


def _train(problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    setup = yield from set_up(problem, settings, LOGISTIC, rows=1, unevenness=_UNEVENNESS)
    # Where L-BFGS stops turns on rounding, and each round enlarges the difference. So a run that a
    # project may have saved stays on the terms, and keeps its numbers.
    if setup.schedule is not None or problem.runs > 1:
        setup = yield from narrowed(setup, rows=1)
    cutoff = yield from cutoff_for(registry.train, problem, settings, "vote")
    curves = Curves(problem, settings.rounds, ["error", "vote"], scored)
    classes = len(problem.classes)
    tally_bytes = 9 * len(problem.train) + 16 * sum(map(len, curves.rows.values()))
    contests = [
        BinaryBooster(setup, code, curves, keeps_tally=count * tally_bytes <= TALLY_BYTES)
        for count, code in enumerate(contest_classes(problem.classes))
    ]
    actual = {column: setup.targets(rows) for column, rows in curves.rows.items()}
    so_far: Run | None = None
    began = perf_counter()
    due = began + (GLIMPSE_SECONDS if scored else SLICE_SECONDS)

    def playing(group: list[BinaryBooster]) -> Task[None]:
        """Yields only when it is time."""
        nonlocal so_far, due
        with closing(_side_by_side(setup, group)) as task:
            for _ in task:
                if perf_counter() > due:
                    if done and (so_far is None or len(so_far.steps) < done):
                        so_far = _run(setup, contests, curves, done, RUNNING, cutoff)
                    share = sum(contest.share for contest in visited) / len(visited)
                    yield Progress(done + share, settings.rounds, "Boosting", so_far)
                    due = (now := perf_counter()) + min((now - began) / 4, SLICE_SECONDS / 2)

    for done in range(settings.rounds):
        going = [contest for contest in contests if not contest.stop]
        if not going:
            break
        _check_memory(setup, sum(len(contest.members) for contest in contests) + len(going), done)
        leaders = {column: Leaders(len(rows), cutoff) for column, rows in curves.rows.items()}
        visited = contests if leaders else going
        for contest in visited:
            contest.share = 0.0
        keepers = [contest for contest in visited if contest.keeps_tally]
        for group in (keepers, *([contest] for contest in visited[len(keepers) :])):
            yield from playing(group)
            for contest in group:
                assert contest.tally is not None
                for column, poll in contest.tally.polls.items():
                    leaders[column].offer(poll.shares(classes))
                if not contest.keeps_tally:
                    contest.tally = None
        added = [contest for contest in going if len(contest.members) > done]
        if not added:
            break
        curves.lines["error"][done, TRAIN] = np.mean([contest.errors[-1] for contest in added])
        curves.lines["vote"][done, TRAIN] = np.mean([contest.votes[-1] for contest in added])
        for column, targets in actual.items():
            counts = confusion(targets, leaders[column].classes, classes + 1)[:, :-1]
            curves.score(column, done, np.stack([counts.diagonal(), counts.sum(0)])[None])
        if any(contest.stop == "diverged" for contest in contests):
            break
    for contest in contests:  # the run holds on to the contests, for its verdicts
        contest.tally = None
    rounds = max(len(contest.members) for contest in contests)
    return _run(
        setup, contests, curves, rounds, _verdict(problem, contests, settings.rounds), cutoff
    )


def _side_by_side(setup: Setup, contests: list[BinaryBooster]) -> Task[None]:
    """Run one round of each booster, on a core each unless the rounds are very short."""
    kind, tiles = solver(setup.settings.solver), setup.tiles
    cost = pass_cost(tiles.samples, tiles.width * tiles.array.itemsize, 1)
    if len(contests) < 2 or cost * kind.likely_passes(setup.settings) < _THREAD_COST:
        for contest in contests:
            yield from contest.play()
        return

    def worker(queue: Iterator[BinaryBooster]) -> Iterator[float]:
        return (0.0 for contest in queue for _ in contest.play())

    yield from paced(worker, contests)
    yield Progress(1, 1)  # quick rounds add up too


def _check_memory(setup: Setup, members: int, done: int) -> None:
    """Round by round, since boosting many terms tends to stop early."""
    tiles = setup.prepared.train
    limits.check_memory(
        f"Round {done + 1} of AdaBoost on {tiles.terms:,} terms",
        terms_bytes(setup.problem, tiles) + 8 * _MEMBER_COPIES * members * tiles.terms,
        f"Use at most {counted(done, 'round')}." if done else "Use fewer classes or features.",
    )


def _run(
    setup: Setup,
    contests: list[BinaryBooster],
    curves: Curves,
    rounds: int,
    end: Ending,
    cutoff: Cutoff | None,
) -> Run:
    model = BoostedModel(
        tuple(tuple(contest.members) for contest in contests),
        tuple(np.array(contest.votes) for contest in contests),
        tuple(np.array(contest.errors) for contest in contests),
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
        verdict_at=lambda step: _verdict(setup.problem, contests, step),
    )


def _verdict(problem: Problem, contests: list[BinaryBooster], rounds: int) -> Ending:
    """Why boosting stopped, with the status of the worst descent within it."""
    reasons = [
        f"round {len(contest.verdicts)} {contest.stop}"
        if contest.stop and len(contest.verdicts) <= rounds
        else ""
        for contest in contests
    ]
    names = [problem.data.class_names[code] for code in contest_classes(problem.classes)]
    if len(contests) == 1:
        stops = reasons[0]
    else:
        early = [f"for {name}, {why}" for name, why in zip(names, reasons, strict=True) if why]
        stops = "; ".join(early[:3]) + (f"; and {len(early) - 3} more" if len(early) > 3 else "")
    message = f"Stopped early: {stops}." if stops else ""
    if not all(reasons) and not any("diverged" in reason for reason in reasons):
        message = f"Ran {counted(rounds, 'round')}, as asked. {message}".strip()
    for status in ("diverged", "unstable", "unconverged"):
        for done in range(rounds):
            for contest in contests:
                if done < len(contest.verdicts) and contest.verdicts[done].status == status:
                    detail = contest.verdicts[done].message
                    detail = f"Round {done + 1}'s model: {detail[0].lower()}{detail[1:]}"
                    return Ending(contest.verdicts[done].status, f"{message} {detail}")
    return Ending("converged", message)
