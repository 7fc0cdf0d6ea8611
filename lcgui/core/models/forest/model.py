"""A fitted random forest."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lcgui.core.base.words import counted
from lcgui.core.data.grid import Bounds
from lcgui.core.data.problem import Problem
from lcgui.core.learning.explanation import MOST_LISTED, Explanation, ExplanationTable, Marks
from lcgui.core.trees.contributions import by_feature
from lcgui.core.trees.shares import ShareModel, amount


@dataclass(frozen=True, eq=False)
class Forest(ShareModel):
    drawn: tuple[np.ndarray, ...] = ()
    """For each tree, how often each training sample is in its bootstrap sample, if that is kept."""
    trains: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    """Each of the data's rows' index among the training samples, or -1."""

    def trained_on(self, problem: Problem) -> Self:
        if not self.drawn:
            return self
        trains = np.full(problem.data.samples, -1)
        trains[problem.train] = np.arange(len(problem.train))
        return replace(self, trains=trains)

    def marks(self, bounds: Bounds, tree: int | None) -> Marks:
        if tree is None:
            return Marks()
        marks = Marks(outlined=replace(self, trees=self.tree(tree)), key="bold line: this tree")
        if not self.drawn:
            return marks
        repeats = self.drawn[min(tree, len(self.trees) - 1)][self.trains]
        key = f"{marks.key}; point size: times in its sample"
        return replace(marks, repeats=np.where(self.trains < 0, np.nan, repeats), key=key)

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        plain, count = super().explain(point, names, truth), len(self.trees)
        shares = self.trees.values[self.leaves(point[None], np.zeros(1, int))[:, 0]]
        votes, codes = shares.sum(0), self.classes.tolist()
        order = [at for at in np.argsort(-votes, kind="stable").tolist() if votes[at]]
        totals = [(names[codes[at]], amount(votes[at]), f"{votes[at] / count:.3f}") for at in order]
        bold = tuple(row for row, at in enumerate(order) if codes[at] == plain.predicted)
        picks = self.classes[shares[:MOST_LISTED].argmax(1)].tolist()
        each = [(names[code], f"{n + 1}", f"{shares[n].max():.2f}") for n, code in enumerate(picks)]
        width = 2 if shares.max(1).min() == 1 else 3
        tables = (
            ExplanationTable(
                ("class", "votes", "probability"), totals, [codes[x] for x in order], bold
            ),
            ExplanationTable(
                ("picks", "tree", "share of its vote")[:width], [x[:width] for x in each], picks
            ),
        )
        story = self.explain_threshold(votes / count, names) or (
            f"{names[plain.predicted]} has {amount(votes.max())} of {counted(count, 'vote')}"
            + ", and is the first of the classes that tie" * int((votes == votes.max()).sum() > 1)
            + "."
        )
        story += " Each tree divides its one vote as the classes divide its leaf." * (width > 2)
        if len(point) != 2:
            table, caption = by_feature(
                self, point, codes.index(plain.predicted), names[plain.predicted]
            )
            tables, story = (tables[0], table), f"{story} {caption}"
        return replace(plain, story=story, tables=tables)
