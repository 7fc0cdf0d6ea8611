"""Finding neighbours in few features, by a balanced k-d tree."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lcgui.core.base.pacing import run_workers, slices
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.kernels.nearest.heap import sort_heaps
from lcgui.core.kernels.nearest.kdtree import search
from lcgui.core.kernels.vector.lanes import LANES

_BUILD_POINTS = 1 << 16
_SAMPLE = 16
_QUERIES = 512
_BUDGET = 2_000_000


@dataclass(frozen=True, eq=False)
class KdTree:
    """A k-d tree.

    Node 1 is the root, node n has the children 2n and 2n + 1, and leaves are last.
    """

    leaves: np.ndarray
    """(leaves, features, a whole number of lanes) the points, padded with NaN."""
    row_ids: np.ndarray
    """(leaves, the same number) each point's row."""
    boxes: np.ndarray
    """(nodes, 2, features) the least and the greatest values below each node."""
    first_rows: np.ndarray
    """(nodes,) the earliest row below each node, which rules out most copies of a point."""

    def search(
        self, queries: np.ndarray, l1: bool, sums: np.ndarray, rows: np.ndarray
    ) -> Task[None]:
        queries = np.array(queries, np.float64, order="C")
        arrays = self.leaves, self.row_ids, self.boxes, self.first_rows

        def worker(parts: Iterator[slice]) -> Iterator[float]:
            stack = np.empty(LANES + 64, np.intp), np.empty(LANES + 64)
            for part in parts:
                rest = part
                while rest.start < rest.stop:
                    heaps = sums[rest], rows[rest]
                    done = search(*arrays, queries[rest], l1, *heaps, *stack, _BUDGET)
                    sort_heaps(heaps[0][:done], heaps[1][:done])
                    rest = slice(rest.start + done, rest.stop)
                    yield done / (part.stop - part.start)

        size = _QUERIES if self.row_ids.size < 10_000 else min(_QUERIES, len(queries) // 8 + 1)
        yield from run_workers(worker, slices(len(queries), size))


def build(points: np.ndarray) -> Task[KdTree]:
    """Build a tree. Each level halves all nodes at once, each along its widest feature."""
    count, features = points.shape
    most = 2 * LANES if features <= 4 else 4 * LANES  # boxes rule out less as features grow
    depth = ((count - 1) // most).bit_length()
    leaves = 1 << depth
    size = -(-count // leaves)
    # Equal leaves need a few more points. Those are repeats, which are blanked at the end.
    order = np.arange(leaves * size)

    def halve(parts: Iterator[slice]) -> Iterator[float]:
        for part in parts:
            row_ids = nodes[part] % count
            sample = points.take(row_ids[:, :: max(1, row_ids.shape[1] // _SAMPLE)].T, axis=0)
            widths = np.ptp(sample, axis=0)
            widest, copies = widths.argmax(1), ~widths.any(1)
            keys = points.take(row_ids * features + widest[:, None]).astype(np.float64, copy=False)
            keys[copies] = row_ids[copies]  # so that the earliest copies stay together
            halves = np.argpartition(keys, row_ids.shape[1] // 2, axis=1)
            nodes[part] = np.take_along_axis(nodes[part], halves, 1)
            yield 1

    for level in range(depth):
        nodes = order.reshape(1 << level, -1)
        yield from run_workers(halve, slices(len(nodes), _BUILD_POINTS // nodes.shape[1]))
        if count > 2 * _BUILD_POINTS:
            yield Progress(level, depth)

    width = -(-size // LANES) * LANES
    tree = KdTree(
        np.empty((leaves, features, width)),
        np.zeros((leaves, width), np.intp),
        np.empty((2 * leaves, 2, features)),
        np.empty(2 * leaves, np.intp),
    )
    tree.row_ids[:, :size] = order.reshape(leaves, size)
    tree.first_rows[leaves:] = tree.row_ids[:, :size].min(1)

    def fill(parts: Iterator[slice]) -> Iterator[float]:
        for part in parts:
            row_ids = tree.row_ids[part, :size]
            values = points.take(row_ids.T, axis=0, mode="wrap").astype(np.float64, copy=False)
            tree.boxes[leaves:][part] = np.stack([values.min(0), values.max(0)], 1)
            values[count <= row_ids.T] = np.nan
            tree.leaves[part, :, :size] = values.transpose(1, 2, 0)
            tree.leaves[part, :, size:] = np.nan
            yield 1

    yield from run_workers(fill, slices(leaves, _BUILD_POINTS // size))
    for level in reversed(range(depth)):
        for values, pick in (
            (tree.boxes[:, 0], np.minimum),
            (tree.boxes[:, 1], np.maximum),
            (tree.first_rows, np.minimum),
        ):
            children = values[2 << level : 4 << level]
            values[1 << level : 2 << level] = pick(children[::2], children[1::2])
    return tree
