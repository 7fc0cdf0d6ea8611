"""Undo and redo."""

from lcgui.core.document import Document

MOST_STEPS = 1000
MOST_BYTES = 600_000_000


class History:
    """A line of documents, and a place in it.

    Past either limit the oldest steps merge into one, so undo still leads back to the start.
    """

    def __init__(self, first: Document) -> None:
        self._steps = [first]
        self._lines = [object()]
        self._place = 0

    @property
    def line(self) -> object:
        """The same for documents that were edited one from another."""
        return self._lines[self._place]

    @property
    def first(self) -> Document:
        return self._steps[0]

    @property
    def current(self) -> Document:
        return self._steps[self._place]

    def can_move(self, by: int) -> bool:
        return 0 <= self._place + by < len(self._steps)

    def move(self, by: int) -> None:
        """Undo with -1, redo with 1."""
        if self.can_move(by):
            self._place += by

    def push(self, document: Document, edited: bool = True) -> None:
        self._lines[self._place + 1 :] = [self.line if edited else object()]
        self._steps[self._place + 1 :] = [document]
        while len(self._steps) > 3 and (len(self._steps) > MOST_STEPS or self._size() > MOST_BYTES):
            del self._steps[1], self._lines[1]
        self._place = len(self._steps) - 1

    def amend(self, document: Document) -> None:
        """Replace the latest step, as a gesture goes on."""
        self._steps[self._place] = document

    def _size(self) -> int:
        """The bytes that only the steps in between keep alive."""
        first, *between, last = (step.data for step in self._steps)
        unique = {id(data.X): data for data in between}
        return sum(
            data.X.nbytes + 12 * data.samples
            for data in unique.values()
            if data.X is not first.X and data.X is not last.X
        )
