import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.data.dataset import Dataset
from lcgui.core.data.grid import Grid, Regions
from lcgui.core.data.problem import Problem
from lcgui.core.learning.settings import Settings
from lcgui.core.models.knn import regions
from lcgui.core.models.knn.model import fit

GRID = Grid((-1, 1, -1, 1), (70, 90))
SHAPES = {
    "cloud": lambda X: X,
    "lattice": lambda X: (X * 4).round() / 4,
    "tenths": lambda X: X.round(1),
    "few places": lambda X: X.round(),
    "level line": lambda X: X * [1, 0],
    "diagonal": lambda X: X[:, [0, 0]],
    "circle": lambda X: X / np.hypot(*X.T)[:, None],
    "one place": lambda X: X * 0,
    "many scales": lambda X: X**9,
}
VIEWS = [
    (-1, 1, -1, 1),
    (1, -1, 2, -2),
    (-1 - 1 / 64, 1 - 1 / 64, -1 - 1 / 64, 1 - 1 / 64),  # pixel centres on the lattice
    (-1e4, 1e4, -1e4, 1e4),
    (-1e17, 1e17, -1e17, 1e17),
    (0.125 - 1e-15, 0.125 + 1e-15, 0.125 - 1e-15, 0.125 + 1e-15),
    (50, 51, -30, -29),
    (0, 0, -1, 1),
]
UNITS = [(1, 0), (1, 1e9), (1e-9, 0), ((1e6, 1e-3), 0), (1e-160, 0)]


def fitted(X, codes, k, metric="l2", standardize=False):
    data = Dataset(np.array(X, float), np.array(codes, np.int32), list(range(max(codes) + 1)))
    return fit(Problem.whole(data), Settings(k=k, metric=metric, standardize=standardize))


def draw(model, grid=GRID, previous=None):
    return finish(model.regions(grid, previous))


def brute(X, codes, k, metric, grid):
    gaps = np.abs(grid.points()[:, None] - X)
    near = codes[np.argsort((gaps ** int(metric[1])).sum(2), axis=1, kind="stable")[:, :k]]
    support = (near[:, :, None] == near[:, None]).sum(2)
    most = support.max(1)
    tied = (support == most[:, None]).sum(1) > most
    return np.reshape([near[np.arange(len(near)), support.argmax(1)], tied], (2, *grid.shape))


def painted(drawn):
    return [drawn.codes, np.zeros_like(drawn.codes) if drawn.tied is None else drawn.tied]


