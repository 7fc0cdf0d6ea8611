"""Laying out as much of a tree as fits, with its root on the left and "yes" above "no"."""

from dataclasses import dataclass

import numpy as np

from lcgui.core.trees.nodes import Trees


@dataclass(frozen=True)
class Place:
    column: int
    row: float
    parent: int | None


def layout(tree: Trees, root: int, columns: int, rows: int) -> dict[int, Place]:
    """Place the nodes from `root` on, level by level, in at most so many columns and rows."""
    level, ends, depth = np.array([root]), 1, 0
    while depth + 1 < columns and len(level := level[~tree.is_leaf[level]]):
        if depth and ends + len(level) > rows:
            break
        level, ends, depth = tree.children[level].ravel(), ends + len(level), depth + 1
    places: dict[int, Place] = {}
    free = iter(range(ends))

    def place(node: int, column: int, parent: int | None) -> float:
        if column == depth or tree.is_leaf[node]:
            row = float(next(free))
        else:
            row = sum(place(child, column + 1, node) for child in tree.children[node].tolist()) / 2
        places[node] = Place(column, row, parent)
        return row

    place(root, 0, None)
    return places


def parent_of(tree: Trees, node: int) -> int:
    """Return a node's parent, or the root for the root."""
    return int((tree.children[: max(node, 1)] == node).any(1).argmax())
