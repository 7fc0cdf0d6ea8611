"""A model that adds up the leaves that a sample reaches in some trees."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Task, finish
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import is_word_count, is_yes_or_no
from lcgui.core.data.grid import Bounds, Grid, Regions
from lcgui.core.data.problem import Problem
from lcgui.core.features.preprocess import BLOCK_VALUES, Preprocessor, in_blocks
from lcgui.core.learning.checks import require_two_features
from lcgui.core.learning.explanation import Marks, comparison
from lcgui.core.learning.fitted import Cutoff, Measure, Model
from lcgui.core.linear.losses import SOFTMAX
from lcgui.core.linear.regions import paint
from lcgui.core.trees.nodes import Trees

_BLOCK_ROWS = 2048
MOST_SPLIT_LINES = 2000


@dataclass(frozen=True, eq=False)
class TreeModel(Model):
    """The sum of some trees. One *round* has a tree for each class, or one tree for all."""

    trees: Trees
    preprocessor: Preprocessor
    """It only fills missing values, so the thresholds are in the units of the data."""
    classes: np.ndarray
    start: np.ndarray
    """(classes,) the sums before the first tree."""
    feature_names: Sequence[str] = ()
    cutoff: Cutoff | None = None

    averaged: ClassVar[bool] = True
    """Whether the mean of the trees is the probabilities. Otherwise the softmax of the sum is."""
    shaded = True

    @property
    def measure(self) -> Measure:
        return "probability"

    @property
    def trees_per_round(self) -> int:
        return 1 if self.averaged or len(self.classes) == 2 else len(self.classes)

    @property
    def rounds(self) -> int:
        return len(self.trees) // self.trees_per_round

    def first(self, rounds: int) -> Self:
        """Return the model as it was after so many rounds."""
        count = min(max(rounds, 1), self.rounds) * self.trees_per_round
        return replace(self, trees=self.trees.between(0, count))

    @property
    def steps(self) -> np.ndarray:
        """The steps of its run."""
        return np.arange(1, self.rounds + 1)

    def at_step(self, step: int) -> Self:
        return self.first(step)

    @property
    def summary(self) -> str:
        leaves = counted(int(self.trees.is_leaf.sum()), "leaf", "leaves")
        return f"Trained {counted(len(self.trees), 'tree')} with {leaves}."

    def trained_on(self, problem: Problem) -> Self:
        """Return the model with what it needs to draw itself over its training samples."""
        return self

    def tree(self, index: int) -> Trees:
        """Return one of the trees, or the last if there are fewer."""
        index = min(index, len(self.trees) - 1)
        return self.trees.between(index, index + 1)

    @property
    def block_rows(self) -> int:
        """How many samples go through the trees together, so that they stay in the cache."""
        return max(
            min(_BLOCK_ROWS, 8 * BLOCK_VALUES // (self.preprocessor.terms + len(self.trees))), 1
        )

    def leaves(self, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return (trees, len(rows)) the leaves that some rows of X reach."""
        filled = np.empty((len(rows), self.preprocessor.terms))
        self.preprocessor.write(X, rows, filled)
        if not np.isfinite(filled).all():
            raise LcguiError("A sample has a value that is infinite.")
        return self.trees.leaves(filled)

    def scores(self, X: np.ndarray) -> np.ndarray:
        from lcgui.core.kernels.trees.leaves import add_values

        X, trees = self.preprocessor.checked(X), self.trees
        sums, rows = np.tile(self.start, (len(X), 1)), np.arange(len(X))

        def add(part: slice) -> None:
            add_values(self.leaves(X, rows[part]), trees.values, trees.columns, sums[part])

        finish(in_blocks(add, len(X), self.block_rows))
        return sums

    def predict_with_support(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.decide(self.scores(X), len(self.trees))

    def decide(self, sums: np.ndarray, trees: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the predicted codes and the probabilities, from the sums of so many trees."""
        support = sums / trees if self.averaged else SOFTMAX.support(sums)
        winners = (support if self.averaged else sums).argmax(1)
        return self.apply_cutoff(self.classes[winners], support)

    def staged(
        self, X: np.ndarray, rows: np.ndarray, sums: np.ndarray, before: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Decide for some rows at each of `steps`. `sums` come from `before` rounds, and grow."""
        from lcgui.core.kernels.trees.leaves import add_values

        leaves, trees = self.leaves(X, rows), self.trees
        for done, part in enumerate(slices(len(trees), self.trees_per_round), before + 1):
            add_values(leaves[part], trees.values, trees.columns[part], sums)
            yield self.decide(sums, done)

    def regions(self, grid: Grid, previous: tuple[Model, Regions] | None = None) -> Task[Regions]:
        from lcgui.core.kernels.trees.regions import tree_rows

        require_two_features(self.preprocessor.features)
        trees, start, cutoff, slack = self.trees, self.start, self.cutoff, 0.0
        values = trees.values * trees.is_leaf[:, None]
        if cutoff is not None:
            if cutoff.level in (0, 1):
                return (yield from super().regions(grid))
            odds, slack = cutoff.odds, 1e-9 + cutoff.tolerance
            values, start = (
                (values * odds, start) if self.averaged else (values, start + np.log(odds))
            )
        # Multiples of `unit` add up with no rounding, so the order of the sums does not matter.
        largest = np.abs(start).max() + len(trees) * np.abs(values).max() + 1
        unit = 2.0 ** (math.ceil(math.log2(largest)) - 48)
        rounded = np.rint(values / unit) * unit
        if start.any() or not np.array_equal(rounded, values):
            slack += 4 * (len(trees) + 1) * unit
        nodes = trees.feature, trees.threshold, trees.children, trees.roots, trees.columns, rounded
        inputs = nodes, np.rint(start / unit) * unit, self.averaged, slack, self.classes
        return (yield from paint(self, grid, tree_rows, inputs, 64 * len(self.classes)))

    def marks(self, bounds: Bounds, tree: int | None) -> Marks:
        if tree is None:
            return Marks()
        lines = self.tree(tree).split_lines(bounds)
        if len(lines) > MOST_SPLIT_LINES:
            return Marks()
        return Marks(lines=((None, lines),), key="thin lines: the tree's questions")

    def path(self, tree: Trees, point: np.ndarray) -> list[int]:
        """Return the nodes of one of the trees through which a sample goes."""
        return tree.path(np.where(np.isnan(point), self.preprocessor.fill, point))

    def feature_name(self, feature: int) -> str:
        return self.feature_names[feature] if self.feature_names else f"feature {feature + 1}"

    def asks_category(self, tree: Trees, node: int) -> bool:
        """Whether a node asks for a category, a gap or a word, so that above means yes."""
        name = self.feature_name(tree.feature[node])
        return (is_yes_or_no(name) or is_word_count(name)) and 0 < tree.threshold[node] < 1

    def branches(self, tree: Trees, node: int) -> list[int]:
        """Return the children for the answers yes and no."""
        return tree.children[node, :: -1 if self.asks_category(tree, node) else 1].tolist()

    def question(self, tree: Trees, node: int, value: float | None = None) -> tuple[str, str]:
        """Write a node's question, and a value with enough digits to check the answer."""
        name, threshold = self.feature_name(tree.feature[node]), float(tree.threshold[node])
        if self.asks_category(tree, node):
            return name, ""
        shown, limit = comparison(threshold if value is None else value, threshold)
        return f"{name} ≤ {limit}", shown

    def tree_title(self, index: int, names: list[str]) -> str:
        """Name one of the trees. `names` are the classes' names."""
        return f"tree {index + 1:,} of {len(self.trees):,}"

    def node_label(
        self, tree: Trees, node: int, names: list[str]
    ) -> tuple[str, list[tuple[int, float]]]:
        """Return a node's short text, and the share of it that each class's colour fills."""
        raise NotImplementedError

    def node_story(self, tree: Trees, node: int, names: list[str]) -> str:
        """Describe a node of one of the trees, with arithmetic that can be checked."""
        raise NotImplementedError

    def arrays(self) -> dict[str, np.ndarray]:
        own = {"classes": self.classes, "start": self.start}
        return own | self.preprocessor.arrays() | self.trees.arrays()
