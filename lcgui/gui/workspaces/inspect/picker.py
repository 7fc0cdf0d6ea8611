"""Which sample is being inspected: the state's picked one, or a picture from elsewhere."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from lcgui.core.document.view import View
from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.formats.images import image_file
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.controllers.state import State


class Picker(QObject):
    changed = Signal()

    def __init__(self, state: State, detecting: Detecting, parent: QObject) -> None:
        super().__init__(parent)
        self._state, self._detecting = state, detecting
        self._subject: InspectedSample | None = None
        self._reading = Lane(self)
        state.changed.connect(self._follow_data)
        state.view_changed.connect(self._follow_view)

    @property
    def subject(self) -> InspectedSample | None:
        """With none picked, a sample that the model has not seen, of the last (positive) class."""
        document, row = self._state.document, self._state.view.sample
        if self._subject is None and document.data.samples:
            unpicked = row is None or row >= document.data.samples
            if unpicked:
                data = document.data
                row = int((document.validates * len(data.classes) + data.codes).argmax())
            self._subject = InspectedSample.of_row(document.data, row or 0)
        return self._subject

    def pick(self, row: int) -> None:
        self._state.look(sample=int(row))

    def open_picture(self, path: Path) -> None:
        self._detecting.photographs.offer(path, partial(self._read, path))

    def _read(self, path: Path) -> None:
        data = self._state.document.data
        if data.images is None:  # other data arrived while the file was being chosen
            self._state.noticed.emit(f"{data.name} is not a set of pictures.")
            return

        def done(subject: InspectedSample) -> None:
            self._state.look(sample=None)
            self._set(subject)

        self._reading.submit(
            lambda: InspectedSample(data, None, image_file.read_like(path, data), path.name), done
        )

    def _follow_data(self) -> None:
        data, subject = self._state.document.data, self._subject
        if subject is not None and subject.data is not data:
            self._reading.cancel()
            # A dropped picture outlasts a switch of features.
            stays = subject.row is None and subject.data.images is data.images
            self._set(replace(subject, data=data) if stays else None)

    def _follow_view(self, before: View) -> None:
        if before.sample != self._state.view.sample:
            self._set(None)

    def _set(self, subject: InspectedSample | None) -> None:
        self._subject = subject
        self.changed.emit()
