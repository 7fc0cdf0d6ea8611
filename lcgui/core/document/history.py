"""Undo and redo."""

import numpy as np

from lcgui.core.document import Document

MOST_STEPS = 1000
MOST_BYTES = 600_000_000


class History:
    """A list of documents, and the position of the current one.

    Past `MOST_STEPS` or `MOST_BYTES`, the oldest steps merge into one. So undo still leads back to
    the start.
    """

    def __init__(self, first: Document) -> None:
        self._steps = [first]
        self._edit_chains = [object()]
        self._position = 0

    @property
    def edit_chain(self) -> object:
        """A token that is the same for documents that were edited one from another."""
        return self._edit_chains[self._position]

    @property
    def first(self) -> Document:
        return self._steps[0]

    @property
    def current(self) -> Document:
        return self._steps[self._position]

    def can_move(self, by: int) -> bool:
        return 0 <= self._position + by < len(self._steps)

    def move(self, by: int) -> None:
        """Undo with -1, redo with 1."""
        if self.can_move(by):
            self._position += by

    def push(self, document: Document, edited: bool = True) -> None:
        self._edit_chains[self._position + 1 :] = [self.edit_chain if edited else object()]
        self._steps[self._position + 1 :] = [document]
        while len(self._steps) > 3 and (len(self._steps) > MOST_STEPS or self._size() > MOST_BYTES):
            del self._steps[1], self._edit_chains[1]
        self._position = len(self._steps) - 1

    def amend(self, document: Document) -> None:
        """Replace the current step, as a gesture goes on."""
        self._steps[self._position] = document

    def _size(self) -> int:
        """Return the bytes that are in use only by the steps between the first and the last."""
        first, *between, last = (step.data for step in self._steps)
        ends = {id(_owner(x)) for data in (first, last) for x in (data.X, data.images)}
        arrays = (_owner(x) for data in between for x in (data.X, data.images))
        held = {id(x): x.nbytes for x in arrays if x is not None and id(x) not in ends}
        rows = {id(data.X): data.samples for data in between}
        rows = {key: count for key, count in rows.items() if key not in (id(first.X), id(last.X))}
        return sum(held.values()) + 12 * sum(rows.values())


def _owner(array: np.ndarray | None) -> np.ndarray | None:
    """Return the array that owns this one's memory. Sets of pictures may share it."""
    return array.base if array is not None and isinstance(array.base, np.ndarray) else array
