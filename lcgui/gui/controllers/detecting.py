"""Keeps the boxes and their score in step with the model and the photograph."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.search import Search
from lcgui.core.detection import album_search, detection_view, detector
from lcgui.core.detection.album_search import AlbumSearch
from lcgui.core.detection.detection_view import DetectionView
from lcgui.core.detection.detector import Detector
from lcgui.core.detection.scoring import Curve
from lcgui.core.formats.boxes.albums import Album
from lcgui.core.formats.images import image_file
from lcgui.core.project import applying
from lcgui.core.results.declaration import Result
from lcgui.gui.controllers.jobs import Lane, executor
from lcgui.gui.controllers.photographs import Photographs
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.controllers.writes import Writes


@dataclass(frozen=True, eq=False)
class _SavedDetector:
    link: Result
    detector: Detector
    search: Search
    name: str


class Detecting(QObject):
    """It works only while Detect is on screen. After an edit, `view` lags until the new one."""

    changed = Signal()

    def __init__(
        self, state: State, training: Training, photographs: Photographs, writes: Writes
    ) -> None:
        super().__init__(state)
        self._state, self._training, self._writes = state, training, writes
        self.photographs = photographs
        self._saved: _SavedDetector | None = None
        self._loading = Lane(self)
        self._proposer: Query[Detector] = Query(self, self._follow)
        self._detector: Query[Detector] = Query(self, self._follow)
        self._view: Query[DetectionView] = Query(self, self._follow)
        self.score: Query[AlbumSearch] = Query(self, self._follow)
        self._earlier_detector: Query[Detector] = Query(self, self._follow)
        self._earlier_score: Query[AlbumSearch] = Query(self, self._follow)
        state.replaced.connect(self._forget)
        for signal in (
            state.changed, state.view_changed, state.results_changed, photographs.changed,
            training.model_changed, training.run_changed,
        ):  # fmt: skip
            signal.connect(self._follow)

    @property
    def detector(self) -> Detector | None:
        return self._saved.detector if self._saved else self._detector.value

    @property
    def view(self) -> DetectionView | None:
        return self._view.value

    @property
    def earlier(self) -> Curve | None:
        """The curve of the model before it learnt from photographs, on those scored now."""
        return self._earlier_score.value.curve if self._earlier_score.value else None

    @property
    def search(self) -> Search:
        return self._saved.search if self._saved else self._state.document.search

    @property
    def opened(self) -> Result | None:
        """The saved model that is used in place of the one on screen."""
        return self._saved.link if self._saved else None

    @property
    def name(self) -> str:
        """The name of the class that is looked for."""
        document = self._state.document
        own = document.data.class_names[document.positive_class or 0]
        return self._saved.name if self._saved else own

    @property
    def obstacle(self) -> str:
        return "" if self._saved else detector.obstacle_in(self._state.document.data)

    @property
    def hint(self) -> str:
        """Why there are no boxes, if that is more than a wait."""
        own = self._training.hint or self._proposer.error or self._detector.error
        return self.obstacle or ("" if self._saved else own) or self._view.error

    @property
    def threshold(self) -> float:
        shown = self.view.scan.detector if self.view else self.detector
        return shown.threshold(self.search) if shown else self.search.threshold or 0

    def takes(self, path: Path) -> bool:
        """Whether what is dropped on the window is photographs, rather than data."""
        picture = image_file.is_picture(path.name)
        here = self._state.view.workspace == "detect"
        return here and (picture or (path.is_dir() and not self.obstacle))

    def tune(self, **changes: Any) -> None:
        search = replace(self.search, **changes)
        if self._saved:
            self._saved = replace(self._saved, search=search)
            self._follow()
        elif search != self.search:
            self._state.edit(replace(self._state.document, search=search))

    def use(self, link: Result | None) -> None:
        """Detect with a saved model that was opened or, with None, with the one on screen."""

        def load() -> _SavedDetector | None:
            if link is None:
                return None
            saved = applying.reopen(link.value, link.source)
            found = saved.detector()
            return _SavedDetector(link, found, saved.search, saved.name_of(found))

        def done(saved: _SavedDetector | None) -> None:
            self._saved = saved
            self._follow()

        def failed(error: LcguiError) -> None:
            self.changed.emit()
            executor().unhandled.emit(str(error))

        self._loading.submit(load, done, failed=failed)

    def export(self, folder: Path) -> None:
        found, album, search, name = self.detector, self.photographs.album, self.search, self.name
        inputs = self._state.work.inputs

        def work() -> Task[None]:
            assert found and album
            album_search.check_targets(folder, album, inputs)
            result = yield from album_search.survey(found, album, search, name)
            yield from album_search.export(folder, result, found.threshold(search), name)

        if found and album:
            said = f"Wrote the boxes and the marked pictures to {folder}."
            table = folder / album_search.TABLE
            self._writes.start(table, work, lambda _: self._state.noticed.emit(said))

    def _forget(self) -> None:
        """Drop the model of the old data. Its boxes may lag only if the crops keep their size."""
        self._proposer.clear()
        self._detector.clear()
        if not self._saved:
            shape = self._state.document.data.layout.image_shape
            lags = self.view and self.view.scan.detector.shape == shape and not self.obstacle
            (self._view.stop if lags else self._view.clear)()

    def _follow(self, _: object = None) -> None:
        album = self.photographs.album
        if self._saved and self._saved.link not in self._state.work.results:
            self._saved = None
            self._view.clear()
        if self.view and not (album and self.view.album is album):
            self._view.clear()
        if self._state.view.workspace != "detect":
            for query in (self._proposer, self.score, self._earlier_detector, self._earlier_score):
                query.stop()
            return
        if album and not (self._saved or self.obstacle):
            self._ask_for_detector()
        found, search = self.detector, replace(self.search, threshold=None)
        if album and found:
            photograph = album.photographs[self.photographs.place]
            work = partial(
                detection_view.look_at, found, album, photograph, search, self.name, self.view
            )
            self._view.ask((found, photograph, search), work, self._follow)
        self._ask_for_scores(found, album, search)
        self.changed.emit()

    def _ask_for_detector(self) -> None:
        model, problem = self._training.model, self._training.problem
        if model is None or problem is None:
            return
        self._proposer.expect(problem)
        if self._proposer.value or detector.slides(model, problem.data.layout.kind):
            work = partial(Detector.of, model, problem, self._proposer.value)
            self._detector.ask((model, problem), work, self._follow)
        else:
            self._proposer.ask(problem, partial(detector.proposer, problem), self._follow)

    def _ask_for_scores(self, found: Detector | None, album: Album | None, search: Search) -> None:
        before = None if self._saved else self._state.document.before_learning
        self.score.expect((found, album, search))
        self._earlier_detector.expect(before)
        self._earlier_score.expect(key := (before, album, search, found and found.photographs))
        settled = self._saved or not (self._training.busy or self._detector.busy)
        if not (
            found and album and album.annotated and settled and self._state.view.page == "score"
        ):
            return
        annotated = replace(album, photographs=tuple(album.annotated))
        scoring = partial(album_search.survey, album=annotated, search=search, name=self.name)
        self.score.ask((found, album, search), partial(scoring, found), self._follow, self._follow)
        if before and self.score.value:
            self._earlier_detector.ask(before, partial(detector.trained, before), self._follow)
        if earlier := self._earlier_detector.value:
            work = partial(scoring, replace(earlier, photographs=found.photographs))
            self._earlier_score.ask(key, work, self._follow)
