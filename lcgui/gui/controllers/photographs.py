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
from lcgui.gui.controllers.jobs import Lane
from lcgui.gui.controllers.state import State


class Photographs(QObject):
    changed = Signal()
    offered = Signal(object, object)
    """A picture seems to be a scene: its path, and what would otherwise be done with it, if any."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self.album: albums.Album | None = None
        self.place = 0
        self._shows_scenes = self._tried_reading = False
        self._reading, self._measuring = state.new_activity(), Lane(self)
        state.leaving.connect(self._leave)
        state.view_changed.connect(self._follow_view)

    def open(self, path: Path) -> None:
        self._state.look(workspace="detect", scenes=False)
        self._read(path)

    def offer(self, path: Path, otherwise: Callable[[], object], whole: bool = True) -> None:
        """Ask before a scene is taken for a crop. `otherwise` classifies it, if `whole`."""
        data = self._state.document.data
        shape = data.layout.image_shape
        if shape is None or detector.obstacle_in(data) or not image_file.is_picture(path.name):
            otherwise()
            return

        def done(own: Any) -> None:
            if detector.is_scene(own, shape):
                self.offered.emit(path, otherwise if whole else None)
            else:
                otherwise()

        self._measuring.submit(partial(image_file.shape_of, path), done)

    def turn_to(self, place: int) -> None:
        if self.album:
            self.place = place % len(self.album.photographs)
            self._state.work.photograph = self.album.photographs[self.place].name
            self.changed.emit()

    def _follow_view(self) -> None:
        """Load the synthetic scenes, or the project's photographs, once Detect is on screen."""
        state, work = self._state, self._state.work

        def failed(error: LcguiError) -> None:
            state.noticed.emit(f"The project's photographs were not reopened. {error}")

        if state.view.workspace != "detect":
            return
        if state.view.scenes and not self._shows_scenes:
            self._reading.start("Drawing synthetic scenes", albums.synthetic, self._take)
        elif work.album and not (state.view.scenes or self._tried_reading or self.album):
            self._read(work.album, work.photograph, failed)
        self._shows_scenes = state.view.scenes

    def _read(
        self, path: Path, shown: str = "", failed: Callable[[LcguiError], object] | None = None
    ) -> None:
        self._tried_reading = True
        take = partial(self._take, path=path.expanduser().absolute(), shown=shown)
        self._reading.start(f"Opening {path.name}", partial(albums.read, path), take, failed)

    def _take(self, album: albums.Album, path: Path | None = None, shown: str = "") -> None:
        names, work = [each.name for each in album.photographs], self._state.work
        self.album, work.album, work.other_inputs["photographs"] = album, path, album.inputs
        if shown and shown not in names:
            self._state.noticed.emit(f"{shown} is no longer among the photographs.")
        if album.notes:
            self._state.noticed.emit(" ".join(album.notes))
        self.turn_to(names.index(shown) if shown in names else 0)

    def _leave(self) -> None:
        self._reading.cancel()
        self.album, self._shows_scenes, self._tried_reading = None, False, False
