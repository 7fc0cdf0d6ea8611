"""Trees whose nodes hold the shares of the classes: the decision tree's, and the forest's."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcgui.core.base.words import counted, shortened
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.trees.model import TreeModel
from lcgui.core.trees.nodes import Trees, copied

_MOST_WRITTEN = 4


def amount(weight: float) -> str:
    """Write a count, which is not whole if the classes are balanced."""
    return f"{weight:,.0f}" if abs(weight - round(weight)) < 1e-6 else f"{weight:,.2f}"


def impurity(shares: np.ndarray, criterion: str) -> float:
    shares = shares[shares > 0]
    return float(abs(1 - shares @ shares if criterion == "gini" else shares @ np.log2(shares)))


@dataclass(frozen=True, eq=False)
class ShareModel(TreeModel):
    """A model whose probabilities are the mean of its trees' leaves."""

    criterion: str = "gini"

    @classmethod
    def copy_of(cls, estimators: list[Any]) -> Self:
        count, filling = estimators[0].n_classes_, Preprocessor.plain(estimators[0].n_features_in_)
        return cls(copied(estimators), filling, np.arange(count, dtype=np.int32), np.zeros(count))

    def node_label(
        self, tree: Trees, node: int, names: list[str]
    ) -> tuple[str, list[tuple[int, float]]]:
        shares = tree.values[node]
        text = (
            names[self.classes[shares.argmax()]]
            if tree.is_leaf[node]
            else self.question(tree, node)[0]
        )
        return text, [(int(self.classes[at]), float(shares[at])) for at in np.flatnonzero(shares)]

    def node_story(self, tree: Trees, node: int, names: list[str]) -> str:
        shares, size = tree.values[node], tree.sizes[node]
        present = sorted(np.flatnonzero(shares).tolist(), key=lambda place: -shares[place])
        total, counts = amount(size), [amount(shares[place] * size) for place in present]
        whole = "." not in "".join(counts)
        listed = [
            f"{n} {shortened(names[self.classes[at]], 14)}"
            for n, at in zip(counts, present, strict=True)
        ]
        story = counted(round(size), "sample") if whole else f"A weight of {total}"
        story += f": {', '.join(listed[:_MOST_WRITTEN])}{', …' * (len(present) > _MOST_WRITTEN)}. "
        if self.criterion == "gini":
            title, formula = "Gini", "1" + "".join(f" − ({n}/{total})²" for n in counts)
        else:
            title = "Entropy"
            formula = "".join(f" − {n}/{total} log₂({n}/{total})" for n in counts).strip()
        story += title + f" = {formula}" * (len(present) <= _MOST_WRITTEN)
        story += f" = {impurity(shares, self.criterion):.3f}."
        if tree.is_leaf[node]:
            return story
        sides = [
            (tree.sizes[x], impurity(tree.values[x], self.criterion)) for x in tree.children[node]
        ]
        terms = " + ".join(f"{amount(weight)}/{total} × {value:.3f}" for weight, value in sides)
        after = sum(weight * round(value, 3) for weight, value in sides) / size
        return f"{story} The question lowers it to {terms} = {after:.3f}."
