"""A surface as a map of contours."""

import numpy as np

BANDS = 22
EDGE = BANDS
"""The level of the line between two bands."""


def contour_bands(values: np.ndarray, zoom: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """A smooth surface, enlarged and cut into uint8 levels; and the heights that part them.

    The contours go by the area that they enclose, not by height. So they are evenly spaced round
    any bowl, and the floor of a valley has as many as it would between less steep walls.
    """
    from PIL import Image

    finite = np.where(np.isfinite(values), values, values[np.isfinite(values)].max(initial=0))
    low, span = finite.min(), np.ptp(finite) or 1
    size = (values.shape[1] * zoom, values.shape[0] * zoom)
    heights = Image.fromarray(((finite - low) / span).astype(np.float32))
    smooth = np.asarray(heights.resize(size, Image.Resampling.BICUBIC))
    levels = np.quantile(smooth[::3, ::3], np.linspace(0, 1, BANDS + 1) ** 2)
    bands = np.searchsorted(levels[1:-1].astype(np.float32), smooth).astype(np.uint8)
    inner = bands[1:, 1:]
    inner[(inner != bands[:-1, 1:]) | (inner != bands[1:, :-1])] = EDGE
    return bands, low + span * np.r_[0, levels[1:-1].clip(0, 1), 1]
