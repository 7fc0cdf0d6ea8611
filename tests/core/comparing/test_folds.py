import warnings

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.comparing import folds
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset, Layout
from lcgui.core.data.problem import Problem


def problem(codes, kind="table"):
    codes = np.array(codes, np.int32)
    names = ["common", "rare"]
    return Problem.whole(Dataset(np.zeros((len(codes), 3)), codes, names, layout=Layout(kind)))


@given(st.lists(st.integers(0, 4), min_size=8), st.integers(2, 5), st.booleans(), st.integers(0, 9))
def test_folds_equal_scikit_learns(codes, count, shuffle, seed):
    codes = np.array(codes)
    assume(np.bincount(codes).max() >= count)
    ours = splits.stratified(codes, count, shuffle, seed)
    splitter = StratifiedKFold(count, shuffle=shuffle, random_state=seed if shuffle else None)
    with warnings.catch_warnings(action="ignore"):
        for fold, (_, held) in enumerate(splitter.split(codes, codes)):
            assert np.flatnonzero(ours == fold).tolist() == held.tolist()


def test_the_studys_files_stay_in_order_and_split_into_its_halves():
    codes = [1] * 3 + [0] * 5
    halves = finish(folds.cross_validation(problem(codes, "study"), 2))
    assert [held.tolist() for _, held in halves.pairs] == [[0, 1, 3, 4, 5], [2, 6, 7]]
    assert "in order" in halves.description
    assert "shuffled" in finish(folds.cross_validation(problem(codes), 2)).description
    assert (
        "shuffled" in finish(folds.cross_validation(problem(codes, "study"), 2, True)).description
    )


def test_a_class_too_small_for_the_folds_is_named():
    (note,) = finish(folds.cross_validation(problem([0] * 20 + [1] * 2), 5)).notes
    assert "rare (2)" in note
    assert "common" not in note


@pytest.mark.parametrize("count", [-1, 1, 7])
def test_an_impossible_number_of_folds_is_refused(count):
    with pytest.raises(LcguiError, match="folds"):
        finish(folds.cross_validation(problem([0, 1] * 3), count))


def test_a_validation_split_needs_validation_rows():
    with pytest.raises(LcguiError, match="no validation samples"):
        folds.validation_split(problem([0, 1]))
