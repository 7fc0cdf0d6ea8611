"""Examples, splits, edits, undo history and the viewport."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core.base.errors import LcguiError
from lcgui.core.canvas.viewport import Viewport, ticks
from lcgui.core.data import splits
from lcgui.core.data.examples import PRESETS, Recipe
from lcgui.core.document import Document, edits, history
from lcgui.core.document.history import History
from lcgui.core.document.view import Window
from lcgui.core.learning.settings import PARAMS, Settings


@pytest.mark.parametrize("name", PRESETS)
def test_examples_are_seeded_and_a_higher_count_only_adds_points(name):
    X, codes = Recipe(name, 200).points()
    fewer, fewer_codes = Recipe(name, 6).points()
    assert X.shape == (200, 2)
    assert np.array_equal(X[:6], fewer)
    assert set(fewer_codes) == set(codes)
    assert not np.array_equal(X, Recipe(name, 200, seed=1).points()[0])
    assert not np.array_equal(X, Recipe(name, 200, noise=0).points()[0])
    assert np.abs(Recipe(name, 2000, noise=0).points()[0]).max() < 1


def test_the_outlier_always_trains():
    assert not any(
        Document.example(Recipe("outlier", seed=s), share=0.9).validates[0] for s in range(9)
    )


@given(st.lists(st.integers(0, 4), max_size=200), st.floats(0, 0.9), st.booleans())
def test_a_holdout_is_stratified_and_leaves_every_class_a_training_row(codes, share, shuffle):
    codes = np.array(codes, np.int32)
    ranks = splits.holdout_ranks(codes, 3, shuffle)
    train, validation = splits.holdout(ranks, share)
    assert sorted([*train, *validation]) == list(range(len(codes)))
    assert set(codes[train]) == set(codes)
    for code in set(codes):
        assert abs((codes[validation] == code).sum() - share * (codes == code).sum()) <= 1
    assert np.array_equal(ranks, splits.holdout_ranks(4 - codes, 3, shuffle))


def test_a_placed_point_keeps_its_role_and_reshuffles_nothing():
    before = Document.example(Recipe())
    after = edits.add(edits.add(before, np.zeros((1, 2)), 0), np.ones((1, 2)), 1, validation=True)
    assert after.validates.tolist() == [*before.validates, False, True]
    assert replace(after, share=0.9).validates[-2:].tolist() == [False, True]
    assert replace(after, share=0).validates.sum() == 1


def test_deleting_a_middle_class_leaves_the_others_their_names_and_codes():
    document = edits.rename(Document.example(Recipe()), 2, "cats")
    document = edits.remove(document, np.flatnonzero(document.data.codes == 1))
    assert document.data.classes == ["A", "B", "cats"]
    assert document.problem().classes.tolist() == [0, 2]
    assert document.problem().positive == 2


def test_new_classes_get_unused_names_and_a_taken_name_is_refused():
    document = edits.rename(Document.example(Recipe()), 0, "D")
    assert edits.add(document, np.zeros((1, 2)), 4).data.classes == ["D", "B", "C", "E", "F"]
    with pytest.raises(LcguiError, match="already named B"):
        edits.rename(document, 0, " B ")


def test_rotation_keeps_distances_and_comes_back():
    document = Document.example(Recipe())
    X, rotated = document.data.X, edits.rotate(document, 90)
    centred = X - X.mean(0)
    assert np.allclose(rotated.data.X - X.mean(0), np.c_[-centred[:, 1], centred[:, 0]])
    assert np.allclose(edits.rotate(rotated, 0).data.X, X)


def test_the_network_falls_back_from_lbfgs():
    document = Document.example(Recipe()).tuned(model="softmax", solver="lbfgs")
    assert document.tuned(model="svm").settings.solver == "lbfgs"
    assert document.tuned(model="network").settings.solver == "adam"


def test_a_full_history_still_leads_back_to_the_start(monkeypatch):
    monkeypatch.setattr(history, "MOST_STEPS", 5)
    first = Document.example(Recipe())
    steps = History(first)
    for k in range(10, 30):
        steps.push(first.tuned(k=k))
    seen = []
    while steps.can_move(-1):
        steps.move(-1)
        seen.append(steps.current.settings.k)
    assert seen == [28, 27, 26, first.settings.k]


@pytest.mark.parametrize(
    "bad",
    [{"k": 0}, {"k": 1.5}, {"lam": -1}, {"lam": float("nan")}, {"step_size": 0}, {"metric": "l3"}],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(LcguiError, match=PARAMS[next(iter(bad))].title):
        Settings(**bad)


@given(st.integers(-9, 9), st.integers(-9, 9), st.sampled_from([1, 1.5, 2]), st.floats(0.1, 10))
def test_the_viewport_shows_all_points_and_agrees_with_its_grid(x_power, y_power, ratio, factor):
    points = np.random.default_rng(0).normal(size=(20, 2)) * (10.0**x_power, 10.0**y_power)
    viewport = Viewport(Window.around(points, equal=False), 300, 200)
    pixels = viewport.to_pixels(points)
    assert ((pixels > 0) & (pixels < (300, 200))).all()
    assert (np.ptp(pixels, axis=0) > 50).all()
    grid = viewport.grid(ratio)
    assert np.allclose(viewport.to_pixels(np.array([grid.xs[7], grid.ys[9]]), ratio), (7.5, 9.5))
    zoomed = Viewport(viewport.zoomed(factor, pixels[0]), 300, 200)
    assert np.allclose(zoomed.to_pixels(points[0]), pixels[0])


def test_ticks_are_round_and_tell_large_values_apart():
    assert [text for _, text in ticks(-1.05, 1.05, 5)] == ["−1", "−0.5", "0", "0.5", "1"]
    assert [text for _, text in ticks(1e9, 1e9 + 2, 2)] == [
        "1000000000",
        "1000000001",
        "1000000002",
    ]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 9), st.integers(0, 50)), max_size=12))
def test_setting_the_share_holds_out_that_much_of_each_drawn_class(strokes):
    document = edits.clear(Document.example(Recipe()))
    document = edits.add(document, np.zeros((1, 2)), 0, validation=True)
    for code, count, percent in strokes:
        before, drawn = document, edits.add(document, np.zeros((count, 2)), code)
        assert drawn.validates.tolist() == before.validates.tolist() + [False] * count
        document = edits.hold_out(drawn, percent / 100)
        assert np.array_equal(document.ranks, edits.hold_out(drawn, 0.9).ranks)
        assert document.validates[0]
        for each in range(3):
            rows = 1 + np.flatnonzero(document.data.codes[1:] == each)
            assert abs(document.validates[rows].sum() - len(rows) * percent / 100) <= 0.501
            old = rows[rows < before.data.samples]
            assert np.array_equal(document.ranks[old].argsort(), before.ranks[old].argsort())
