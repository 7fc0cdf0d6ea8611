"""Drawing a surface as a contour map."""

import numpy as np

BANDS = 22
EDGE = BANDS
"""The level of the line between two bands."""


def contour_bands(values: np.ndarray, zoom: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """Enlarge a surface and cut it into bands. Return uint8 levels, and the heights between them.

    Contours are spaced by the area that they enclose, not by height. So flat parts of the surface
    have contours too.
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
