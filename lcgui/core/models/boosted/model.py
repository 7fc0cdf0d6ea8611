"""AdaBoost's model, which is a weighted vote of logistic models, and the arithmetic of a round.

A *booster* is the rounds of one class against the rest. Two classes need only one booster.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Task
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.features.preprocess import Preprocessor, saved_array
from lcgui.core.features.terms import chosen_in
from lcgui.core.learning.checks import saved_classes
from lcgui.core.learning.explanation import MOST_LISTED, Explanation, ExplanationTable, number
from lcgui.core.learning.fitted import Cutoff, Editable, Measure, Model, Reweighting, Templated
from lcgui.core.learning.settings import Settings
from lcgui.core.linear.losses import LOGISTIC
from lcgui.core.linear.model import LinearModel
from lcgui.core.linear.regions import factors, paint

REST_AND_OWN = np.array([0, 1], np.int32)
TIE_BREAK = 1e-9
"""A tiny share that breaks ties, for the class whose first member gives the highest score."""
_SCORES_TOGETHER = 1 << 21


def boosted_classes(classes: np.ndarray) -> np.ndarray:
    """Return the class that each booster votes for."""
    return classes[1:] if len(classes) == 2 else classes


@dataclass(frozen=True, eq=False)
class BoostedModel(Templated, Reweighting):
    """A weighted vote of logistic models."""

    members: tuple[tuple[LinearModel, ...], ...]
    """For each booster, each round's model. It votes yes where its one score is above 0."""
    votes: tuple[np.ndarray, ...]
    errors: tuple[np.ndarray, ...]
    """For each booster, each round's weighted error."""
    classes: np.ndarray
    cutoff: Cutoff | None = None

    template_remark = " For AdaBoost, this is the sum of each round's weights times its vote."

    @property
    def measure(self) -> Measure:
        return "vote"

    @property
    def rounds(self) -> int:
        return max(map(len, self.members))

    @property
    def preprocessor(self) -> Preprocessor:  # type: ignore[override]
        return self.members[0][0].preprocessor

    def first(self, rounds: int) -> "BoostedModel":
        """Return the model as it was after so many rounds."""
        return BoostedModel(
            tuple(members[:rounds] for members in self.members),
            tuple(votes[:rounds] for votes in self.votes),
            tuple(errors[:rounds] for errors in self.errors),
            self.classes,
            self.cutoff,
        )

    @cached_property
    def _stack(self) -> LinearModel:
        """Every member as a row of one model, so that the terms are made once."""
        every = [member for members in self.members for member in members]
        weights = np.concatenate([member.weights for member in every])
        return replace(every[0], weights=weights, bias=np.concatenate([m.bias for m in every]))

    def member_scores(self, X: np.ndarray) -> list[np.ndarray]:
        """Return (samples, rounds) scores for each booster."""
        ends = np.cumsum([len(votes) for votes in self.votes])
        return np.split(self._stack.scores(X), ends[:-1], axis=1)

    def _blocks(self, samples: int) -> list[slice]:
        return slices(samples, _SCORES_TOGETHER // len(self._stack.bias))

    def _shares(self, X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield each block of samples, with (samples, classes) each class's share of the vote."""
        for part in self._blocks(len(X)):
            shares = []
            for scores, votes in zip(self.member_scores(X[part]), self.votes, strict=True):
                vote_sum = VoteSum()
                for column, vote in zip(scores.T, votes, strict=True):
                    vote_sum.add(column, vote)
                shares += vote_sum.shares(len(self.classes))
            yield part, np.column_stack(shares)

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        X = self.preprocessor.checked(X)
        winners, support = np.empty(len(X), np.intp), np.empty((len(X), len(self.classes)))
        for part, shares in self._shares(X):
            winners[part], support[part] = shares.argmax(1), support_from(shares)
        return self.apply_cutoff(self.classes[winners], support)

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.cutoff is not None:
            return super().predict(X)
        X = self.preprocessor.checked(X)
        winners = np.empty(len(X), np.intp)
        for part, shares in self._shares(X):
            winners[part] = shares.argmax(1)
        return self.classes[winners]

    def sample_weights(self, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Return (samples,) the next round's sample weights, averaged over the boosters."""
        positives, logarithms = boosted_classes(self.classes), np.empty((len(self.votes), len(X)))
        for part in self._blocks(len(X)):
            per_class = zip(
                logarithms, positives, self.member_scores(X[part]), self.votes, strict=True
            )
            for row, own, scores, votes in per_class:
                row[part] = ((scores > 0) != (codes[part] == own)[:, None]) @ votes
        return np.mean([weights_from(row) for row in logarithms], axis=0)

    def newest(self) -> list[tuple[int, Editable]]:
        per_class = zip(boosted_classes(self.classes).tolist(), self.members, strict=True)
        return [(code, members[-1]) for code, members in per_class if members]

    def templates(self) -> tuple[list[int], np.ndarray]:
        """Return each booster's class, and its members' directions summed by vote."""
        rows = []
        for members, votes in zip(self.members, self.votes, strict=True):
            weights = np.concatenate([member.weights for member in members])
            lengths = np.linalg.norm(weights, axis=1).clip(1e-300)
            rows.append(votes @ (weights / lengths[:, None]))
        return boosted_classes(self.classes).tolist(), np.array(rows)

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        (predicted,), (support,) = self.predict_with_support(point[None])
        winner = int(predicted)
        positives = boosted_classes(self.classes).tolist()
        rows: list[tuple[str, ...]] = []
        codes = []
        per_class = zip(positives, self.member_scores(point[None]), self.votes, strict=True)
        for positive, scores, votes in per_class:
            for round_, (score, vote) in enumerate(
                zip(scores[0, :MOST_LISTED], votes, strict=False)
            ):
                code = positive if score > 0 or len(positives) > 1 else int(self.classes[0])
                text = names[code] if score > 0 or len(positives) == 1 else f"not {names[code]}"
                rows.append((text, f"{round_ + 1}", number(vote)))
                codes.append(code)
        share = support[self.classes.tolist().index(winner)]
        story = self.explain_threshold(support, names) or (
            f"{names[winner]} has {share:.0%} of the vote. "
            "A round with a lower error gets a larger vote."
        )
        table = ExplanationTable(("predicts", "round", "vote"), rows, codes)
        return Explanation(point, winner, f"{names[winner]} {share:.0%}", story, (table,))

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        from lcgui.core.kernels.linear.regions import voting_rows

        if self.cutoff is not None:
            return (yield from super().regions(grid))
        table, curved, rounding_error = factors(self._stack, grid)
        lengths = [len(votes) for votes in self.votes]
        positives = np.repeat(boosted_classes(np.arange(len(self.classes))), lengths)
        shares = np.concatenate([votes / votes.sum() for votes in self.votes])
        tie_breaks = np.concatenate([TIE_BREAK * (np.arange(length) == 0) for length in lengths])
        inputs = (table, curved, rounding_error, positives, shares, tie_breaks, self.classes)
        cost = len(table) * (table.shape[1] + 2) + curved.size
        return (yield from paint(self, grid, voting_rows, inputs, cost))

    def section(self, origin: np.ndarray, basis: np.ndarray) -> "BoostedModel | None":
        stack = self._stack.section(origin, basis)
        if stack is None:
            return None
        return replace(self, members=_unstack(stack, [len(votes) for votes in self.votes]))

    def arrays(self) -> dict[str, np.ndarray]:
        return self._stack.arrays() | {
            "classes": self.classes,
            "rounds": np.array([len(votes) for votes in self.votes]),
            "votes": np.concatenate(self.votes),
            "errors": np.concatenate(self.errors),
        }

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], settings: Settings) -> "BoostedModel":
        """Rebuild a model from its `arrays`, and check them."""
        preprocessor = Preprocessor.restore(arrays, settings.degree, chosen_in(settings.terms))
        classes = saved_classes(arrays)
        rounds = saved_array(arrays, "rounds", (len(boosted_classes(classes)),))
        votes = saved_array(arrays, "votes", (None,))
        whole = np.isin(rounds, np.arange(1, len(votes) + 1)).all() and rounds.sum() == len(votes)
        if not (whole and 0 < votes.min() <= votes.max() < 1e100):
            raise LcguiError("The saved model is damaged: its 'votes' do not fit its 'rounds'.")
        bias, errors = (saved_array(arrays, name, votes.shape) for name in ("bias", "errors"))
        weights = saved_array(arrays, "weights", (len(votes), preprocessor.terms))
        stack = LinearModel(weights, bias, preprocessor, REST_AND_OWN, LOGISTIC)
        lengths = rounds.astype(int).tolist()
        cuts = np.cumsum(lengths)[:-1]
        members = _unstack(stack, lengths)
        return cls(members, tuple(np.split(votes, cuts)), tuple(np.split(errors, cuts)), classes)


def _unstack(stack: LinearModel, lengths: list[int]) -> tuple[tuple[LinearModel, ...], ...]:
    rows = (
        replace(stack, weights=weights[None], bias=np.array([bias]))
        for weights, bias in zip(stack.weights, stack.bias, strict=True)
    )
    return tuple(tuple(next(rows) for _ in range(length)) for length in lengths)


class VoteSum:
    """One booster's running sum of the votes for each of some samples."""

    def __init__(self) -> None:
        self._yes: np.ndarray | float = 0.0
        self._tie_break: np.ndarray | float = 0.0
        self._total = 0.0

    def add(self, scores: np.ndarray, vote: float) -> None:
        if not self._total:
            self._tie_break = TIE_BREAK / 2 * (1 + scores / (1 + abs(scores)))
        self._yes = self._yes + vote * (scores > 0)
        self._total += vote

    def shares(self, classes: int) -> list[np.ndarray]:
        """Return its class's share of the vote. With two classes, the other's share comes first."""
        share = np.asarray(self._yes / self._total + self._tie_break)
        return [1 - share, share] if classes == 2 else [share]


class RunningArgmax:
    """Finds the class with the largest share for each sample, from one booster at a time."""

    def __init__(self, samples: int, cutoff: Cutoff | None = None) -> None:
        self._cutoff = cutoff
        self.classes = np.zeros(samples, np.intp)
        self._best, self._added = np.full(samples, -np.inf), 0

    def add(self, shares: list[np.ndarray]) -> None:
        if cutoff := self._cutoff:
            self.classes[:] = cutoff.places(support_from(np.column_stack(shares))[:, cutoff.place])
            return
        for share in shares:
            np.putmask(self.classes, share > self._best, self._added)
            np.maximum(self._best, share, out=self._best)
            self._added += 1


def support_from(shares: np.ndarray) -> np.ndarray:
    """Normalise (samples, classes) shares, so that each sample's add up to 1."""
    above_zero = np.clip(shares, 1e-300, None)
    return above_zero / above_zero.sum(1, keepdims=True)


def weights_from(logarithms: np.ndarray) -> np.ndarray:
    """Return sample weights that add up to 1, from logarithms, which cannot overflow."""
    weights = np.exp(logarithms - logarithms.max(initial=-np.inf))
    return weights / weights.sum()


def best_threshold(scores: np.ndarray, own: np.ndarray, weights: np.ndarray) -> float:
    """Return the middle of the first gap between scores that has the least weighted error.

    If the scores have no gap, the threshold gives every sample the class with more weight.
    """
    order = np.flatnonzero(weights)
    order = order[scores[order].argsort()]
    scores = scores[order]
    errors = np.where(own, weights, -weights)[order].cumsum()
    gaps = np.diff(scores)
    open_gaps = np.flatnonzero(gaps > 1e-12 * abs(scores[[0, -1]]).max())
    if not len(open_gaps):
        return float(scores[0] - (1 if errors[-1] > 0 else -1) * (1 + abs(scores[0])))
    best = open_gaps[np.argmax(errors[open_gaps] <= errors[open_gaps].min() + 1e-13)]
    return float(scores[best] + gaps[best] / 2)
