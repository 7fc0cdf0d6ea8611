"""Adding crops from photographs to a set of pictures. The set's own files are never written."""

import io
import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from lcgui.core.base import limits
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.data import splits
from lcgui.core.data.dataset import Added, Crop, Dataset, fingerprinting
from lcgui.core.data.groups import Groups
from lcgui.core.data.search import Search
from lcgui.core.detection.detector import Scan
from lcgui.core.document import Document
from lcgui.core.features import image, pictures
from lcgui.core.features.declaration import Shape
from lcgui.core.formats.boxes import geometry
from lcgui.core.formats.boxes.albums import Album, Photograph

_SPARE_ROWS = 256
_ALARM_OVERLAP, _ALARM_WINDOWS = 0.45, 6
"""The least overlap of a window with a false alarm, and how many such windows are added."""

_spare: WeakKeyDictionary[Dataset, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()
"""Larger arrays of pictures and features, whose first rows are a data set's.

The entry is removed when another data set takes the spare rows.
"""
_lock = threading.Lock()


def as_crop(picture: np.ndarray, code: int, photograph: Photograph, window: np.ndarray) -> Crop:
    content = io.BytesIO()
    pictures.as_image(picture).save(content, "PNG", compress_level=1)
    return Crop(content.getvalue(), code, photograph.crop_name(window), photograph.sha256)


def _picture(crop: Crop, shape: Shape) -> np.ndarray:
    try:
        with Image.open(io.BytesIO(crop.png), formats=["PNG"]) as picture:
            if picture.width * picture.height > 16 * shape[0] * shape[1]:
                raise ValueError
            return pictures.fitted(picture, shape)
    except Exception as error:  # Pillow's decoders raise many kinds on a damaged file
        raise LcguiError(f"The crop from {crop.name} is damaged.") from error


def extended(
    data: Dataset,
    crops: Sequence[Crop],
    photographs: frozenset[str],
    fitted: np.ndarray | None = None,
    mined: bool = False,
) -> Task[Dataset]:
    """Return the data with more crops as its last rows and, if `fitted` is given, a new placing."""
    shape, old = pictures.wanted_shape(data.layout), data.added or Added(data)
    assert data.images is not None
    start, stop = data.samples, data.samples + len(crops)
    limits.check_size(data.name, stop, max(data.features, data.images[0].size))
    new = np.empty((len(crops), *shape), np.uint8)
    for row, crop in enumerate(crops):
        new[row] = _picture(crop, shape)
        yield Progress(row, len(crops), "Adding crops")
    rows = (yield from image.feature(data.layout.kind).describe(new)) if crops else data.X[:0]
    images, X = _arrays_with_room(data, stop)
    images[start:stop], X[start:stop] = new, rows
    names = tuple(crop.name for crop in crops) if data.files else ()
    result = replace(
        data,
        X=X[:stop],
        images=images[:stop],
        codes=np.concatenate([data.codes, np.array([crop.code for crop in crops], np.int32)]),
        files=data.files + names,
        groups=_groups(old.base, (*old.crops, *crops)),
        derived_from=data.original,
        file_stamp=None,
        added=Added(
            old.base,
            (*old.crops, *crops),
            old.photographs | photographs,
            old.placing if fitted is None else fitted,
            old.mined or mined,
        ),
    )
    with _lock:
        _spare[result] = images, X
    return result


def _groups(base: Dataset, crops: Sequence[Crop]) -> Groups | None:
    """Return the groups of some data with added crops. A photograph's crops are one group."""
    if base.options.group == "none" or not any(crop.photograph for crop in crops):
        return base.groups
    groups = base.groups or Groups(np.arange(base.samples))
    numbers = dict(zip(base.photographs, groups.numbers.tolist(), strict=False))
    free = count(int(groups.numbers.max()) + 1)
    more = [numbers.setdefault(crop.photograph or crop.name, next(free)) for crop in crops]
    return replace(groups, numbers=np.r_[groups.numbers, more], shared="photograph")


def _arrays_with_room(data: Dataset, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return arrays of pictures and features that start with the data's, with room for `rows`.

    Rows are only ever added, so successive clicks and their undo steps share memory.
    """
    assert data.images is not None
    with _lock:
        spare = _spare.pop(data, None)
    if spare is not None and len(spare[0]) >= rows:
        return spare
    images = np.empty((rows + _SPARE_ROWS, *data.images.shape[1:]), np.uint8)
    images[: data.samples] = data.images
    if np.may_share_memory(data.X, data.images):
        return images, images.reshape(len(images), -1)
    X = np.empty((len(images), data.features), data.X.dtype)
    X[: data.samples] = data.X
    return images, X


def with_extended_data(document: Document, data: Dataset) -> Document:
    """Give a document its `extended` data.

    The new rows always train, and so do the other crops of their photographs. The positive class
    stays.
    """
    more = np.full(data.samples - document.data.samples, splits.ALWAYS_TRAINS)
    ranks = np.concatenate([document.ranks, more])
    learnt = data.added.photographs if data.added else frozenset()
    ranks[[row for row, x in enumerate(data.photographs) if x in learnt]] = splits.ALWAYS_TRAINS
    return replace(document, data=data, ranks=ranks, positive=document.positive_class)


def is_for_testing(photograph: Photograph, album: Album, document: Document) -> bool:
    """Whether a photograph is in the test part or the test share of an open detection set."""
    if not document.data.photographs or photograph.sha256 in document.data.photographs:
        return False
    in_test_part = album.test_part is not None and photograph.part == album.test_part
    return in_test_part or photograph.sha256 in document.whole_data.photographs


def other_class(data: Dataset, positive: int) -> int:
    return next(code for code in np.flatnonzero(data.counts).tolist() if code != positive)


def with_false_alarm(data: Dataset, scan: Scan, box: np.ndarray) -> Task[Dataset]:
    """Add the best windows around a false alarm as negative crops.

    Several are added, since otherwise the next best window would give the same false alarm.
    """
    nearby = scan.windows[geometry.overlaps(box[None], scan.windows.boxes)[0] > _ALARM_OVERLAP]
    windows, code = nearby.windows[:_ALARM_WINDOWS], other_class(data, scan.detector.positive)
    return (yield from _with_windows(data, scan, windows, code))


def with_missed(data: Dataset, scan: Scan, box: np.ndarray, search: Search) -> Task[Dataset]:
    """Add a missed object as positive crops. `box` fits tightly around the object."""
    window = geometry.window_around(box, scan.detector.place(search), scan.detector.shape)
    return (yield from _with_windows(data, scan, window[None], scan.detector.positive))


def mirrored(
    picture: np.ndarray, code: int, photograph: Photograph, window: np.ndarray
) -> list[Crop]:
    """Return a window's crop and its mirror image."""
    return [as_crop(each, code, photograph, window) for each in (picture, picture[:, ::-1])]


def _with_windows(data: Dataset, scan: Scan, windows: np.ndarray, code: int) -> Task[Dataset]:
    cut, photograph = scan.pyramid.crop, scan.pyramid.photograph
    crops = [crop for each in windows for crop in mirrored(cut(each), code, photograph, each)]
    data = yield from extended(data, crops, frozenset([photograph.sha256]))
    yield from fingerprinting(data)
    return data
