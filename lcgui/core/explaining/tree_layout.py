"""Laying out as much of a tree as fits, with its root on the left and "yes" above "no".

Every node has a row of its own, so its box may be wider than a column.
"""

from dataclasses import dataclass

import numpy as np

from lcgui.core.trees.model import TreeModel
from lcgui.core.trees.nodes import Trees


@dataclass(frozen=True)
class Place:
    column: int
    row: int
    parent: int | None


def layout(model: TreeModel, tree: Trees, root: int, columns: int, rows: int) -> dict[int, Place]:
    """Place the nodes from `root` on, level by level, in at most so many columns and rows."""
    level, count, depth = np.array([root]), 1, 0
    while depth + 1 < columns and len(level := tree.children[level[~tree.is_leaf[level]]].ravel()):
        if depth and count + len(level) > rows:
            break
        count, depth = count + len(level), depth + 1
    places: dict[int, Place] = {}

    def place(node: int, column: int, parent: int | None) -> None:
        yes, no = model.branches(tree, node)
        if has_children := column < depth and not tree.is_leaf[node]:
            place(yes, column + 1, node)
        places[node] = Place(column, len(places), parent)
        if has_children:
            place(no, column + 1, node)

    place(root, 0, None)
    return places


def parent_of(tree: Trees, node: int) -> int:
    """Return a node's parent, or the root for the root."""
    return int((tree.children[: max(node, 1)] == node).any(1).argmax())
