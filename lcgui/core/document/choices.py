"""Records which rows were open to the user whenever they compared or chose settings.

A test share gives an honest score only if no choice saw its rows. The record is kept outside the
undo history, since undoing a choice does not take back what the user has seen.
"""

from collections.abc import Mapping

import numpy as np

from lcgui.core.base import files
from lcgui.core.data import splits
from lcgui.core.data.dataset import Dataset
from lcgui.core.document import Document, locking

_NO_ROWS = np.empty(0, np.int64)
_SAMPLES_SOUGHT, _FEATURES_COMPARED = 5, 100


class Choices:
    def __init__(self, unseen: Mapping[str, np.ndarray | None]) -> None:
        self.unseen = dict(unseen)
        """The rows that were locked away during every choice so far, by `Dataset.original`.

        It is None where only a first model was picked. Untouched data has no entry.
        """

    def add(self, document: Document) -> None:
        """Record a choice that saw every row of the document but its test share."""
        if locking.can_lock(document):
            hidden = document.locked.key.rows if document.locked else None
            self.add_rows(document.data.original, hidden)

    def add_rows(self, original: str, hidden: np.ndarray | None) -> None:
        """Record a choice that saw every row of some data but the `hidden` ones."""
        hidden = _NO_ROWS if hidden is None else hidden
        before = self.unseen.get(original)
        if before is not None and before is not hidden:
            hidden = before[np.isin(before, hidden)]
        self.unseen[original] = hidden

    def add_edit(self, before: Document, after: Document) -> None:
        """Record a change of settings. Picking the first model to try compares nothing yet."""
        if after.data is not before.data or after.settings == before.settings:
            return
        if not locking.can_lock(after):
            return
        only_model = before.tuned(model=after.settings.model).settings
        if only_model == after.settings and after.data.original not in self.unseen:
            self.unseen[after.data.original] = None
        else:
            self.add(after)

    def rows_moved(self, original: str) -> None:
        """Treat every row as seen by the choices so far, since the data's file has changed."""
        if self.unseen.get(original) is not None:
            self.unseen[original] = _NO_ROWS

    def carry_over(self, old: Document, new: Document) -> None:
        """Keep the choices on a file when it is opened again after it was sorted or edited.

        Nothing tells which rows are which any more, so all of them count as seen.
        """
        before, after = old.whole_data, new.whole_data
        same_file = after.path and old.origin.path and files.same(after.path, old.origin.path)
        changed = same_file and before.original != after.original
        chosen = changed and self.unseen.get(before.original) is not None
        if chosen and before.layout.label == after.layout.label and _shares_samples(before, after):
            self.add_rows(after.original, None)

    def saw_test_share(self, document: Document) -> bool:
        """Whether the document's test set is a locked share, and a choice saw some of its rows."""
        if document.locked is None or document.test is not None:
            return False
        unseen = self.unseen.get(document.data.original)
        return unseen is not None and not np.isin(document.locked.key.rows, unseen).all()


def _shares_samples(one: Dataset, other: Dataset) -> bool:
    """Whether most of a few samples of one table are in the other too, by the features of both."""
    theirs = {name: at for at, name in enumerate(other.feature_names)}
    pairs = [(at, theirs[name]) for at, name in enumerate(one.feature_names) if name in theirs]
    found = []
    for row in splits.evenly_spaced(np.arange(one.samples), _SAMPLES_SOUGHT):
        matches = np.arange(other.samples)
        for own, their in pairs[:_FEATURES_COMPARED]:
            if not np.isnan(value := one.X[row, own]):
                matches = matches[other.X[matches, their] == value]
        found.append(len(matches) > 0)
    return bool(pairs) and 2 * sum(found) > len(found)
