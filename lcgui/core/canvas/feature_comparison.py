"""Comparing image features: a projection of the pictures under each, and nearest neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import slices
from lcgui.core.base.tasks import Progress, Task, relay
from lcgui.core.canvas.projection import Plane, project
from lcgui.core.data.problem import Problem
from lcgui.core.data.splits import evenly_spaced
from lcgui.core.features import image, pictures
from lcgui.core.models.knn.model import KnnModel, under_each_metric

MOST_DRAWN, MOST_TRIED = 600, 300
_QUERIES = 16


@dataclass(frozen=True, eq=False)
class PictureSpace:
    """The pictures described by one image feature, with their projection and a search over them."""

    problem: Problem
    plane: Plane
    search: KnnModel
    agreement: float | None
    """The share of validation pictures whose nearest training picture is of their own class."""


@dataclass(frozen=True, eq=False)
class FeatureView:
    """One picture's position and neighbours in a `PictureSpace`."""

    space: PictureSpace
    point: np.ndarray
    nearest: np.ndarray
    """The nearest training rows under L2, nearest first, without the picture's own row."""


FeatureViews = dict[str, FeatureView | str]
"""For each image feature, the picture's view, or a sentence that says why there is none."""


def _space(problem: Problem, features: str) -> Task[PictureSpace]:
    data = yield from pictures.with_features(problem.data, features)
    problem = replace(problem, data=data, start=None)
    plane = yield from project(data, None)
    search = (yield from under_each_metric(problem, False, None))["l2"]
    tried, agreeing = evenly_spaced(problem.validation, MOST_TRIED), 0
    for part in slices(len(tried), _QUERIES):
        yield Progress(part.start, len(tried), "Finding neighbours")
        _, indices = search.kneighbors(data.X[tried[part]], 1)
        agreeing += int((data.codes[search.rows[indices[:, 0]]] == data.codes[tried[part]]).sum())
    return PictureSpace(problem, plane, search, agreeing / len(tried) if len(tried) else None)


def _view(
    space: PictureSpace, picture: np.ndarray, row: int | None, count: int
) -> Task[FeatureView]:
    x = yield from image.feature(space.problem.data.layout.kind).describe(picture[None])
    assert space.plane.origin is not None and space.plane.basis is not None
    _, (indices,) = space.search.kneighbors(x, count + 1)
    rows = space.search.rows[indices]
    point = (x[0] - space.plane.origin) @ space.plane.basis.T
    return FeatureView(space, point, rows[rows != row][:count])


class FeatureComparison:
    """Shows a picture under each image feature. It keeps the spaces for the next picture."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        by_class = evenly_spaced(np.argsort(problem.data.codes, kind="stable"), MOST_DRAWN)
        self.drawn = np.random.default_rng(0).permutation(by_class)
        """The rows that a projection shows.

        Each class has its proportion, and the order is random.
        """
        self._spaces: dict[str, PictureSpace] = {}

    def views(
        self, picture: np.ndarray, row: int | None, features: Sequence[str], count: int
    ) -> Task[FeatureViews]:
        """Locate a picture under each feature.

        `row` is its row, if it is a sample. Progress reports hold the views found so far.
        """
        found: FeatureViews = {}

        def so_far(progress: Progress) -> Progress:
            return replace(progress, partial=dict(found))

        for name in sorted(features, key=lambda each: each not in self._spaces):
            try:
                if name not in self._spaces:
                    self._spaces[name] = yield from relay(_space(self.problem, name), so_far)
                viewing = _view(self._spaces[name], picture, row, count)
                found[name] = yield from relay(viewing, so_far)
            except LcguiError as error:
                found[name] = str(error)
        return found
