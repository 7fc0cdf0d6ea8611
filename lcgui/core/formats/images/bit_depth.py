"""Converting grey pictures of more than 8 bits to 8 bits."""

import numpy as np
from PIL import Image
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, SAMPLEFORMAT

from lcgui.core.base.tasks import finish
from lcgui.core.data.choices import Depth
from lcgui.core.data.dataset import Layout
from lcgui.core.features import pictures

_USUAL_BITS = (8, 12, 16)
_WHITE_IS_ZERO, _UNSIGNED = 0, (1,)


def bits_of(layout: Layout | None) -> int:
    """Return the bit depth of the training pictures, or 0 if it is not known."""
    black, white = (layout and layout.brightness) or (0, 0)
    return int(white).bit_length() if black == 0 and white >= 255 else 0


def eight_bit(image: Image.Image, depth: Depth, bits: int) -> tuple[Image.Image, int]:
    """Convert a picture to 8 bits.

    Also returns the bit depth that was assumed. That is `bits` or, if `bits` is 0, the smallest
    usual depth that holds the values. It is 0 if the picture has a scale of its own.
    """
    if not image.mode.startswith(("I", "F")):
        return image, 0
    values, used = np.asarray(image), 0
    tags = getattr(image, "tag_v2", {}) if depth == "auto" else {}
    inverted = tags.get(PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO
    if tags.get(BITSPERSAMPLE) == (32,) and tags.get(SAMPLEFORMAT, _UNSIGNED) == _UNSIGNED:
        values = values.view(np.uint32)
    if image.mode == "F" or (depth == "auto" and values.min() < 0):
        grey = finish(pictures.eight_bit(values))[0]
    else:
        if depth == "16" or image.format == "PPM":  # Pillow has scaled a PGM by its stated white
            bits = 16
        elif inverted or tags.get(BITSPERSAMPLE) == (12,):
            (bits,) = tags[BITSPERSAMPLE]
        else:
            needed = int(values.max()).bit_length()
            bits = used = bits or next((x for x in _USUAL_BITS if needed <= x), needed)
        grey = (values.astype(np.int64) if bits > 16 else values) >> (bits - 8)
        grey = grey.clip(0, 255).astype(np.uint8)
    return Image.fromarray(255 - grey if inverted else grey), used
