import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.transform import SimilarityTransform, warp

from lcgui.core.features.disturbances import DISTURBANCES, disturbed

IMAGES = np.random.default_rng(0).integers(1, 256, (3, 30, 20, 3), np.uint8)
IMAGES.flags.writeable = False
SEEDS = [4, 5, 6]


@given(st.integers(0, 40), st.integers(0, 90), st.integers(0, 100))
def test_moves_equal_scikit_images(shift, rotate, scale):
    centre = np.array([9.5, 14.5])
    move = (
        SimilarityTransform(translation=-centre)
        + SimilarityTransform(scale=1 + scale / 100, rotation=np.radians(rotate))
        + SimilarityTransform(translation=centre + np.array([shift / 5, 0]))
    )
    expected = warp(IMAGES[1], move.inverse, order=1, mode="edge", preserve_range=True)
    ours = disturbed(IMAGES, {"shift": shift, "rotate": rotate, "scale": scale}, SEEDS)
    np.testing.assert_allclose(ours[1], expected, atol=0.51)


def test_no_disturbance_changes_nothing():
    np.testing.assert_array_equal(disturbed(IMAGES, dict.fromkeys(DISTURBANCES, 0), SEEDS), IMAGES)


def test_darkening_scales_the_light():
    np.testing.assert_allclose(disturbed(IMAGES, {"darken": 75}, SEEDS), IMAGES / 4, atol=0.5)


@pytest.mark.parametrize("name", ["cover", "clutter"])
def test_the_stated_share_is_hidden_and_only_grows(name):
    less, more = ((disturbed(IMAGES, {name: n}, SEEDS) != IMAGES).any(3) for n in (20, 50))
    assert (less.mean(), more.mean()) == pytest.approx((0.2, 0.5), abs=0.03)
    assert more[less].all()


@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_picture_alone_changes_as_it_does_in_a_batch(name):
    alone = disturbed(IMAGES[2:], {name: 33}, SEEDS[2:])
    np.testing.assert_array_equal(alone, disturbed(IMAGES, {name: 33}, SEEDS)[2:])
