"""Exact nearest neighbours. Equal distances go to the earlier row."""

import numpy as np

from lcgui.core.tasks import Progress, Task

Found = tuple[np.ndarray, np.ndarray]


class Index:
    def __init__(self, points: np.ndarray, metric: str) -> None:
        self.points = points
        self.metric = metric

    def search(self, queries: np.ndarray, k: int) -> Task[Found]:
        sums = np.empty((len(queries), k))
        rows = np.empty((len(queries), k), np.intp)
        step = max(1, 2_000_000 // self.points.size)
        for start in range(0, len(queries), step):
            part = slice(start, start + step)
            gaps = np.abs(queries[part].T[:, :, None].astype(float) - self.points.T[:, None])
            every = (gaps if self.metric == "l1" else gaps * gaps).sum(0)
            rows[part] = np.argsort(every, axis=1, kind="stable")[:, :k]
            sums[part] = np.take_along_axis(every, rows[part], 1)
            yield Progress(start, len(queries))
        return (sums if self.metric == "l1" else np.sqrt(sums)), rows
