"""AdaBoost of logistic models, round by round. More than two classes are one against the rest."""

import math
from dataclasses import replace
from time import perf_counter

import numpy as np

from lcgui.core.curves import Curves, timed
from lcgui.core.linear import training
from lcgui.core.linear.boosting import (
    REST_AND_OWN,
    BoostedModel,
    Poll,
    best_threshold,
    class_shares,
    contest_classes,
    weights_from,
)
from lcgui.core.linear.fitting import Fit, Setup, set_up
from lcgui.core.linear.losses import LOGISTIC
from lcgui.core.linear.model import LinearModel
from lcgui.core.params import Settings
from lcgui.core.problem import Problem
from lcgui.core.run import TRAIN, Learner, Run
from lcgui.core.scores import confusion
from lcgui.core.tasks import SLICE_SECONDS, Progress, Task
from lcgui.core.verdicts import RUNNING, JudgedRun, Verdict
from lcgui.core.words import counted

_LEAST_ERROR = 1e-10
"""A perfect round would get an infinite vote, so errors count as this much at least."""
_CHANCE = 0.5 - 1e-9


class Contest:
    """Boosting one class against the rest."""

    def __init__(self, setup: Setup, code: int, curves: Curves) -> None:
        problem = setup.problem
        self._setup, self._rows = setup, curves.rows
        self._own = problem.data.codes[problem.train] == code
        with np.errstate(divide="ignore"):
            given = np.ones(len(self._own)) if problem.weights is None else problem.weights
            self._log_weights = np.log(given / given.max())
        self.members: list[LinearModel] = []
        self.votes: list[float] = []
        self.errors: list[float] = []
        self.verdicts: list[Verdict] = []
        """Of the descent of each round that was tried."""
        self.polls = {column: Poll() for column in curves.rows}
        self.stop = ""
        """Why the last round that was tried is the last."""

    def next_fit(self) -> Fit:
        objective = self._setup.objective(self._own, 2, weights_from(self._log_weights))
        return Fit(self._setup, objective, np.zeros(objective.size))

    def add(self, fit: Fit) -> None:
        """Finish a round. The first is kept however it went, so that there is a model."""
        problem, weights = self._setup.problem, weights_from(self._log_weights)
        member = self._setup.model(fit.point, REST_AND_OWN)
        scores = member.scores(problem.data.X, problem.train)[:, 0]
        threshold = best_threshold(scores, self._own, weights)
        member, scores = replace(member, bias=member.bias - threshold), scores - threshold
        wrong = (scores > 0) != self._own
        error = float(weights[wrong].sum())
        self.verdicts.append(fit.verdict())
        if fit.diverged or error >= _CHANCE:
            self.stop = "diverged" if fit.diverged else "was no better than chance"
            if self.members:
                return
        bounded = min(max(error, _LEAST_ERROR), _CHANCE)
        vote = math.log((1 - bounded) / bounded)
        if not self.stop and not np.isfinite(self._log_weights[wrong]).any():
            self.stop, vote = "was perfect", max(vote, sum(self.votes) + 1)
        self._log_weights[wrong] += vote
        self.members.append(member)
        self.votes.append(vote)
        self.errors.append(error)
        for column, rows in self._rows.items():
            seen = scores if column == TRAIN else member.scores(problem.data.X, rows)[:, 0]
            self.polls[column].add(seen, vote)


def train(problem: Problem, settings: Settings, curves: bool = True) -> Task[Run]:
    return timed(_train(problem, settings, curves))


def _train(problem: Problem, settings: Settings, scored: bool) -> Task[Run]:
    setup = yield from set_up(problem, settings, LOGISTIC)
    curves = Curves(problem, settings.rounds, ["error", "vote"], scored)
    contests = [Contest(setup, code, curves) for code in contest_classes(problem.classes)]
    actual = {column: setup.targets(rows) for column, rows in curves.rows.items()}
    so_far: Run | None = None
    due = perf_counter() + SLICE_SECONDS
    for done in range(settings.rounds):
        going = [contest for contest in contests if not contest.stop]
        for number, contest in enumerate(going):
            fit = contest.next_fit()
            for _ in fit.stretches():
                if perf_counter() > due:
                    if done and (so_far is None or len(so_far.steps) < done):
                        so_far = _run(setup, contests, curves, done, RUNNING)
                    within = (number + fit.recorded / (settings.iterations + 1)) / len(going)
                    yield Progress(done + within, settings.rounds, "Boosting", so_far)
                    due = perf_counter() + SLICE_SECONDS / 2
            contest.add(fit)
        added = [contest for contest in going if len(contest.members) > done]
        if not added:
            break
        curves.lines["error"][done, TRAIN] = np.mean([contest.errors[-1] for contest in added])
        curves.lines["vote"][done, TRAIN] = np.mean([contest.votes[-1] for contest in added])
        for column, targets in actual.items():
            predicted = class_shares([contest.polls[column] for contest in contests]).argmax(1)
            counts = confusion(targets, predicted, len(problem.classes) + 1)[:, :-1]
            curves.score(column, done, np.stack([counts.diagonal(), counts.sum(0)])[None])
        if any(contest.stop == "diverged" for contest in contests):
            break
    rounds = max(len(contest.members) for contest in contests)
    return _run(setup, contests, curves, rounds, _verdict(problem, contests, settings.rounds))


def _run(setup: Setup, contests: list[Contest], curves: Curves, rounds: int, end: Verdict) -> Run:
    model = BoostedModel(
        tuple(tuple(contest.members) for contest in contests),
        tuple(np.array(contest.votes) for contest in contests),
        tuple(np.array(contest.errors) for contest in contests),
        setup.problem.classes,
    ).first(rounds)
    return JudgedRun(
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


def _verdict(problem: Problem, contests: list[Contest], rounds: int) -> Verdict:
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
                    return Verdict(contest.verdicts[done].status, f"{message} {detail}")
    return Verdict("converged", message)


restore = BoostedModel.restore
LEARNER = Learner(("rounds", *training.PARAMS), "rounds", train, training.SOLVERS)
