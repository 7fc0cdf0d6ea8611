"""Adds crops from photographs to the data: one by one from clicks, or by learning from many."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from lcgui.core.base.platforms import key_names
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted
from lcgui.core.data.dataset import Crop, Dataset
from lcgui.core.detection import crops, mining
from lcgui.core.formats.boxes.albums import Photograph
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.state import State

AddCrops = Callable[[Dataset], Task[Dataset]]


class CropAdding(QObject):
    made_worse = Signal(str)
    """Sent with a message when learning lowered the average precision, and so was not kept."""

    def __init__(self, state: State, detecting: Detecting) -> None:
        super().__init__(state)
        self._state, self._detecting = state, detecting
        self._drawn_boxes: list[tuple[Photograph, np.ndarray, Crop]] = []
        self._queue: list[AddCrops] = []
        self._runner, self.learning = JobRunner(self), state.new_activity()
        self.learning.pending_work = "learning from the photographs"
        self.learning.changed.connect(detecting.changed)
        state.data_replaced.connect(self._cancel)
        state.project_closing.connect(self._drawn_boxes.clear)

    @property
    def drawn_boxes(self) -> list[np.ndarray]:
        """The boxes that the user drew on this photograph, whose crops are still in the data."""
        view, added = self._detecting.view, self._state.document.data.added
        if self._detecting.saved_model or not (view and added):
            return []
        return [
            box
            for on, box, crop in self._drawn_boxes
            if on is view.photograph and crop in added.crops
        ]

    def add_false_alarm(self, x: float, y: float) -> None:
        """Add the box at a point of the photograph to the data, as a false alarm."""
        view = self._detecting.view
        if view and (at := view.box_at(x, y, self._detecting.threshold)) is not None:
            self._enqueue(partial(crops.with_false_alarm, scan=view.scan, box=view.found.boxes[at]))

    def add_missed(self, box: np.ndarray) -> None:
        """Add the contents of a box to the data, as an object that was missed."""
        view, search = self._detecting.view, self._detecting.search

        def add_crops(data: Dataset) -> Task[Dataset]:
            assert view is not None
            data = yield from crops.with_missed(data, view.scan, box, search)
            assert data.added is not None
            self._drawn_boxes.append((view.photograph, box, data.added.crops[-1]))
            return data

        if view:
            self._enqueue(add_crops)

    def learn(self, photographs: Sequence[Photograph]) -> None:
        state, album = self._state, self._detecting.photographs.album

        def done(learnt: mining.MiningResult) -> None:
            if learnt.is_worse:
                self.made_worse.emit(learnt.summary)
            else:
                state.open(learnt.into(state.document), replace(state.view, step=None, sample=None))
            state.status_message.emit(learnt.summary)

        if album and self._may_add():
            work = partial(mining.learn, state.document, album, photographs)
            self.learning.start("Learning from the photographs", work, done)

    def _may_add(self) -> bool:
        if self._detecting.saved_model:
            self._state.status_message.emit(
                "A saved model cannot learn, because its training crops are not open."
            )
        elif self.learning.busy:
            self._state.status_message.emit(
                "The model is learning from the photographs. Wait, or cancel that."
            )
        return not (self._detecting.saved_model or self.learning.busy or self._detecting.obstacle)

    def _enqueue(self, add_crops: AddCrops) -> None:
        """Queue the crop of a click. Each is added to the data that the one before produced."""
        view = self._detecting.view
        if view and crops.is_for_testing(view.photograph, view.album, self._state.document):
            self._state.status_message.emit(
                "This photograph is in the test set, so the model must not learn from it."
            )
        elif self._may_add():
            self._queue.append(add_crops)
            if not self._runner.busy:
                self._add_next()

    def _add_next(self) -> None:
        state = self._state

        def done(data: Dataset) -> None:
            waiting, count = self._queue, data.samples - state.document.data.samples
            state.open(
                crops.with_extended_data(state.document, data), replace(state.view, step=None)
            )
            name = data.class_names[data.codes[-1]]
            undo = key_names("Ctrl+Z")
            state.status_message.emit(
                f"Added {counted(count, 'crop')} to “{name}”. {undo} undoes that."
            )
            self._queue = waiting
            self._add_next()

        if self._queue:
            self._runner.submit(partial(self._queue.pop(0), state.document.data), done)

    def _cancel(self) -> None:
        self._runner.cancel()
        self._queue = []
        if self.learning.busy:
            self.learning.cancel()
            self._state.status_message.emit("Learning has stopped, since the data has changed.")
