"""A share of the data, locked away as its test set.

A document's `data` is then a separate data set without those rows, so code that is given it cannot
see them. Code that needs them must call `Locked.all_rows`.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lcgui.core.base.errors import LcguiError
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Key:
    """Which rows are locked away."""

    share: float
    seed: int
    rows: np.ndarray
    """Row numbers in the whole data, ascending."""
    identity: str
    """The key under which looks at the test set are counted.

    It stays the same when the rows get other columns or features. It also stays the same for a
    share of another size, since the larger share contains the smaller.
    """


class Locked:
    """A data set, split into its locked rows and the `rest`."""

    def __init__(self, whole: Dataset, key: Key) -> None:
        rows = key.rows
        if not (
            rows.ndim == 1
            and rows.dtype.kind == "i"
            and 0 < len(rows) < whole.samples
            and (np.diff(rows, prepend=-1, append=whole.samples) > 0).all()
            and key.identity.isalnum()
        ):
            raise LcguiError(f"The test share does not fit {whole.name}.")
        self._whole, self.key = whole, key
        note = f"{len(rows):,} of {whole.samples:,} samples are locked away as the test set."
        places = np.delete(np.arange(whole.samples), rows)
        notes, rest = (note, *whole.notes), part(whole, places)
        self.rest = replace(rest, notes=notes, places=places, derived_from=whole.original)

    @classmethod
    def drawn(
        cls,
        whole: Dataset,
        share: float,
        seed: int,
        shuffle: bool | None = None,
        identity: str = "",
    ) -> Self:
        """Draw a share. A larger share with the same seed contains the smaller."""
        # Add 1, since the seed itself would pick the rows that settings were validated on so far.
        rows = splits.holdout(splits.ranks_of(whole, seed + 1, shuffle), share)[1]
        if not len(rows):
            raise LcguiError(f"{whole.name} has too few samples to lock away {share * 100:g}%.")
        return cls(whole, Key(share, seed, rows, identity or f"{whole.original[:48]}{seed}"))

    def over(self, whole: Dataset) -> "Locked":
        """Lock the same rows in another reading of the data.

        If that has another number of rows, or is split by other columns, draw a new share.
        """
        if (whole.samples, _split_by(whole)) == (self._whole.samples, _split_by(self._whole)):
            return Locked(whole, self.key)
        return Locked.drawn(whole, self.key.share, self.key.seed)

    def describes(self, data: Dataset) -> bool:
        """Whether `data` is `rest`, or the same pictures with another image feature."""
        return data is self.rest or (data.images is not None and data.images is self.rest.images)

    def is_from(self, data: Dataset) -> bool:
        return data is self._whole

    def all_rows(self) -> Dataset:
        """Return the data with every row: to save it, to unlock it, or for the final test."""
        return self._whole


def _split_by(data: Dataset) -> tuple[bool, str, str]:
    """Say what data is split by. It stays the same when other features make other copies."""
    shared, time = (data.groups.shared, data.groups.time) if data.groups else ("", "")
    return data.options.group == "none", shared, time


def part(data: Dataset, rows: np.ndarray) -> Dataset:
    """Return some rows as a data set that shares no memory with the original."""
    images = None if data.images is None else data.images[rows]
    is_view = data.images is not None and np.may_share_memory(data.X, data.images)
    return replace(
        data,
        X=images.reshape(len(rows), -1) if is_view and images is not None else data.X[rows],
        codes=data.codes[rows],
        file_stamp=None,
        groups=data.groups and data.groups.of_rows(rows),
        images=images,
        files=tuple(data.files[row] for row in rows) if data.files else (),
        photographs=tuple(data.photographs[row] for row in rows) if data.photographs else (),
        ids=data.ids and data.ids.of_rows(rows),
        texts=tuple(column.of_rows(rows) for column in data.texts),
    )
