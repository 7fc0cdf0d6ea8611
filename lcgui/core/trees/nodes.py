"""Trees as plain arrays: copying them from scikit-learn, cutting them short, and saving them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.data.grid import Bounds
from lcgui.core.features.preprocess import saved_array

_OF_NODES = "feature", "threshold", "children", "values", "sizes"
_INDICES = "feature", "children", "roots", "columns"


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of some trees, one tree after another. A node comes before its children."""

    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    """(nodes, 2) where a sample goes if its feature is at most the threshold, and if it is above.

    For a leaf, both are the leaf itself.
    """
    values: np.ndarray
    """(nodes, width) the share of each class or, in boosting, what a leaf adds to a score."""
    sizes: np.ndarray
    """(nodes,) the training samples that reach each node, by weight where the values are shares."""
    roots: np.ndarray
    """(trees + 1,) each tree's first node, and then the number of nodes."""
    columns: np.ndarray
    """(trees,) the index of the first class to which each tree's values are added."""

    @classmethod
    def single(
        cls, leaf: np.ndarray, feature: np.ndarray, threshold: np.ndarray, left: np.ndarray,
        right: np.ndarray, values: np.ndarray, sizes: np.ndarray, column: int = 0,
    ) -> "Trees":  # fmt: skip
        """Make one tree. Where `leaf` is true, the question and the children are ignored."""
        children = np.where(leaf[:, None], np.arange(len(leaf))[:, None], np.c_[left, right])
        return cls(
            np.where(leaf, 0, feature).astype(np.uint32),
            np.where(leaf, 0.0, threshold),
            children.astype(np.uint32),
            np.array(values, np.float64, order="C"),
            np.array(sizes, np.float64),
            np.array([0, len(leaf)], np.uint32),
            np.array([column], np.uint32),
        )

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        starts = np.cumsum([0, *(len(part.feature) for part in parts)], dtype=np.uint32)
        moved = list(zip(parts, starts, strict=False))
        arrays = {
            name: np.concatenate([getattr(part, name) for part in parts])
            for name in ("feature", "threshold", "values", "sizes", "columns")
        }
        return cls(
            children=np.concatenate([part.children + start for part, start in moved]),
            roots=np.concatenate(
                [*(part.roots[:-1] + start for part, start in moved), starts[-1:]]
            ),
            **arrays,
        )

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.children[:, 0] == np.arange(len(self.children))

    def between(self, first: int, end: int) -> "Trees":
        """Return the trees from `first` up to `end`."""
        start, roots = self.roots[first], self.roots[first : end + 1]
        arrays = {name: getattr(self, name)[start : roots[-1]] for name in _OF_NODES}
        if start:
            arrays["children"] = arrays["children"] - start
        return Trees(roots=roots - start, columns=self.columns[first:end], **arrays)

    def levels(self) -> Iterator[np.ndarray]:
        """Yield the nodes at each depth, from the roots down."""
        nodes = self.roots[:-1]
        while len(nodes):
            yield nodes
            nodes = self.children[nodes[~self.is_leaf[nodes]]].ravel()

    def cut_at(self, depth: int) -> "Trees":
        """Return a single tree in which the nodes at some depth are leaves."""
        levels = list(self.levels())[: depth + 1]
        kept = np.sort(np.concatenate(levels))
        leaf = self.is_leaf[kept] | np.isin(kept, levels[-1])
        left, right = kept.searchsorted(self.children[kept]).T
        question = self.feature[kept], self.threshold[kept]
        return Trees.single(leaf, *question, left, right, self.values[kept], self.sizes[kept])

    def leaves(self, X: np.ndarray) -> np.ndarray:
        """Return (trees, samples) the leaf that each sample reaches. X is float64, with no NaN."""
        from lcgui.core.kernels.trees.leaves import find_leaves

        leaves, moving = np.empty((len(self), len(X)), np.uint32), np.empty(len(X), np.uint32)
        find_leaves(X, self.feature, self.threshold, self.children, self.roots, moving, leaves)
        return leaves

    def path(self, point: np.ndarray) -> list[int]:
        """Return the nodes through which a point goes in the first tree."""
        path = [0]
        while not self.is_leaf[node := path[-1]]:
            path.append(
                int(self.children[node, int(point[self.feature[node]] > self.threshold[node])])
            )
        return path

    def boxes(self, bounds: Bounds) -> np.ndarray:
        """Return (nodes, 2, 2) each node's range of x and of y, within `bounds`."""
        boxes = np.empty((len(self.feature), 2, 2))
        boxes[self.roots[:-1]] = np.sort(np.reshape(bounds, (2, 2)))
        for nodes in self.levels():
            nodes = nodes[~self.is_leaf[nodes]]
            feature, (low, high) = self.feature[nodes], self.children[nodes].T
            cut = self.threshold[nodes].clip(*boxes[nodes, feature].T)
            boxes[low] = boxes[high] = boxes[nodes]
            boxes[low, feature, 1] = boxes[high, feature, 0] = cut
        return boxes

    def box(self, node: int) -> np.ndarray:
        """Return (2, 2) one node's range of x and of y, which may be infinite."""
        return self.boxes((-np.inf, np.inf, -np.inf, np.inf))[node]

    def split_lines(self, bounds: Bounds) -> np.ndarray:
        """Return (lines, 2, 2) the ends of the line along which each question cuts its node."""
        nodes = np.flatnonzero(~self.is_leaf)
        boxes, across = self.boxes(bounds)[nodes], (np.arange(len(nodes)), self.feature[nodes])
        cut, (low, high) = self.threshold[nodes], boxes[across].T
        boxes[across] = cut[:, None]
        return boxes[(low < cut) & (cut < high)].swapaxes(1, 2)

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def restore(
        cls, arrays: Mapping[str, np.ndarray], features: int, classes: int, width: int
    ) -> "Trees":
        """Rebuild trees from their `arrays`, and check all that the kernels rely on."""
        (nodes,), (count,) = (saved_array(arrays, x, (None,)).shape for x in ("sizes", "columns"))
        shapes = {"children": (nodes, 2), "values": (nodes, width), "roots": (count + 1,)}
        shapes |= {"columns": (count,)}
        read = {
            x.name: saved_array(arrays, x.name, shapes.get(x.name, (nodes,))) for x in fields(cls)
        }
        whole = all(
            0 <= read[x].min() <= read[x].max() <= max(nodes, features, classes) for x in _INDICES
        )
        trees = cls(**read | {name: read[name].astype(np.uint32) for name in _INDICES if whole})
        if not (whole and trees._fit(features, classes)):
            raise LcguiError("The saved model is damaged: its nodes do not form trees.")
        return trees

    def _fit(self, features: int, classes: int) -> bool:
        roots, nodes = self.roots.astype(int), np.arange(len(self.sizes))
        if roots[0] or roots[-1] != len(nodes) or np.diff(roots).min() < 1:
            return False
        ends, inner = np.repeat(roots[1:], np.diff(roots)), ~self.is_leaf
        children = self.children[inner]
        return bool(
            (self.children[~inner, 1] == nodes[~inner]).all()
            and ((nodes[inner, None] < children) & (children < ends[inner, None])).all()
            and np.array_equal(np.sort(np.r_[roots[:-1], children.ravel()]), nodes)
            and self.feature.max() < features
            and self.columns.max() + self.values.shape[1] <= classes
            and np.abs(self.values).max() < 1e100
        )


def copied(estimators: Sequence[Any]) -> Trees:
    """Copy scikit-learn's fitted decision trees.

    They round a feature to float32 before they compare it. So each threshold is moved to the
    largest float64 that would still go left.
    """
    trees = Trees.joined(
        [
            Trees.single(
                x.children_left < 0, x.feature, x.threshold, x.children_left, x.children_right,
                x.value[:, 0], x.weighted_n_node_samples,
            )
            for x in (estimator.tree_ for estimator in estimators)
        ]
    )  # fmt: skip
    below = trees.threshold.astype(np.float32)
    below = np.where(below > trees.threshold, np.nextafter(below, np.float32(-np.inf)), below)
    middle = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
    goes_left = middle.astype(np.float32) == below
    return replace(trees, threshold=np.where(goes_left, middle, np.nextafter(middle, -np.inf)))
