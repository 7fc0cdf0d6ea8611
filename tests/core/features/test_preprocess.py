import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.features import preprocess
from lcgui.core.features.preprocess import Preprocessor, max_degree


def learn(X, rows=None, **options):
    return finish(preprocess.learn(X, np.arange(len(X)) if rows is None else rows, **options))


@given(st.integers(0, 99), st.integers(1, 4), st.integers(1, 4), st.booleans())
def test_equals_scikit_learn_on_the_training_rows(seed, features, degree, standardize):
    random = np.random.default_rng(seed)
    X = random.normal(3, 2, (40, features))
    X[random.random(X.shape) < 0.1] = np.nan
    rows = random.permutation(40)[:30]
    peer = make_pipeline(
        SimpleImputer(),
        PolynomialFeatures(degree, include_bias=False),
        StandardScaler(with_mean=standardize, with_std=standardize),
    ).fit(X[rows])
    ours = learn(X, rows, degree=degree, standardize=standardize)
    np.testing.assert_allclose(ours.apply(X), peer.transform(X), atol=1e-9)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.int64])
@pytest.mark.parametrize("order", "CF")
def test_any_type_and_many_blocks(dtype, order, monkeypatch):
    monkeypatch.setattr(preprocess, "BLOCK_VALUES", 64)
    X = np.random.default_rng(0).integers(0, 256, (3000, 5)).astype(dtype, order=order)
    expected = StandardScaler().fit_transform(X.astype(float))
    np.testing.assert_allclose(learn(X).apply(X), expected, atol=1e-10)


def test_hard_columns():
    bit = np.arange(1000) % 2
    gappy = np.where(np.arange(1000) % 3, 0.1, np.nan)
    X = np.column_stack([1e9 + bit, 1e-9 * bit, np.full(1000, 0.1), gappy, bit * np.nan])
    terms = learn(X).apply(X, np.float32)
    np.testing.assert_allclose(terms[:, :2], np.column_stack([2 * bit - 1] * 2), rtol=1e-6)
    assert not terms[:, 2:].any()


def test_weights_count_as_repeats():
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(30, 2)), random.integers(0, 4, 30)
    repeated = learn(X.repeat(weights, 0), degree=2)
    np.testing.assert_allclose(learn(X, weights=weights, degree=2).apply(X), repeated.apply(X))


def test_a_degree_that_does_not_fit_is_refused():
    assert (max_degree(3801, 2330), max_degree(500, 2)) == (1, 30)
    with pytest.raises(LcguiError, match="highest degree that fits is 1"):
        learn(np.broadcast_to(0.0, (3801, 2330)), degree=2)


@pytest.mark.parametrize(("value", "degree"), [(np.inf, 1), (1e200, 1), (1e30, 12)])
def test_overflow_is_refused(value, degree):
    with pytest.raises(LcguiError, match="too large"):
        learn(np.array([[1.0], [value]]), degree=degree)


def test_another_number_of_features_gives_both_counts():
    with pytest.raises(LcguiError, match=r"2 features.* 3"):
        Preprocessor.plain(2).apply(np.zeros((1, 3)))


def test_term_names():
    assert learn(np.eye(2), degree=2).term_names("xy") == ["x", "y", "x²", "x·y", "y²"]
