"""The cache of slow features gives what computing would, whatever has happened to it."""

import numpy as np
import pytest

from lcgui.core.base import files
from lcgui.core.base.tasks import finish
from lcgui.core.features import row_cache

IMAGES = np.random.default_rng(0).integers(0, 256, (300, 2, 3, 1), np.uint8)


@pytest.fixture
def computed(home):
    """Describes pictures, checks the rows, and says how many it had to compute."""

    def describe(images, method="m", stop=None):
        calls = []

        def row_of(picture):
            calls.append(1)
            return picture.ravel() / 2

        task = row_cache.described(images, method, 6, row_of, "")
        if stop is not None:
            next(now for now in task if now.done >= stop)
            task.close()
        else:
            np.testing.assert_array_equal(finish(task), images.reshape(-1, 6) / 2)
        return len(calls)

    return describe


def test_a_picture_is_known_by_its_content_its_shape_and_the_method(computed):
    assert computed(IMAGES[:0]) == 0
    assert computed(IMAGES[:100]) == 100
    assert computed(IMAGES[::-1]) == 200
    assert computed(IMAGES.copy()) == 0
    assert computed(IMAGES, "other") == computed(IMAGES.reshape(-1, 3, 2, 1)) == 300


def test_a_cancelled_task_keeps_its_work(computed):
    computed(IMAGES, stop=256)
    assert computed(IMAGES) == 300 - 256


def test_the_least_recently_used_rows_go_first(computed, monkeypatch):
    monkeypatch.setattr(row_cache, "MOST_ROWS", 20)
    for day, start in enumerate((0, 10, 0, 20)):
        monkeypatch.setattr(row_cache, "_today", lambda day=day: day)
        computed(IMAGES[start : start + 10])
    assert [computed(IMAGES[start : start + 10]) for start in (0, 20, 10)] == [0, 0, 10]


def test_damage_costs_only_time(computed):
    computed(IMAGES)
    path = files.cache_folder() / "features.sqlite"
    row = (IMAGES[7].ravel() / 2).astype("<f4").tobytes()
    path.write_bytes(path.read_bytes().replace(row, row[::-1]))
    assert [computed(IMAGES), computed(IMAGES)] == [1, 0]
    path.write_bytes(b"no database" * 100)
    assert [computed(IMAGES), computed(IMAGES)] == [300, 0]
    path.unlink()
    path.mkdir()
    assert [computed(IMAGES), computed(IMAGES)] == [300, 300]
