import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.models.knn import neighbours, scans
from lcgui.core.models.knn.neighbours import NeighbourIndex, is_complete

metrics = pytest.mark.parametrize("metric", ["l1", "l2"])
seeds = st.integers(0, 10**6)


def brute(points, queries, k, metric):
    power = int(metric[1])
    sums = np.array([(np.abs(points - one) ** power).sum(1) for one in queries.astype(float)])
    rows = np.argsort(sums, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(sums, rows, 1) ** (1 / power), rows


def check(points, queries, k, metric):
    """As a large job, which takes the compiled paths, and as a job of one query."""
    distances, rows = brute(points, queries, k, metric)
    for count, expected in ((len(queries), 10**9), (1, 1)):
        found = finish(NeighbourIndex(points, metric).search(queries[:count], k, expected))
        np.testing.assert_array_equal(found[1], rows[:count])
        np.testing.assert_allclose(found[0], distances[:count], rtol=1e-12)


@pytest.mark.parametrize("repeats", [1, 4, 5])
@pytest.mark.parametrize(("metric", "expected"), [("l1", 456), ("l2", 162.111073)])
def test_bytes_do_not_wrap(metric, expected, repeats):
    a = [56, 32, 10, 18, 90, 23, 128, 133, 24, 26, 178, 200, 2, 0, 255, 220]
    b = [10, 20, 24, 17, 8, 10, 89, 100, 12, 16, 178, 170, 4, 32, 233, 112]
    a, b = (np.array([row * repeats], np.uint8) for row in (a, b))
    distances, _ = finish(NeighbourIndex(a, metric).search(b, 1))
    assert distances[0, 0] == pytest.approx(expected * repeats ** (1 / int(metric[1])))


@metrics
@given(seeds, st.integers(1, 16), st.integers(1, 700), st.integers(1, 30), st.booleans())
def test_few_features(metric, seed, features, count, k, tied):
    random = np.random.default_rng(seed)
    X = random.normal(size=(count + 50, features))
    X = X.round() if tied else X
    check(X[50:], X[:50], min(k, count), metric)


@metrics
@given(seeds, st.integers(17, 140), st.integers(1, 300), st.integers(1, 30), st.booleans())
def test_many_features(metric, seed, features, count, k, tied):
    random = np.random.default_rng(seed)
    X = random.normal(size=(count + 40, features))
    X = X.round() if tied else X
    check(X[40:], X[:40], min(k, count), metric)


@metrics
@given(seeds, st.integers(60, 200), st.integers(1, 150), st.integers(1, 9), st.booleans())
def test_bytes(metric, seed, features, count, queries, extreme):
    random = np.random.default_rng(seed)
    X = random.choice([0, 255] if extreme else 256, (count + queries, features)).astype(np.uint8)
    check(X[queries:], X[:queries], min(7, count), metric)


@metrics
@pytest.mark.parametrize("features", [2, 30])
@pytest.mark.parametrize("k", [1, 2, 100, 249, 250, 499, 500])
def test_any_k_with_many_ties(metric, features, k):
    X = np.random.default_rng(0).integers(-1, 2, (520, features)) / 2
    check(X[20:], X[:20], k, metric)


@metrics
@pytest.mark.parametrize("features", [2, 40])
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda X: X + 1e9, id="near 1e9"),
        pytest.param(lambda X: X * 2.0**-30, id="near 1e-9"),
        pytest.param(lambda X: X * 2.0**400, id="past float32"),
        pytest.param(lambda X: X * 2.0**-400, id="below float32"),
        pytest.param(lambda X: X * (np.arange(X.shape[1]) % 2), id="some constant"),
        pytest.param(lambda X: X * 0 - 3, id="all constant"),
        pytest.param(lambda X: X + 1e9 * (np.arange(len(X)) % 2)[:, None], id="far clusters"),
        pytest.param(lambda X: X + 2.0**200 * (np.arange(len(X)) == 31)[:, None], id="outlier"),
        pytest.param(lambda X: np.asfortranarray(X.astype(np.int64)), id="integers by column"),
        pytest.param(lambda X: X.astype(np.float32), id="float32"),
    ],
)
def test_awkward_values(metric, features, change):
    X = change(np.random.default_rng(0).integers(-9, 9, (330, features)).astype(float))
    check(X[30:], X[:30], 5, metric)


@metrics
def test_many_chunks_of_points_and_features(metric, monkeypatch):
    monkeypatch.setattr(scans, "_PRODUCT_POINTS", 50)
    monkeypatch.setattr(scans, "_PRODUCT_FEATURES", 8)
    X = np.random.default_rng(0).normal(size=(2300, 21)).round(0)
    check(X[150:], X[:150], 9, metric)


@metrics
def test_long_rows_of_bytes_do_not_overflow(metric):
    X = np.zeros((5, 70_001), np.uint8)
    X[1], X[2, 1:], X[3, :-2] = 255, 255, 255
    check(X[1:], X[:1], 4, metric)


@metrics
def test_bytes_meet_other_numbers(metric):
    X = np.random.default_rng(0).integers(256, size=(100, 70), dtype=np.uint8)
    check(X[20:], X[:20] + 0.25, 3, metric)
    check(X[20:].astype(np.float32), X[:20].astype(float), 3, metric)
    late = X.astype(float)
    late[-1, -1] = 256
    check(late[20:], late[-20:], 3, metric)


def test_missing_and_oversized_values():
    assert is_complete(np.array([[neighbours.LARGEST, 0]]))
    assert not is_complete(np.array([[1, np.nan]]))
    for value in (np.inf, -1e200):
        with pytest.raises(LcguiError, match="too large"):
            is_complete(np.array([[1, value]]))


def test_small_jobs_leave_numba_alone():
    script = """
import sys, numpy as np
from lcgui.core.data.dataset import Dataset
from lcgui.core.learning.registry import train
from lcgui.core.models.knn.model import fit
from lcgui.core.learning.settings import Settings
from lcgui.core.data.problem import Problem
from lcgui.core.base.tasks import finish
X = np.random.default_rng(0).random((20_000, 2))
data = Dataset(X, (X[:, 0] > 0.5).astype(np.int32), [0, 1])
finish(train(Problem(data, np.arange(240)), Settings(model="knn", k=7))).model.predict(X)
fit(Problem.whole(data), Settings(k=7)).kneighbors(X[:1])
sys.exit("numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@metrics
def test_thousands_of_copies(metric):
    X = np.random.default_rng(0).integers(3, size=(5000, 2)).astype(float)
    check(X, np.vstack([X[:40], X[:40] + 0.5]), 50, metric)
