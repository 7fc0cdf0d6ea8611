import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcgui.core import load_bundled, load_dataset
from lcgui.core.base.tasks import finish
from lcgui.core.explaining.leaks import leaking_column

LEAKS = {
    "a flag": lambda y, noise: ("no", "yes", "no?")[y],
    "a size": lambda y, noise: f"{3 * y + noise:.3f}",
    "a code for each class, out of order": lambda y, noise: f"{(5, 1, 9)[y] + 10 * (noise > 0.5)}",
    "a gap": lambda y, noise: f"{noise + 2 * y:.3f}" if y else "",
}


def found(tmp_path, seed, classes, leak):
    random = np.random.default_rng(seed)
    labels = np.sort(random.choice(classes, 400, p=[0.9, 0.1] if classes == 2 else None))
    rows = (
        f"{random.normal() + y:.3f},{random.integers(3)},{leak(y, random.random())},c{y}\n"
        for y in labels
    )
    (tmp_path / "t.csv").write_text("a,b,ended,class\n" + "".join(rows))
    return finish(leaking_column(load_dataset(tmp_path / "t.csv", "class", keep="ended")))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_column_that_gives_the_label_is_named(tmp_path, kind, classes):
    assert found(tmp_path, 0, classes, LEAKS[kind]) == "ended"


@given(st.integers(0, 999), st.integers(2, 3), st.integers(0, 4))
def test_a_merely_useful_column_is_not(tmp_path, seed, classes, digits):
    assert found(tmp_path, seed, classes, lambda y, noise: f"{y + 2 * noise:.{digits}f}") is None


def test_a_label_that_comes_in_runs_is_not_leaked_by_the_time(tmp_path):
    rows = (f"{i + 0.5},{i % 7},{'ab'[i // 300 % 2]}\n" for i in range(6000))
    (tmp_path / "t.csv").write_text("when,light,class\n" + "".join(rows))
    data = load_dataset(tmp_path / "t.csv", keep="when")
    assert (data.features, finish(leaking_column(data))) == (2, None)


@pytest.mark.parametrize("key", ["iris", "wine", "breast_cancer", "digits"])
def test_the_bundled_data_has_none(key):
    assert finish(leaking_column(load_bundled(key))) is None


def test_a_leak_of_a_class_of_one_in_a_hundred_is_found(tmp_path):
    rows = (f"{i % 7},{i % 5 + 9 * (i % 100 == 0)},{int(i % 100 == 0)}\n" for i in range(3000))
    (tmp_path / "t.csv").write_text("a,b,class\n" + "".join(rows))
    assert finish(leaking_column(load_dataset(tmp_path / "t.csv"))) == "b"
