import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from lcgui.core.base.tasks import finish
from lcgui.core.kernels.nearest import byte_distances
from lcgui.core.models.knn import pooling, scans
from lcgui.core.models.knn.neighbours import NeighbourIndex

FEATURES = 1029


def pictures(count, grain):
    """Flat shades, some of them repeated, under noise of up to `grain`."""
    random = np.random.default_rng(count)
    shades = random.integers(257 - grain, size=(count, 1))
    return (shades + random.integers(grain, size=(count, FEATURES))).astype(np.uint8)


def nearest(queries, points, l1, k):
    return scans.measure(queries, points, l1).argsort(1, stable=True)[:, :k]


@pytest.fixture
def lone_pairs(monkeypatch):
    counts, measure = [], byte_distances.measure_some
    monkeypatch.setattr(
        byte_distances, "measure_some", lambda *all: (counts.append(len(all[3])), measure(*all))
    )
    return counts


@given(st.integers(1, 9), st.sampled_from([1, 2, 9, 256]), st.booleans())
def test_no_pair_exceeds_the_upper_bound_of_its_own_sum(count, grain, l1):
    X = np.vstack([pictures(count, grain), np.full((1, FEATURES), 255, np.uint8)])
    means = finish(pooling.pool(X))
    assert_array_equal(means, X[:, :1024].reshape(len(X), -1, 8).sum(2) // 8)
    assert (
        scans.measure(means, means, l1) <= pooling.upper_bound(scans.measure(X, X, l1), 128, l1)
    ).all()


@pytest.mark.parametrize("metric", ["l1", "l2"])
@pytest.mark.parametrize("grain", [1, 3, 256])
def test_the_neighbours_are_those_of_every_pair(metric, grain, lone_pairs):
    queries, points = pictures(130, grain), pictures(900, grain)
    _, rows = finish(NeighbourIndex(points, metric).search(queries, 5))
    assert_array_equal(rows, nearest(queries, points, metric == "l1", 5))
    assert (0 < sum(lone_pairs) < rows.size * 20) == (grain < 256)


def test_across_folds(lone_pairs):
    points, groups = pictures(900, 3), [np.arange(start, 900, 3) for start in range(3)]
    for group, rows in zip(
        groups, finish(NeighbourIndex(points, "l2").search_across(groups, 4)), strict=True
    ):
        others = np.delete(np.arange(900), group)
        assert_array_equal(rows, others[nearest(points[group], points[others], False, 4)])
    assert lone_pairs
