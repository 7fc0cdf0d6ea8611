"""A final test's most confident mistakes, stored so that they can be shown without the data."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import escape_undecodable
from lcgui.core.data.dataset import UNLABELLED, Dataset
from lcgui.core.document import Document
from lcgui.core.learning.evaluation import Evaluation

MOST_LISTED, MOST_PICTURED = 200, 48
_LONGEST_SIDE, _LONGEST_NAME = 64, 200


@dataclass(frozen=True)
class Mistake:
    name: str
    """The sample's file, its id, or a text such as "row 17". Rows of data count from 1."""
    actual: int
    predicted: int
    pixels: bytes = b""
    shape: tuple[int, int, int] = (0, 0, 0)

    def __post_init__(self) -> None:
        height, width, channels = self.shape
        drawable = min(self.shape) > 0 and channels in (1, 3)
        if self.pixels and not (drawable and height * width * channels == len(self.pixels)):
            raise LcguiError("A final test is damaged: a picture does not fill its shape.")

    @property
    def picture(self) -> np.ndarray | None:
        """(height, width, channels) uint8: a small copy of the picture."""
        return np.frombuffer(self.pixels, np.uint8).reshape(self.shape) if self.pixels else None


class ErrorMargins:
    """Collects, for each sample, the best other class's support minus the true class's.

    Call it with each chunk of support in turn.
    """

    def __init__(self, actual: np.ndarray, known: np.ndarray) -> None:
        self._columns = np.searchsorted(known, actual).clip(max=len(known) - 1)
        self._known, self._done = known[self._columns] == actual, 0
        self.values = np.full(len(actual), np.inf)

    def __call__(self, support: np.ndarray) -> None:
        rows = slice(self._done, self._done + len(support))
        own = support[np.arange(len(support)), self._columns[rows]]
        others = np.arange(support.shape[1]) != self._columns[rows, None]
        best_other = support.max(
            1, where=others, initial=-np.inf
        )  # with a threshold, it can win with less
        np.subtract(best_other, own, out=self.values[rows], where=self._known[rows])
        self._done = rows.stop


def most_confident(
    document: Document, test: Dataset, scored: Evaluation, margins: np.ndarray
) -> Task[tuple[Mistake, ...]]:
    wrong = np.flatnonzero(scored.actual != scored.predicted)
    rows = wrong[np.argsort(-margins[wrong], kind="stable")[:MOST_LISTED]]
    if not len(rows):
        return ()
    if test.files:
        names = [test.files[row] for row in rows]
    elif document.test is None and (locked := document.locked):
        whole = locked.all_rows()
        names = yield from _names(whole, whole.path, locked.key.rows[rows])
    else:
        names = yield from _names(test, document.test, rows)
    mistakes = []
    for rank, (row, name) in enumerate(zip(rows, names, strict=True)):
        fields = (
            escape_undecodable(name)[-_LONGEST_NAME:],
            int(scored.actual[row]),
            int(scored.predicted[row]),
        )
        picture = test.images[row] if test.images is not None and rank < MOST_PICTURED else None
        mistakes.append(with_picture(Mistake(*fields), picture))
    return tuple(mistakes)


def _names(data: Dataset, path: Path | None, rows: np.ndarray) -> Task[list[str]]:
    """Name some rows by their ids, or else by their numbers.

    The file is read again, since reading for training keeps neither ids nor unlabelled rows.
    """
    if data.images is not None:
        return [f"picture {row + 1}" for row in rows]
    ids = None
    if path is not None and data.layout.kind == "table" and (data.layout.left_out or data.notes):
        with suppress(LcguiError):
            again = yield from formats.read(path, data.options, data.layout, labelled=False)
            file_rows = np.flatnonzero(again.codes != UNLABELLED)
            if len(file_rows) == data.samples and again.features == data.features:
                same = np.allclose(again.X[file_rows[rows]], data.X[rows], equal_nan=True)
                rows, ids = (file_rows[rows], again.ids) if same else (rows, None)
    return [
        f"{ids.name} {ids.values[row]}" if ids and ids.values[row] else f"row {row + 1}"
        for row in rows
    ]


def with_picture(mistake: Mistake, picture: np.ndarray | None) -> Mistake:
    """Return the mistake with a small copy of its picture, if it has one."""
    if picture is None:
        return mistake
    from lcgui.core.features.pictures import as_image

    image = as_image(picture)
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    small = np.atleast_3d(np.asarray(image))
    return replace(mistake, pixels=small.tobytes(), shape=small.shape)
