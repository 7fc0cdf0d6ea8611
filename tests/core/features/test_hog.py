import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.feature import hog as reference

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import finish
from lcgui.core.features.image import hog


@given(
    st.integers(2, 70),
    st.integers(2, 70),
    st.sampled_from([1, 3]),
    st.sampled_from([1, 2, 256]),
    st.integers(0, 99),
)
def test_equals_scikit_image(height, width, channels, levels, seed):
    images = np.random.default_rng(seed).integers(0, levels, (2, height, width, channels), np.uint8)
    cell = hog.cell_size(height, width)
    for image, ours in zip(images, finish(hog.describe(images)), strict=True):
        grey = image[..., 0] if channels == 1 else np.asarray(Image.fromarray(image).convert("L"))
        np.testing.assert_allclose(ours, reference(grey, 9, (cell, cell), (2, 2)), atol=1e-5)


def test_cells_are_eight_pixels_unless_the_picture_is_tiny():
    assert [hog.cell_size(*size) for size in ((128, 64), (32, 32), (28, 28), (8, 8))] == [
        8,
        8,
        7,
        2,
    ]
    assert np.prod(hog.feature_shape(128, 64)) == 3780


def test_a_line_of_pixels_is_refused():
    with pytest.raises(LcguiError, match="too small for HOG"):
        finish(hog.describe(np.zeros((1, 1, 9, 1), np.uint8)))
