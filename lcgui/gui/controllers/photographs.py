"""Opens the photographs that Detect searches, and knows which one is shown."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.errors import LcguiError
from lcgui.core.detection import detector
from lcgui.core.formats.boxes import albums
from lcgui.core.formats.images import image_file
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.state import State


class Photographs(QObject):
    changed = Signal()
    scene_found = Signal(object, object)
    """Sent when a picture looks like a whole scene and not a crop.

    The arguments are its path, and a function that classifies it whole, or None.
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.album: albums.Album | None = None
        self.index = 0
        self._shows_scenes = self._tried_reading = False
        self._own_set: Path | None = None
        self._reading, self._measuring = state.new_activity(), JobRunner(self)
        state.project_closing.connect(self._on_project_closing)
        state.view_changed.connect(self._on_view_changed)

    def open(self, path: Path) -> None:
        self._state.set_view(workspace="detect", scenes=False)
        self._read(path)

    def check_for_scene(
        self, path: Path, otherwise: Callable[[], object], can_classify: bool = True
    ) -> None:
        """Send `scene_found` if a picture looks like a whole scene, and else call `otherwise`.

        If `can_classify` is true, `otherwise` classifies the picture, and is passed on with the
        signal.
        """
        data = self._state.document.data
        shape = data.layout.image_shape
        if (
            shape is None
            or detector.why_data_cannot_detect(data)
            or not image_file.is_picture(path.name)
        ):
            otherwise()
            return

        def done(picture_shape: Any) -> None:
            if detector.is_scene(picture_shape, shape):
                self.scene_found.emit(path, otherwise if can_classify else None)
            else:
                otherwise()

        self._measuring.submit(partial(image_file.shape_of, path), done)

    def select(self, index: int) -> None:
        if self.album:
            self.index = index % len(self.album.photographs)
            self._state.work.photograph = self.album.photographs[self.index].name
            self.changed.emit()

    def _on_view_changed(self) -> None:
        """Load photographs once Detect is on screen.

        They are the synthetic scenes, the project's own, or the set that the crops were cut from.
        """
        state, work = self._state, self._state.work
        own_set = state.document.origin.path if state.document.data.photographs else None

        def failed(error: LcguiError) -> None:
            state.status_message.emit(f"The project's photographs were not reopened. {error}")

        if state.view.workspace != "detect":
            return
        if state.view.scenes and not self._shows_scenes:
            self._reading.start("Drawing synthetic scenes", albums.synthetic, self._set_album)
        elif work.album and not (state.view.scenes or self._tried_reading or self.album):
            self._read(work.album, work.photograph, failed)
        elif own_set and own_set != self._own_set and not state.view.scenes:
            self._read(own_set)
        self._shows_scenes, self._own_set = state.view.scenes, own_set

    def _read(
        self, path: Path, shown: str = "", failed: Callable[[LcguiError], object] | None = None
    ) -> None:
        self._tried_reading = True
        set_album = partial(self._set_album, path=path.expanduser().absolute(), shown=shown)
        self._reading.start(f"Opening {path.name}", partial(albums.read, path), set_album, failed)

    def _set_album(self, album: albums.Album, path: Path | None = None, shown: str = "") -> None:
        names, work = [each.name for each in album.photographs], self._state.work
        self.album, work.album, work.other_inputs["photographs"] = album, path, album.inputs
        if shown and shown not in names:
            self._state.status_message.emit(f"{shown} is no longer among the photographs.")
        if album.notes:
            self._state.status_message.emit(" ".join(album.notes))
        parts = [each.part for each in album.photographs]
        first = next((parts.index(x) for x in ("validation", "test") if x in parts), 0)
        self.select(names.index(shown) if shown in names else first)

    def _on_project_closing(self) -> None:
        self._reading.cancel()
        self.album, self._shows_scenes, self._tried_reading = None, False, False
        self._own_set = None