@st.composite
def scenes(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    count, classes = draw(st.integers(1, 150)), draw(st.sampled_from([2, 3, 5, 31]))
    X = random.normal(0, 0.6, (count, 2))
    by_angle = ((np.arctan2(*X.T) / np.pi + 1) / 2 * classes).astype(int)
    codes = draw(st.sampled_from([by_angle, random.integers(classes, size=count)]))
    k = draw(st.one_of(st.integers(1, 8), st.integers(1, count), st.just(count)))
    shape = SHAPES[draw(st.sampled_from(list(SHAPES)))]
    return shape(X), codes * 2, k, draw(st.sampled_from(["l1", "l2"]))


@settings(max_examples=200)
@given(scenes(), st.sampled_from(VIEWS))
def test_equal_to_brute_force(scene, bounds):
    grid = Grid(bounds, (32, 32))
    np.testing.assert_array_equal(painted(draw(fitted(*scene), grid)), brute(*scene, grid))


@settings(max_examples=300)
@given(
    scenes(),
    st.sampled_from(VIEWS),
    st.sampled_from(UNITS),
    st.sampled_from([(64, 64), (1, 1), (3, 261), (259, 6), (37, 50), (1027, 2)]),
    st.booleans(),
)
def test_equal_to_predict(scene, bounds, unit, shape, standardize):
    factor, offset = unit
    grid = Grid(tuple(np.multiply(bounds, np.resize(factor, 2).repeat(2)) + offset), shape)
    model = fitted(scene[0] * factor + offset, *scene[1:], standardize)
    drawn = draw(model, grid)
    assert drawn.codes.dtype == np.uint16
    np.testing.assert_array_equal(drawn.codes, model.predict(grid.points()).reshape(shape))


@pytest.mark.parametrize("metric", ["l1", "l2"])
def test_many_points_with_pauses(metric, monkeypatch):
    monkeypatch.setattr(regions, "_BUDGET", 20_000)
    monkeypatch.setattr("lcgui.core.base.pacing.SLICE_SECONDS", 0)
    random, grid, reports = np.random.default_rng(0), Grid((-3, 3, -3, 3), (270, 300)), []
    model = fitted(random.normal(size=(20_000, 2)), random.integers(4, size=20_000), 15, metric)
    drawn = finish(model.regions(grid), reports.append)
    assert len(reports) > 10
    np.testing.assert_array_equal(drawn.codes.ravel(), model.predict(grid.points()))


@settings(max_examples=300)
@given(
    scenes(),
    st.lists(st.sampled_from(["move", "add", "remove", "relabel", "swap"]), max_size=4),
    st.integers(0, 10**6),
    st.sampled_from([False, False, True]),
)
def test_redrawing_equals_drawing_from_scratch(scene, edits, seed, standardize):
    X, codes, *rest = scene
    old = fitted(*scene, standardize)
    before = draw(old)
    before.codes.flags.writeable = False
    random = np.random.default_rng(seed)
    for edit in edits:
        X, codes, (i, j) = X.copy(), codes.copy(), random.integers(len(X), size=2)
        if edit == "move":
            X[i] += random.normal(0, 0.3, 2)
        elif edit == "add":
            X, codes = np.insert(X, i, X[j], axis=0), np.insert(codes, i, random.integers(7))
        elif edit == "remove" and len(X) > 1:
            X, codes = np.delete(X, i, axis=0), np.delete(codes, i)
        elif edit == "relabel":
            codes[i] = random.integers(7)
        elif edit == "swap":
            X[[i, j]], codes[[i, j]] = X[[j, i]], codes[[j, i]]
    new = fitted(X, codes, *rest, standardize)
    np.testing.assert_array_equal(painted(draw(new, GRID, (old, before))), painted(draw(new)))


@pytest.mark.parametrize("edit", ["move", "erase", "brush"])
def test_an_edit_redraws_only_nearby(edit):
    random, grid = np.random.default_rng(0), Grid((-1, 1, -1, 1), (400, 400))
    X, codes = random.uniform(-1, 1, (5000, 2)), random.integers(5, size=5000)
    blank = Regions(grid, np.full(grid.shape, 99, np.uint16))
    previous = fitted(X, codes, 15), blank
    if edit == "move":
        X[2500] += 0.01
    elif edit == "erase":
        outside = np.hypot(*X.T) > 0.06
        X, codes = X[outside], codes[outside]
    else:
        X, codes = np.vstack([X, X[:20] / 20]), np.append(codes, codes[:20])
    assert 0 < (draw(fitted(X, codes, 15), grid, previous).codes != 99).mean() < 0.05


@pytest.mark.parametrize("change", ["k", "metric", "grid", "points"])
def test_other_changes_redraw_everything(change):
    random = np.random.default_rng(0)
    X, codes = random.uniform(-1, 1, (500, 2)), random.integers(3, size=500)
    previous = fitted(X, codes, 3), Regions(GRID, np.full(GRID.shape, 99, np.uint16))
    grid = Grid((-1, 1, -1, 2), GRID.shape) if change == "grid" else GRID
    k, metric = 3 + (change == "k"), "l1" if change == "metric" else "l2"
    model = fitted(X + (change == "points"), codes, k, metric)
    np.testing.assert_array_equal(draw(model, grid, previous).codes, draw(model, grid).codes)


@given(scenes())
def test_renaming_classes_changes_nothing(scene):
    X, codes, k, metric = scene
    renamed = draw(fitted(X, 70 - codes, k, metric)).codes
    np.testing.assert_array_equal(70 - renamed, draw(fitted(*scene)).codes)


@pytest.mark.parametrize("codes", [[0, 1], [1, 0]])
def test_the_earlier_of_two_points_at_one_place_wins(codes):
    assert np.all(draw(fitted([[0.3, 0.1]] * 2, codes, 1)).codes == codes[0])


def test_impossible_requests():
    with pytest.raises(LcguiError, match="two features"):
        draw(fitted([[0, 1, 2]], [0], 1))
    for bad in (np.nan, np.inf, 1e200):
        with pytest.raises(LcguiError, match=r"finite|too large"):
            draw(fitted([[0, 1]], [0], 1), Grid((0, bad, 0, 1), (4, 4)))
