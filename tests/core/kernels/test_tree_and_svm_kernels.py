"""The trees' kernels against a walk in Python, and the SVM's against its definition."""

from itertools import combinations

import numpy as np
import pytest

from lcgui.core.base.tasks import finish
from lcgui.core.data.grid import Grid
from lcgui.core.features.preprocess import Preprocessor
from lcgui.core.kernels.svm.pairs import paint_votes, vote
from lcgui.core.models.forest.model import Forest
from lcgui.core.trees.nodes import Trees


def random_tree(random, depth, classes):
    nodes = np.arange(2 ** (depth + 1) - 1)
    question = random.integers(2, size=len(nodes)), random.normal(size=len(nodes))
    values = np.eye(classes)[random.integers(classes, size=len(nodes))]
    leaf = nodes >= 2**depth - 1
    return Trees.single(leaf, *question, 2 * nodes + 1, 2 * nodes + 2, values, nodes)


@pytest.mark.parametrize("shape", [(1, 1), (2, 1), (13, 17)])
def test_leaves_and_regions_equal_a_walk(shape):
    random, grid = np.random.default_rng(0), Grid((-2, 2, 2, -2), shape)
    trees = [random_tree(random, depth, 3) for depth in (0, 1, 7, 4)]
    sums = np.array([sum(x.values[x.path(point)[-1]] for x in trees) for point in grid.points()])
    classes = np.arange(3, dtype=np.int32)
    model = Forest(Trees.joined(trees), Preprocessor.plain(2), classes, np.zeros(3))
    assert np.array_equal(model.scores(grid.points()), sums)
    assert np.array_equal(finish(model.regions(grid)).codes.ravel(), sums.argmax(1))


def test_votes_count_the_pairs_that_each_class_wins():
    random, count, samples = np.random.default_rng(0), 4, 11
    parts, bias = random.normal(size=(count, count - 1, samples)), random.normal(size=6)
    pairs = np.zeros((count, count, samples))
    for (i, j), offset in zip(combinations(range(count), 2), bias, strict=True):
        pairs[i, j] = parts[i, j - 1] + parts[j, i] + offset
        pairs[j, i] = -pairs[i, j]
    scores, lines = np.empty((count, samples)), np.empty((4, samples))
    vote(parts, bias, 1.0, scores, lines)
    total = pairs.sum(1)
    np.testing.assert_allclose(scores, (pairs > 0).sum(1) + total / (3 * abs(total) + 3))
    out = np.empty((3, samples)), np.empty(samples, np.uint16), np.empty(samples, np.uint8)
    assert not paint_votes(scores, lines, 1e-12, np.arange(count, dtype=np.int32), *out)
    assert np.array_equal(out[1], scores.argmax(0))
