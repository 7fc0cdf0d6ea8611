"""Mistakes, described so that they can be shown without the data."""

from dataclasses import dataclass, field, replace

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import Dataset
from lcgui.core.formats.column_text import sample_cells
from lcgui.core.learning.fitted import Model
from lcgui.core.learning.mistakes import Mistakes, find_mistakes

MOST_LISTED, MOST_PICTURED, MOST_VALUES = 200, 48, 30
_LONGEST_SIDE, _LONGEST_NAME = 64, 200


@dataclass(frozen=True)
class Mistake:
    name: str
    """The sample's file, its id, or a text such as "sample 17"."""
    actual: int
    predicted: int
    pixels: bytes = b""
    shape: tuple[int, int, int] = (0, 0, 0)
    confidence: str = ""
    """The model's score for the predicted class, in words."""
    values: dict[str, str] = field(default_factory=dict)
    """Its values in the first columns."""
    row: int | None = None
    """Its row in the data that was scored. None where that was not recorded."""

    def __post_init__(self) -> None:
        height, width, channels = self.shape
        drawable = min(self.shape) > 0 and channels in (1, 3)
        if self.pixels and not (drawable and height * width * channels == len(self.pixels)):
            raise LcguiError("A final test is damaged: a picture does not fill its shape.")

    @property
    def picture(self) -> np.ndarray | None:
        """(height, width, channels) uint8: a small copy of the picture."""
        return np.frombuffer(self.pixels, np.uint8).reshape(self.shape) if self.pixels else None


def described(found: Mistakes, place: int) -> Mistake:
    """Describe one of some predictions, without its picture."""
    row, scored = int(found.rows[place]), found.evaluation
    return Mistake(
        found.data.sample_name(row)[-_LONGEST_NAME:],
        int(scored.actual[place]),
        int(scored.predicted[place]),
        confidence=found.confidence_text(place),
        values=sample_cells(found.data, row, MOST_VALUES),
        row=row,
    )


def most_confident(model: Model, data: Dataset, rows: np.ndarray) -> Task[tuple[Mistake, ...]]:
    """Find the model's most confident mistakes among some rows."""
    return tuple(listed((yield from find_mistakes(model, data, rows)), MOST_LISTED))


def listed(found: Mistakes, most: int) -> list[Mistake]:
    """Describe the most confident of some mistakes, the first ones with pictures."""
    images, mistakes = found.data.images, []
    for rank, place in enumerate(found.places()[:most]):
        picture = None if images is None or rank >= MOST_PICTURED else images[found.rows[place]]
        mistakes.append(_with_picture(described(found, place), picture))
    return mistakes


def _with_picture(mistake: Mistake, picture: np.ndarray | None) -> Mistake:
    """Return the mistake with a small copy of its picture, if it has one."""
    if picture is None:
        return mistake
    from lcgui.core.features.pictures import as_image

    image = as_image(picture)
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    small = np.atleast_3d(np.asarray(image))
    return replace(mistake, pixels=small.tobytes(), shape=small.shape)
