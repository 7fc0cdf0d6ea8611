"""Turning arrays of pictures into a data set of their features."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.pacing import run_workers
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data.dataset import Dataset, Layout, ReadOptions
from lcgui.core.features.declaration import Shape
from lcgui.core.features.image import feature

_CHANNELS = (1, 3, 4)
_BATCH_VALUES = 2_000_000
_USUAL_RANGES = ((0, 1), (0, 255), (-1, 1))
_ROUNDING = 1e-3
"""How far values may lie outside a usual range, as they do after resampling."""


def wanted_shape(like: Layout) -> Shape:
    """Return the shape that pictures need in order to match data that was read as `like`."""
    if like.image_shape is None:
        raise LcguiError("These are pictures, but the training data is a table.")
    return like.image_shape


def described(shape: Shape) -> str:
    height, width, channels = shape
    return f"{width} x {height} pixels, {'grey' if channels == 1 else 'in colour'}"


def as_image(picture: np.ndarray) -> Image.Image:
    """Convert a (height, width, channels) uint8 array to a Pillow image."""
    return Image.fromarray(picture[..., 0] if picture.shape[2] == 1 else picture)


def fitted(image: Image.Image, shape: Shape) -> np.ndarray:
    """Convert an 8-bit image to a uint8 array of this shape. What is transparent becomes white."""
    height, width, channels = shape
    if image.has_transparency_data:
        image = image if image.mode == "RGBA" else image.convert("RGBA")
        alpha = image.getchannel("A")
        if alpha.getextrema() != (255, 255):
            image = Image.composite(image, Image.new("RGBA", image.size, "white"), alpha)
    mode = "L" if channels == 1 else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    if image.size != (width, height):
        image = image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=3)
    return np.asarray(image).reshape(shape)


def eight_bit(
    values: np.ndarray, scale: tuple[float, float] | None = None
) -> Task[tuple[np.ndarray, str, tuple[float, float] | None]]:
    """Convert brightness to uint8.

    Return the result, a note if it was rescaled, and the values that became black and white.
    `scale` gives those two values for the training pictures.
    """
    if values.dtype.kind not in "biuf":
        raise LcguiError(f"Pictures must hold real numbers, not {values.dtype}.")
    if values.dtype == np.uint8:
        return values, "", None
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        raise LcguiError("The pictures have missing or infinite values.")
    ranges = [(0, 65535)] if values.dtype.kind == "u" and high > 255 else _USUAL_RANGES
    black, white = scale or next(
        (
            (start, end)
            for start, end in ranges
            if start - _ROUNDING * end <= low and high <= end * (1 + _ROUNDING)
        ),
        (low, high),
    )
    out = np.empty(values.shape, np.uint8)
    batch = _BATCH_VALUES // values[0].size + 1
    for start in range(0, len(values), batch):
        part = (values[start : start + batch].astype(float) - black) / (white - black or 1)
        out[start : start + batch] = np.rint(part * 255).clip(0, 255)
        yield Progress(start, len(values), "Converting pictures")
    scaled = f"Brightness was scaled from the range {black:g} to {white:g} to 0 to 255."
    scaled = "" if (black, white) == (0, 255) else scaled
    if max(black - low, high - white) > _ROUNDING * (white - black):
        scaled += f" Values from {low:g} to {high:g} were cut to the training pictures' range."
    return out, scaled.strip(), (black, white)


def _channels_last(images: np.ndarray, samples: int) -> np.ndarray:
    given = images.shape
    if images.ndim in (3, 4) and given[0] != samples == given[-1]:  # as MATLAB users keep them
        images = np.moveaxis(images, -1, 0)
    if images.ndim == 3:
        images = images[..., None]
    elif images.ndim == 4 and images.shape[3] not in _CHANNELS:
        images = np.moveaxis(images, 1, -1)
    if images.ndim != 4 or images.shape[3] not in _CHANNELS or not images.size:
        raise LcguiError(
            f"An array of shape {given} is not a set of pictures: that is (samples, height, "
            "width), with 1, 3 or 4 channels either last or before the height."
        )
    if len(images) != samples:
        raise LcguiError(f"There are {len(images):,} pictures but {samples:,} labels.")
    return images


def _resized(images: np.ndarray, shape: Shape) -> Task[np.ndarray]:
    if images.shape[1:] == shape:
        return np.ascontiguousarray(images)
    out = np.empty((len(images), *shape), np.uint8)

    def work(rows: Iterator[int]) -> Iterator[float]:
        for row in rows:
            out[row] = fitted(as_image(images[row]), shape)
            yield 1

    yield from run_workers(work, range(len(images)), "Resizing pictures")
    return out


def dataset_from_images(
    images: np.ndarray,
    codes: np.ndarray,
    classes: list,
    options: ReadOptions,
    like: Layout | None = None,
) -> Task[Dataset]:
    """Make a data set of pictures: grey or colour, channels last or first, of any range.

    With `like`, the pictures get its shape and its kind of features.
    """
    images = _channels_last(images, len(codes))
    _, height, width, channels = images.shape
    own = (height, width, min(channels, 3))
    shape = own if like is None else wanted_shape(like)
    features = options.features if like is None else like.kind
    size = max(math.prod(shape), feature(features).count(shape))
    limits.check_size("This set of pictures", len(images), size, len(classes))
    feature(features).check_ready(like.weights if like else "")
    images, scaled, scale = yield from eight_bit(images, like.brightness if like else None)
    # An old saved project or model did not pass the training set's brightness to its test set.
    scale = scale if options.declared == "trust" else None
    notes = [scaled] if scaled else []
    if shape != own:
        notes.append(f"The pictures were converted to {described(shape)}, as in training.")
    images = yield from _resized(images, shape)
    return Dataset(
        (yield from feature(features).describe(images)),
        np.asarray(codes, np.int32),
        classes,
        layout=Layout(
            features, image_shape=shape, weights=feature(features).needs, brightness=scale
        ),
        images=images,
        notes=tuple(notes),
        options=replace(options, features=features),
    )


def with_features(data: Dataset, features: str) -> Task[Dataset]:
    """Return the same pictures, described by other features."""
    if data.images is None or data.layout.image_shape is None:
        raise LcguiError(f"{data.name or 'The data'} is not a set of pictures.")
    if data.layout.kind == features:
        return data
    size = feature(features).count(data.layout.image_shape)
    limits.check_size(f"{data.name} as {feature(features).title}", data.samples, size)
    return replace(
        data,
        X=(yield from feature(features).describe(data.images)),
        layout=replace(data.layout, kind=features, weights=feature(features).needs),
        options=replace(data.options, features=features),
    )
