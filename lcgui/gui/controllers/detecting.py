"""Keeps the boxes in step with the model and the photograph, and adds crops to the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.platforms import key_names
from lcgui.core.base.tasks import Progress, Task
from lcgui.core.base.words import counted
from lcgui.core.comparing.outcomes import Outcome
from lcgui.core.comparing.predictions import OpenedModel
from lcgui.core.data.dataset import Crop, Dataset
from lcgui.core.data.problem import Problem
from lcgui.core.data.search import Search
from lcgui.core.detection import album_search, crops, detection_view, detector, mining
from lcgui.core.detection.detector import Detector
from lcgui.core.detection.scoring import Curve
from lcgui.core.formats.boxes import albums
from lcgui.core.formats.images import image_file
from lcgui.core.learning.fitted import Model
from lcgui.core.project import applying
from lcgui.gui.controllers.jobs import Lane, courier
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.controllers.writes import Writes

Adding = Callable[[Dataset], Task[Dataset]]


@dataclass(frozen=True, eq=False)
class _Opened:
    """A saved model, which is used as it is."""

    outcome: Outcome
    search: Search
    name: str


class Detecting(QObject):
    """It works only while Detect is on screen. After an edit, `sight` lags until the new one."""

    changed = Signal()
    offered = Signal(object, object)
    """A picture seems to be a scene: its path, and what would otherwise be done with it, if any."""

    def __init__(self, state: State, training: Training, writes: Writes) -> None:
        super().__init__(state)
        self._state, self._training, self._writes = state, training, writes
        self.album: albums.Album | None = None
        self.place = 0
        self.detector: Detector | None = None
        self.sight: detection_view.DetectionView | None = None
        self.survey: album_search.AlbumSearch | None = None
        self.progress: Progress | None = None
        """Of the survey, while it is under way."""
        self.earlier: Curve | None = None
        """Just after learning: the detector of before, on the photographs that are scored now."""
        self._untaught: Detector | None = None
        self._drawn: list[tuple[albums.Photograph, np.ndarray, Crop]] = []
        self._failure, self._scenes, self._reopened = "", False, False
        self._opened: _Opened | None = None
        self._asked: dict[Lane, tuple[object, ...]] = {}
        self._proposer: tuple[Problem, Detector] | None = None
        self._clicks: list[Adding] = []
        self._proposing, self._making, self._looking = Lane(self), Lane(self), Lane(self)
        self._surveying, self._adding, self._peeking = Lane(self), Lane(self), Lane(self)
        self._recalling = Lane(self)
        self._reading, self.learning = state.new_activity(), state.new_activity()
        self.learning.awaited = "learning from the photographs"
        self.learning.changed.connect(self.changed)
        state.replaced.connect(self._forget)
        state.leaving.connect(self._leave)
        state.began.connect(self._follow)
        for signal in (
            state.changed, state.view_changed, state.outcomes_changed,
            training.model_changed, training.run_changed,
        ):  # fmt: skip
            signal.connect(self._follow)

    @property
    def search(self) -> Search:
        return self._opened.search if self._opened else self._state.document.search

    @property
    def opened(self) -> Outcome | None:
        return self._opened.outcome if self._opened else None

    @property
    def name(self) -> str:
        """Of the class that is looked for."""
        document = self._state.document
        own = document.data.class_names[document.positive_class or 0]
        return self._opened.name if self._opened else own

    @property
    def obstacle(self) -> str:
        return "" if self._opened else detector.obstacle_in(self._state.document.data)

    @property
    def hint(self) -> str:
        """Why there are no boxes, if that is more than a wait."""
        return self.obstacle or self._failure or ("" if self._opened else self._training.hint)

    @property
    def threshold(self) -> float:
        shown = self.sight.scan.detector if self.sight else self.detector
        return shown.threshold(self.search) if shown else self.search.threshold or 0

    @property
    def drawn(self) -> list[np.ndarray]:
        """The boxes that the user drew on this photograph, while their crops are in the data."""
        added = self._state.document.data.added
        if self._opened or not (self.sight and added):
            return []
        shown = self.sight.photograph
        return [box for on, box, crop in self._drawn if on is shown and crop in added.crops]

    # What the user does

    def open(self, path: Path) -> None:
        self._state.look(workspace="detect", scenes=False)
        self._read(path)

    def takes(self, path: Path) -> bool:
        """Whether what is dropped on the window is photographs, rather than data."""
        picture = image_file.is_picture(path.name)
        here = self._state.view.workspace == "detect"
        return here and (picture or (path.is_dir() and not self.obstacle))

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

        self._peeking.submit(partial(image_file.shape_of, path), done)

    def turn_to(self, place: int) -> None:
        if self.album:
            self.place = place % len(self.album.photographs)
            self._state.work.photograph = self.album.photographs[self.place].name
            self._follow()

    def tune(self, **changes: Any) -> None:
        search = replace(self.search, **changes)
        if self._opened:
            self._opened = replace(self._opened, search=search)
            self._follow()
        elif search != self.search:
            self._state.edit(replace(self._state.document, search=search))

    def use(self, outcome: Outcome | None) -> None:
        """A saved model that was opened or, with None, the one on screen."""

        def load() -> tuple[Detector, _Opened]:
            assert outcome is not None and isinstance(outcome.value, OpenedModel)
            saved = applying.reopen(outcome.value, outcome.source)
            found = saved.detector()
            return found, _Opened(outcome, saved.search, saved.name_of(found))

        def done(loaded: tuple[Detector | None, _Opened | None]) -> None:
            self._cancel(self._proposing, self._making)
            self.detector, self._opened = loaded
            self._follow()

        def failed(error: LcguiError) -> None:
            self.changed.emit()
            courier().unhandled.emit(str(error))

        if outcome is None:
            done((None, None))
        else:
            self._peeking.submit(load, done, failed=failed)

    def reject(self, x: float, y: float) -> None:
        """Add the box at a point of the photograph as a false alarm."""
        sight = self.sight
        if sight and (at := sight.box_at(x, y, self.threshold)) is not None:
            box = sight.found.boxes[at]
            self._add(partial(crops.with_false_alarm, scan=sight.scan, box=box))

    def mark(self, box: np.ndarray) -> None:
        """Add what is in a box as the object."""
        sight, search = self.sight, self.search

        def adding(data: Dataset) -> Task[Dataset]:
            assert sight is not None
            data = yield from crops.with_missed(data, sight.scan, box, search)
            assert data.added is not None
            self._drawn.append((sight.photograph, box, data.added.crops[-1]))
            return data

        if sight:
            self._add(adding)

    def learn(self, photographs: Sequence[albums.Photograph]) -> None:
        state, album, untaught = self._state, self.album, self.detector

        def done(learnt: mining.Learnt) -> None:
            state.open(learnt.into(state.document), replace(state.view, step=None, sample=None))
            self._untaught = untaught
            state.noticed.emit(learnt.summary)

        if album and self._may_add():
            work = partial(mining.learn, state.document, album, photographs)
            self.learning.start("Learning from the photographs", work, done)

    def export(self, folder: Path) -> None:
        found, album, search, name = self.detector, self.album, self.search, self.name
        inputs = self._state.work.inputs

        def work() -> Task[None]:
            assert found and album
            album_search.check_targets(folder, album, inputs)
            result = yield from album_search.survey(found, album, search, name)
            yield from album_search.export(folder, result, found.threshold(search), name)

        if found and album:
            said = f"Wrote the boxes and the marked pictures to {folder}."
            self._writes.start(
                folder / album_search.TABLE, work, lambda _: self._state.noticed.emit(said)
            )

    # Adding crops

    def _may_add(self) -> bool:
        if self._opened:
            self._state.noticed.emit("A saved model cannot learn: its crops are not open.")
        elif self.learning.busy:
            self._state.noticed.emit("It is learning from the photographs. Wait, or cancel that.")
        return not (self._opened or self.learning.busy or self.obstacle)

    def _add(self, adding: Adding) -> None:
        """One at a time, since each builds on the data that the one before gave."""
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

    # Following the model

    def _read(
        self, path: Path, shown: str = "", failed: Callable[[LcguiError], object] | None = None
    ) -> None:
        self._reopened = True
        take = partial(self._take, path=path.expanduser().absolute(), shown=shown)
        self._reading.start(f"Opening {path.name}", partial(albums.read, path), take, failed)

    def _reopen(self) -> None:
        """The project's photographs. It is whole without them, so their loss is only a remark."""
        work, self._reopened = self._state.work, True

        def failed(error: LcguiError) -> None:
            self._state.noticed.emit(f"The project's photographs were not reopened. {error}")

        if work.album:
            self._read(work.album, work.photograph, failed)

    def _take(self, album: albums.Album, path: Path | None = None, shown: str = "") -> None:
        self._cancel(self._looking, self._surveying, self._recalling)
        names, work = [each.name for each in album.photographs], self._state.work
        self.album, self.sight, self.survey, self.earlier = album, None, None, None
        self.place = names.index(shown) if shown in names else 0
        work.photographs, work.album, work.photograph = album.inputs, path, names[self.place]
        if shown and shown not in names:
            self._state.noticed.emit(f"{shown} is no longer among the photographs.")
        if album.notes:
            self._state.noticed.emit(" ".join(album.notes))
        self._follow()

    def _cancel(self, *lanes: Lane) -> None:
        for lane in lanes:
            lane.cancel()
            self._asked.pop(lane, None)

    def _forget(self) -> None:
        """The boxes of other crops would mislead; those of more or fewer crops merely lag."""
        self._adding.cancel()
        self._cancel(self._recalling)
        self._clicks, self._failure, self._untaught, self.earlier = [], "", None, None
        if self.learning.busy:
            self.learning.cancel()
            self._state.noticed.emit("Learning has stopped, since the data has changed.")
        if not self._opened:
            self._cancel(self._proposing, self._making, self._looking, self._surveying)
            self.detector = self._proposer = self.survey = self.progress = None
            shape = self._state.document.data.layout.image_shape
            if self.sight and (self.obstacle or self.sight.scan.detector.shape != shape):
                self.sight = None

    def _leave(self) -> None:
        self._reading.cancel()
        self.album = self.sight = self._opened = None
        self._scenes, self._reopened, self._drawn = False, False, []

    def _ask(self, lane: Lane, key: tuple, work: Callable, done: Callable, **more: Any) -> None:
        """Unless just this was asked of the lane before."""

        def arrived(value: Any) -> None:
            self._failure = ""
            done(value)
            self._follow()

        def failed(error: LcguiError) -> None:
            self._failure, self.sight, self.survey, self.progress = str(error), None, None, None
            self.changed.emit()

        if self._asked.get(lane) != key:
            self._asked[lane] = key
            lane.submit(work, arrived, failed=failed, **more)

    def _follow(self) -> None:
        view = self._state.view
        if self._opened and self._opened.outcome not in self._state.work.outcomes:
            self._opened = self.detector = self.sight = None
        if view.workspace != "detect":
            self._cancel(*(x for x in (self._proposing, self._surveying) if x.busy))
            return
        if view.scenes and not self._scenes:
            self._reading.start("Drawing synthetic scenes", albums.synthetic, self._take)
        elif not (view.scenes or self._reopened or self.album):
            self._reopen()
        self._scenes = view.scenes
        model, problem = self._training.model, self._training.problem
        if self.album and model and problem and not (self._opened or self.obstacle):
            self._make(model, problem)
        if self.album and self.detector:
            self._look(self.album, self.detector)
        self.changed.emit()

    def _make(self, model: Model, problem: Problem) -> None:
        proposer = self._proposer[1] if self._proposer and self._proposer[0] is problem else None
        if proposer or detector.slides(model, problem.data.layout.kind):
            work = partial(Detector.of, model, problem, proposer)
            self._ask(self._making, (model, problem), work, partial(setattr, self, "detector"))
        else:

            def done(found: Detector) -> None:
                self._proposer = problem, found

            self._ask(self._proposing, (problem,), partial(detector.proposer, problem), done)

    def _look(self, album: albums.Album, found: Detector) -> None:
        search, photograph = replace(self.search, threshold=None), album.photographs[self.place]
        work = partial(
            detection_view.look_at, found, album, photograph, search, self.name, self.sight
        )
        self._ask(self._looking, (found, photograph, search), work, partial(setattr, self, "sight"))
        key = found, album, search
        if self._asked.get(self._surveying, key) != key:
            self._cancel(self._surveying, self._recalling)
            self.survey = self.progress = self.earlier = None
        settled = self._opened or not (self._training.busy or self._making.busy)
        if self._state.view.page == "score" and album.annotated and settled:
            annotated = replace(album, photographs=tuple(album.annotated))
            scoring = partial(album_search.survey, found, annotated, search, self.name)
            self._ask(self._surveying, key, scoring, self._surveyed, progress=self._advance)
            if self.survey and self._untaught and not self._opened:
                untaught = replace(self._untaught, photographs=found.photographs)
                scoring = partial(album_search.survey, untaught, annotated, search, self.name)
                self._ask(self._recalling, key, scoring, self._recalled)

    def _recalled(self, result: album_search.AlbumSearch) -> None:
        self.earlier = result.curve

    def _surveyed(self, result: album_search.AlbumSearch) -> None:
        self.survey, self.progress = result, None

    def _advance(self, progress: Progress) -> None:
        self.progress = progress
        self.changed.emit()
