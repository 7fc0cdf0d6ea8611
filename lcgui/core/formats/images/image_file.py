"""Reading one picture file."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.data.choices import Depth
from lcgui.core.data.dataset import Dataset
from lcgui.core.features import pictures
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.images import bit_depth

SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".jfif", ".pgm", ".ppm", ".pbm", ".pnm", ".bmp", ".gif", ".tif",
    ".tiff", ".webp",
)  # fmt: skip
# Named, because Pillow hands some other formats, such as EPS, to outside programs.
_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP")
_TRANSPOSED_ORIENTATIONS = (5, 6, 7, 8)
"""The EXIF orientations that swap width and height."""

# Pillow warns of odd metadata and of large pictures, both of which are dealt with here. A filter
# for each call would not be safe among threads.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("PIL").addHandler(logging.NullHandler())


class BrokenPictureError(LcguiError):
    def __init__(self, path: str | Path, reason: str) -> None:
        super().__init__(f"Cannot read the picture {Path(path).name}: {reason}.")
        self.reason = reason


def is_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


@contextmanager
def _opened(path: str | Path) -> Iterator[Image.Image]:
    try:
        # Given a name instead of a file, Pillow maps it, and then scrambles a rotated TIFF.
        with Path(path).open("rb") as file, Image.open(file, formats=_FORMATS) as image:
            if image.width * image.height > limits.IMAGE_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError as error:
        reason = f"it has more than {limits.IMAGE_PIXELS:,} pixels"
        raise BrokenPictureError(path, reason) from error
    except UnidentifiedImageError as error:
        raise BrokenPictureError(path, "it is empty or not a picture") from error
    except Exception as error:  # Pillow's decoders raise many kinds on a damaged file
        reason = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise BrokenPictureError(path, reason) from error


def _orientation(image: Image.Image) -> int:
    # Asking a PNG that has no EXIF would decode it, and Pillow turns a TIFF upright by itself.
    if image.format == "TIFF" or "exif" not in image.info:
        return 1
    return image.getexif().get(ExifTags.Base.Orientation, 1)


def _shape(image: Image.Image) -> Shape:
    width, height = (
        image.size[::-1] if _orientation(image) in _TRANSPOSED_ORIENTATIONS else image.size
    )
    grey = Image.getmodebase(image.mode) == "L" and image.mode not in ("P", "PA")
    return height, width, 1 if grey else 3


def shape_of(path: str | Path) -> Shape:
    """A picture's upright height, width and channels, from its header alone."""
    with _opened(path) as image:
        return _shape(image)


def read(
    path: str | Path, shape: Shape, depth: Depth = "auto", bits: int = 0
) -> tuple[np.ndarray, Shape, int]:
    """Read a picture, upright and resized to `shape`.

    Also returns its original shape, and the bit depth that `bit_depth.eight_bit` assumed.
    """
    with _opened(path) as image:
        original = _shape(image)
        # A large JPEG decodes many times faster at a fraction of its size.
        side = 2 * max(shape[:2])
        if min(image.size) > 2 * side:
            image.draft(None, (side, side))
        if _orientation(image) != 1:
            ImageOps.exif_transpose(image, in_place=True)
        image, bits = bit_depth.eight_bit(image, depth, bits)
        return pictures.fitted(image, shape), original, bits


def read_like(path: str | Path, data: Dataset) -> np.ndarray:
    """Read a picture with the shape and bit depth of a data set's pictures."""
    shape = pictures.wanted_shape(data.layout)
    return read(path, shape, data.options.depth, bit_depth.bits_of(data.layout))[0]
