"""Tracks the sample being inspected: the state's picked one, or a picture from a file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from lcgui.core.document.view import View
from lcgui.core.explaining.inspection import InspectedSample
from lcgui.core.formats.images import image_file
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.state import State


class SamplePicker(QObject):
    changed = Signal()

    def __init__(self, state: State, detecting: Detecting, parent: QObject) -> None:
        super().__init__(parent)
        self._state, self._detecting = state, detecting
        self._subject: InspectedSample | None = None
        self._reading = JobRunner(self)
        state.changed.connect(self._on_document_changed)
        state.view_changed.connect(self._on_view_changed)

    @property
    def subject(self) -> InspectedSample | None:
        """The sample being inspected.

        If none is picked, it is a sample of the last (positive) class that the model has not seen.
        """
        document, row = self._state.document, self._state.view.sample
        if self._subject is None and document.data.samples:
            unpicked = row is None or row >= document.data.samples
            if unpicked:
                data = document.data
                row = int((document.validates * len(data.classes) + data.codes).argmax())
            self._subject = InspectedSample.of_row(document.data, row or 0)
        return self._subject

    def pick(self, row: int) -> None:
        self._state.set_view(sample=int(row))

    def open_picture(self, path: Path) -> None:
        self._detecting.photographs.check_for_scene(path, partial(self._read, path))

    def _read(self, path: Path) -> None:
        data = self._state.document.data
        if data.images is None:  # other data arrived while the file was being chosen
            self._state.status_message.emit(f"{data.name} is not a set of pictures.")
            return

        def done(subject: InspectedSample) -> None:
            self._state.set_view(sample=None)
            self._set(subject)

        self._reading.submit(
            lambda: InspectedSample(data, None, image_file.read_like(path, data), path.name), done
        )

    def _on_document_changed(self) -> None:
        data, subject = self._state.document.data, self._subject
        if subject is not None and subject.data is not data:
            self._reading.cancel()
            # A dropped picture stays when only the features change.
            stays = subject.row is None and subject.data.images is data.images
            self._set(replace(subject, data=data) if stays else None)

    def _on_view_changed(self, before: View) -> None:
        if before.sample != self._state.view.sample:
            self._set(None)

    def _set(self, subject: InspectedSample | None) -> None:
        self._subject = subject
        self.changed.emit()
