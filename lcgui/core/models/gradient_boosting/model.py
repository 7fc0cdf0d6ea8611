"""Fitted gradient boosting: each round adds a leaf of one more tree to each class's score.

With two classes only the later one has trees, and the other's score stays 0.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.words import counted, shortened
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.learning.explanation import MOST_LISTED, Explanation, ExplanationTable, thousandths
from lcgui.core.learning.library import input_for
from lcgui.core.trees.contributions import by_feature
from lcgui.core.trees.model import TreeModel
from lcgui.core.trees.nodes import Trees

_CHECKED_ROWS = 8
_LARGEST_LEAF = 1e10
_UNREADABLE = "lcgui cannot read this version of scikit-learn's gradient boosting."


@dataclass(frozen=True, eq=False)
class BoostedTrees(TreeModel):
    averaged = False

    @classmethod
    def copy_of(cls, estimator: Any, X: np.ndarray, skipped: int = 0) -> Self:
        """Copy a fitted `HistGradientBoostingClassifier`, without its first `skipped` rounds.

        It keeps its trees only under a private name. So the starting scores are worked out from one
        row of X, and the copy is checked on some more.
        """
        count, X = len(estimator.classes_), X[:_CHECKED_ROWS].astype(np.float64)
        try:
            trees = Trees.joined(
                [
                    Trees.single(
                        x["is_leaf"] > 0, x["feature_idx"], x["num_threshold"], x["left"],
                        x["right"], x["value"][:, None], x["count"], column + (count == 2),
                    )
                    for round_ in estimator._predictors
                    for column, x in enumerate(predictor.nodes for predictor in round_)
                ]
            )  # fmt: skip
        except (AttributeError, IndexError, ValueError) as error:
            raise LcguiError(_UNREADABLE) from error
        if not np.abs(trees.values[trees.is_leaf]).max() < _LARGEST_LEAF:
            raise LcguiError("Boosting diverged: its scores grew too large. Lower the step size.")
        filling, classes = Preprocessor.plain(X.shape[1]), np.arange(count, dtype=np.int32)
        model, given = cls(trees, filling, classes, np.zeros(count)), input_for(estimator, X)
        first = np.r_[
            [0] * (count == 2), next(estimator.staged_decision_function(given[:1])).ravel()
        ]
        model = replace(model, start=first - model.first(1).scores(X[:1])[0])
        if not np.allclose(
            model.predict_with_support(X)[1], estimator.predict_proba(given), atol=1e-4
        ):
            raise LcguiError(_UNREADABLE)
        return replace(model, trees=trees.between(skipped * model.trees_per_round, len(trees)))

    def tree_title(self, index: int, names: list[str]) -> str:
        name = shortened(names[self.classes[self.trees.columns[index]]], 14)
        return f"round {index // self.trees_per_round + 1:,}, for {name}"

    def node_label(
        self, tree: Trees, node: int, names: list[str]
    ) -> tuple[str, list[tuple[int, float]]]:
        if not tree.is_leaf[node]:
            return self.question(tree, node)[0], []
        value, place = tree.values[node, 0], int(tree.columns[0])
        helped = [place] if value > 0 else [0] * (len(self.classes) == 2)
        return "+" * int(value > 0) + thousandths(value), [
            (int(self.classes[at]), 1.0) for at in helped
        ]

    def node_story(self, tree: Trees, node: int, names: list[str]) -> str:
        story = f"{counted(int(tree.sizes[node]), 'sample')}. "
        if not tree.is_leaf[node]:
            return story + "The question is the one that lowers the loss most."
        name = shortened(names[self.classes[tree.columns[0]]])
        return (
            story + f"This leaf adds {thousandths(tree.values[node, 0])} to the score for {name}."
        )

    def explain(self, point: np.ndarray, names: list[str], truth: int) -> Explanation:
        plain, two = super().explain(point, names, truth), len(self.classes) == 2
        (scores,), codes = self.scores(point[None]), self.classes.tolist()
        support, place = self.decide(scores[None], 1)[1][0], codes.index(plain.predicted)
        own = 1 if two else place
        leaves = self.leaves(point[None], np.zeros(1, int))[self.trees.columns == own, 0]
        added = np.r_[self.start[own], self.trees.values[leaves, 0]]
        rounds = [
            (f"{n}" if n else "start", thousandths(value), thousandths(total))
            for n, (value, total) in enumerate(zip(added, added.cumsum(), strict=True))
        ]
        rows = [
            (names[x], thousandths(a), f"{b:.3f}")
            for x, a, b in zip(codes, scores, support, strict=True)
        ]
        tables = (
            ExplanationTable(("class", "score", "probability"), rows, codes, (place,)),
            ExplanationTable(("round", "adds", "sum so far"), rounds[: MOST_LISTED + 1], []),
        )
        story = f"Each round adds one leaf to the score for {names[codes[own]]}"
        story += f", and the score for {names[codes[0]]} stays 0. " if two else ". "
        story += f"A probability is exp(score) divided by the sum of them all. {plain.story}"
        if len(point) != 2:
            table, caption = by_feature(self, point, own, names[codes[own]])
            tables, story = (tables[0], table), f"{story} {caption}"
        return replace(plain, story=story, tables=tables)
