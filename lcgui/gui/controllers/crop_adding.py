"""Adds crops from photographs to the data: one by one from clicks, or by learning from many."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject

from lcgui.core.base.platforms import key_names
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Crop, Dataset
from lcgui.core.detection import crops, mining
from lcgui.core.formats.boxes.albums import Photograph
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.controllers.state import State

Adding = Callable[[Dataset], Task[Dataset]]


class CropAdding(QObject):
    def __init__(self, state: State, detecting: Detecting) -> None:
        super().__init__(state)
        self._state, self._detecting = state, detecting
        self._drawn: list[tuple[Photograph, np.ndarray, Crop]] = []
        self._clicks: list[Adding] = []
        self._adding, self.learning = Lane(self), state.new_activity()
        self.learning.awaited = "learning from the photographs"
        self.learning.changed.connect(detecting.changed)
        state.replaced.connect(self._stop)
        state.leaving.connect(self._drawn.clear)

    @property
    def drawn(self) -> list[np.ndarray]:
        """The boxes that the user drew on this photograph, while their crops are in the data."""
        view, added = self._detecting.view, self._state.document.data.added
        if self._detecting.opened or not (view and added):
            return []
        return [
            box for on, box, crop in self._drawn if on is view.photograph and crop in added.crops
        ]

    def reject(self, x: float, y: float) -> None:
        """Add the box at a point of the photograph as a false alarm."""
        view = self._detecting.view
        if view and (at := view.box_at(x, y, self._detecting.threshold)) is not None:
            self._add(partial(crops.with_false_alarm, scan=view.scan, box=view.found.boxes[at]))

    def mark(self, box: np.ndarray) -> None:
        """Add what is in a box as the object."""
        view, search = self._detecting.view, self._detecting.search

        def adding(data: Dataset) -> Task[Dataset]:
            assert view is not None
            data = yield from crops.with_missed(data, view.scan, box, search)
            assert data.added is not None
            self._drawn.append((view.photograph, box, data.added.crops[-1]))
            return data

        if view:
            self._add(adding)

    def learn(self, photographs: Sequence[Photograph]) -> None:
        state, album = self._state, self._detecting.photographs.album

        def done(learnt: mining.Learnt) -> None:
            state.open(learnt.into(state.document), replace(state.view, step=None, sample=None))
            state.noticed.emit(learnt.summary)

        if album and self._may_add():
            work = partial(mining.learn, state.document, album, photographs)
            self.learning.start("Learning from the photographs", work, done)

    def _may_add(self) -> bool:
        if self._detecting.opened:
            self._state.noticed.emit("A saved model cannot learn: its crops are not open.")
        elif self.learning.busy:
            self._state.noticed.emit("It is learning from the photographs. Wait, or cancel that.")
        return not (self._detecting.opened or self.learning.busy or self._detecting.obstacle)

    def _add(self, adding: Adding) -> None:
        """Queue a click. Each builds on the data that the one before gave."""
        if self._may_add():
            self._clicks.append(adding)
            if not self._adding.busy:
                self._add_next()

    def _add_next(self) -> None:
        state = self._state

        def done(data: Dataset) -> None:
            waiting, count = self._clicks, data.samples - state.document.data.samples
            state.open(crops.holding(state.document, data), replace(state.view, step=None))
            name = data.class_names[data.codes[-1]]
            undo = key_names("Ctrl+Z")
            state.noticed.emit(f"Added {counted(count, 'crop')} to “{name}”. {undo} undoes that.")
            self._clicks = waiting
            self._add_next()

        if self._clicks:
            self._adding.submit(partial(self._clicks.pop(0), state.document.data), done)

    def _stop(self) -> None:
        self._adding.cancel()
        self._clicks = []
        if self.learning.busy:
            self.learning.cancel()
            self._state.noticed.emit("Learning has stopped, since the data has changed.")
