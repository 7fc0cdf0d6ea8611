"""Each kernel against brute force, on sizes that fill no set of lanes. Whole numbers make ties."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lcgui.core.base.tasks import finish
from lcgui.core.kernels.nearest.byte_distances import measure_some
from lcgui.core.models.knn import kdtree, regions, scans

each_metric = pytest.mark.parametrize("l1", [True, False])


def samples(count, features, dtype=np.float64, values=256):
    random = np.random.default_rng(count)
    return random.integers(values, size=(count, features)).astype(dtype)


def brute(queries, points, l1, k):
    sums = (abs(queries[:, None].astype(float) - points) ** (1 if l1 else 2)).sum(2)
    rows = sums.argsort(1, kind="stable")[:, :k]
    return np.take_along_axis(sums, rows, 1), rows


def check(search, queries, points, l1):
    for k in (1, min(7, len(points))):
        heaps = np.full((len(queries), k), np.inf), np.zeros((len(queries), k), np.intp)
        finish(search(*heaps))
        assert_array_equal(heaps, brute(queries, points, l1, k))


@each_metric
@pytest.mark.parametrize(("count", "features"), [(1, 1), (33, 2), (517, 3), (1001, 16)])
def test_tree(l1, count, features):
    queries, points = samples(19, features, values=9), samples(count, features, values=9)
    tree = finish(kdtree.build(points))
    check(lambda *heaps: tree.search(queries, l1, *heaps), queries, points, l1)


@each_metric
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.uint8])
@pytest.mark.parametrize(("count", "features"), [(1, 17), (35, 63), (6, 64), (71, 97), (5, 32771)])
def test_scan(l1, dtype, count, features):
    queries, points = samples(9, features, dtype), samples(count, features, dtype)
    check(lambda *heaps: scans.scan(queries, points, l1, *heaps), queries, points, l1)


@each_metric
@pytest.mark.parametrize("features", [1027, 32783])
def test_chosen_pairs_of_bytes(l1, features):
    queries, points = samples(3, features, np.uint8), samples(5, features, np.uint8)
    queries[0], points[0], out, cells = 0, 255, np.zeros(15), np.array([0, 4, 7, 14])
    queries.flags.writeable = points.flags.writeable = False
    measure_some(queries, points, l1, cells, out)
    assert_array_equal(out[cells], scans.measure(queries, points, l1).ravel()[cells])
    assert out[0] == features * 255 ** (1 if l1 else 2)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("count", "features"), [(1, 17), (4099, 17), (35, 1031)])
def test_screen(dtype, count, features):
    queries, points = samples(33, features, dtype, 3), samples(count, features, dtype, 3)
    rough = finish(scans.to_float32(points))
    check(lambda *heaps: scans.screen(queries, points, rough, *heaps), queries, points, False)


@each_metric
@pytest.mark.parametrize(
    ("count", "k", "shape"),
    [(1, 1, (1, 1)), (17, 17, (5, 3)), (48, 1, (7, 259)), (9, 2, (2, 1030)), (301, 6, (67, 41))],
)
def test_regions_drawn_anew_and_after_an_edit(l1, count, k, shape):
    xs, ys = np.linspace(-2, 34, shape[1]), np.arange(shape[0]) / 2
    pixels = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    points, labels = samples(count, 2, values=33), np.arange(count, dtype=np.int16) % 3
    first = regions.RegionSpec(points, labels, np.arange(3), k, "l1" if l1 else "l2", xs, ys)
    previous = None
    for picture in (first, replace(first, points=np.vstack([[9.5, 2], points[1:]]))):
        codes, tied = finish(regions.render(picture, previous))
        near = labels[brute(pixels, picture.points, l1, k)[1]]
        votes = (near[:, :, None] == near[:, None]).sum(2)
        assert_array_equal(codes.ravel(), near[np.arange(len(near)), votes.argmax(1)])
        leading = (votes == votes.max(1, keepdims=True)).sum(1)
        assert_array_equal(tied is not None and tied.ravel(), leading > votes.max(1))
        previous = picture, (codes, tied)
