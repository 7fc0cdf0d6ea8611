"""A fitted decision tree. The steps of its run are its levels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import Self

import numpy as np

from lcgui.core.base.words import counted
from lcgui.core.data.dataset import is_word_count
from lcgui.core.data.grid import Bounds
from lcgui.core.learning.explanation import FILLED, Explanation, ExplanationTable, Marks
from lcgui.core.trees.shares import ShareModel, amount


def _with_absent_words_joined(asked: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """Make one row of each run of questions on words that the text lacks."""
    rows = []
    for absent, group in groupby(
        asked, lambda row: is_word_count(row[0]) and row[1:] == ("", "no")
    ):
        run = list(group)
        if absent and len(run) > 2:
            run = [(f"{run[0][0]}, or one of {len(run) - 1:,} other words", "", "no")]
        rows += run
    return rows


@dataclass(frozen=True, eq=False)
class SingleTree(ShareModel):
    balanced: bool = False

    @cached_property
    def depth(self) -> int:
        return sum(1 for _ in self.trees.levels()) - 1

    @property
    def steps(self) -> np.ndarray:
        return np.arange(self.depth + 1)

    def at_step(self, step: int) -> Self:
        """Return the tree as it was when it had grown to some depth."""
        return self if step >= self.depth else replace(self, trees=self.trees.cut_at(step))

    def staged(
        self, X: np.ndarray, rows: np.ndarray, sums: np.ndarray, before: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        tree, filled = self.trees, self.preprocessor.apply(X[rows])
        nodes, every = np.zeros(len(rows), np.intp), np.arange(len(rows))
        for _ in self.steps:
            yield self.decide(tree.values[nodes], 1)
            above = filled[every, tree.feature[nodes]] > tree.threshold[nodes]
            nodes = tree.children[nodes, above.astype(np.intp)]

    def marks(self, bounds: Bounds, tree: int | None) -> Marks:
        return super().marks(bounds, 0)

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        plain, tree = super().explain(point, names, truth), self.trees
        (filled,) = self.preprocessor.apply(point[None])
        *path, leaf = tree.path(filled)
        asked = []
        for node, child in pairwise([*path, leaf]):
            question, value = self.question(tree, node, filled[tree.feature[node]])
            if np.isnan(point[tree.feature[node]]):
                value = f"{value} *".strip()
            asked.append(
                (question, value, "yes" if child == self.branches(tree, node)[0] else "no")
            )
        shares, size = tree.values[leaf], tree.sizes[leaf]
        present = np.flatnonzero(shares)
        codes = self.classes[present].tolist()
        rows = [
            (names[code], amount(share * size), f"{share:.3f}")
            for code, share in zip(codes, shares[present], strict=True)
        ]
        winner = plain.predicted
        bold = (codes.index(winner),) if winner in codes else ()
        tables = (
            ExplanationTable(("question", "value", "answer"), _with_absent_words_joined(asked), []),
            ExplanationTable(
                ("class", "weight" if self.balanced else "samples", "probability"),
                rows,
                codes,
                bold,
            ),
        )
        story = f"After {counted(len(path), 'question')}, it reaches a leaf. "
        what = "weight" if self.balanced else "training samples"
        story += self.explain_threshold(shares, names) or (
            f"{names[winner]} has the largest share of that leaf's {what}"
            + ", and is the first of the classes that tie" * int((shares == shares.max()).sum() > 1)
            + "."
        )
        story += " With balance, a sample of a rare class weighs more." * self.balanced
        story += f" {FILLED}" * any(value.endswith("*") for _, value, _ in asked)
        box = tree.box(leaf) if len(point) == 2 else None
        return replace(plain, story=story, tables=tables[not path :], box=box)
