"""Finding the leaves that samples reach, and adding up the leaves' values.

The arrays are those of `trees.nodes.Trees`. Both children of a leaf are the leaf itself.
"""

import numpy as np

from lcgui.core.kernels.vector.compiling import kernel
from lcgui.core.kernels.vector.instructions import borrow

Array = np.ndarray


@kernel()
def find_leaves(
    X: Array, feature: Array, threshold: Array, children: Array, roots: Array, moving: Array,
    leaves: Array,
) -> None:  # fmt: skip
    """Fill (trees, samples) `leaves`. `moving` is scratch, with a place for each sample.

    All samples go down one level at a time, with no branch, so the processor overlaps their steps.
    """
    X, feature, threshold, children, leaves = borrow((X, feature, threshold, children, leaves))
    for tree in range(len(leaves)):
        reached, count = leaves[tree], np.uint64(len(X))
        for sample in range(len(X)):
            reached[sample], moving[sample] = roots[tree], sample
        while count:
            before, count = count, np.uint64(0)
            for place in range(before):
                row = moving[place]
                node = reached[row]
                child = children[node, np.uint64(X[row, feature[node]] > threshold[node])]
                reached[row], moving[count] = child, row
                count += np.uint64(child != node)


@kernel()
def add_values(leaves: Array, values: Array, columns: Array, sums: Array) -> None:
    """Add each leaf's values to its sample's `sums`, from the column that its tree starts at."""
    width = np.uint64(values.shape[1])
    for tree in range(len(leaves)):
        first = np.uint64(columns[tree])
        for sample in range(len(sums)):
            leaf = leaves[tree, sample]
            for column in range(width):
                sums[sample, first + column] += values[leaf, column]
