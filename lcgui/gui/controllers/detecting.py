"""Keeps Detect's boxes and their score up to date with the model and the photograph."""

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
from lcgui.core.detection.kept_score import Measured
from lcgui.core.detection.scoring import Curve
from lcgui.core.formats.boxes.albums import Album
from lcgui.core.formats.images import image_file
from lcgui.core.project import applying
from lcgui.core.results.declaration import Result
from lcgui.gui.controllers.jobs import JobRunner, executor
from lcgui.gui.controllers.photographs import Photographs
from lcgui.gui.controllers.query import Query
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.controllers.writes import Writes


@dataclass(frozen=True, eq=False)
class _SavedDetector:
    source: Result
    detector: Detector
    search: Search
    name: str


class Detecting(QObject):
    """Runs the detector, only while Detect is on screen.

    After an edit, `view` is the old one until the new one is ready.
    """

    changed = Signal()

    def __init__(
        self, state: State, training: Training, photographs: Photographs, writes: Writes
    ) -> None:
        super().__init__(state)
        self._state, self._training, self._writes = state, training, writes
        self.photographs = photographs
        self._saved: _SavedDetector | None = None
        self._loading = JobRunner(self)
        self._proposer: Query[Detector] = Query(self, self._update)
        self._detector: Query[Detector] = Query(self, self._update)
        self._view: Query[DetectionView] = Query(self, self._update)
        self.score: Query[AlbumSearch] = Query(self, self._update)
        self._earlier_detector: Query[Detector] = Query(self, self._update)
        self._earlier_score: Query[AlbumSearch] = Query(self, self._update)
        state.data_replaced.connect(self._on_data_replaced)
        for signal in (
            state.changed, state.view_changed, state.results_changed, photographs.changed,
            training.model_changed, training.run_changed,
        ):  # fmt: skip
            signal.connect(self._update)

    @property
    def detector(self) -> Detector | None:
        return self._saved.detector if self._saved else self._detector.value

    @property
    def view(self) -> DetectionView | None:
        return self._view.value

    @property
    def earlier_curve(self) -> Curve | None:
        """The model's curve from before it learnt from photographs, on those scored now."""
        return self._earlier_score.value.curve if self._earlier_score.value else None

    @property
    def measured_before(self) -> Measured | None:
        """The same curve, with that model's own threshold."""
        curve, found = self.earlier_curve, self._earlier_detector.value
        before = self._state.document.before_learning
        if not (curve and found and before):
            return None
        return Measured.of(curve, found.threshold(before.search))

    @property
    def is_scored(self) -> bool:
        """Whether the score is that of the model on screen, and nothing is still being computed."""
        queries = self._detector, self._earlier_detector, self._earlier_score
        busy = self._training.busy or any(query.busy for query in queries)
        return bool(self.score.value and self.score.value.curve) and not busy

    @property
    def earlier_step(self) -> int | None:
        """The step of training that is on screen, unless it is the last."""
        run, step = self._training.run, self._training.step
        is_last = run is None or self._training.model is run.model or step == run.steps[-1]
        return None if is_last else step

    @property
    def search(self) -> Search:
        return self._saved.search if self._saved else self._state.document.search

    @property
    def saved_model(self) -> Result | None:
        """The saved model that is used in place of the one on screen, if any."""
        return self._saved.source if self._saved else None

    @property
    def class_name(self) -> str:
        """The name of the class that is looked for."""
        document = self._state.document
        own = document.data.class_names[document.positive_class or 0]
        return self._saved.name if self._saved else own

    @property
    def obstacle(self) -> str:
        """Why the open data cannot be used for detection, or empty if it can."""
        return "" if self._saved else detector.why_data_cannot_detect(self._state.document.data)

    @property
    def ready(self) -> bool:
        """Whether there are photographs to search, and data or a saved model that can search."""
        return self.photographs.album is not None and not self.obstacle

    @property
    def hint(self) -> str:
        """Why there are no boxes. It is empty if they are only still being computed."""
        own = self._training.hint or self._proposer.error or self._detector.error
        return self.obstacle or ("" if self._saved else own) or self._view.error

    @property
    def threshold(self) -> float:
        shown = self.view.scan.detector if self.view else self.detector
        return shown.threshold(self.search) if shown else self.search.threshold or 0

    def accepts_drop(self, path: Path) -> bool:
        """Whether a path that was dropped on the window should open as photographs, not as data."""
        picture = image_file.is_picture(path.name)
        in_detect = self._state.view.workspace == "detect"
        return in_detect and (picture or (path.is_dir() and not self.obstacle))

    def set_search(self, **changes: Any) -> None:
        search = replace(self.search, **changes)
        if self._saved:
            self._saved = replace(self._saved, search=search)
            self._update()
        elif search != self.search:
            self._state.edit(replace(self._state.document, search=search))

    def use_model(self, opened: Result | None) -> None:
        """Choose the model to detect with: an opened saved model, or None for the one on screen."""

        def load() -> _SavedDetector | None:
            if opened is None:
                return None
            saved = applying.reopen(opened.value, opened.source)
            found = saved.detector()
            return _SavedDetector(opened, found, saved.search, saved.name_of(found))

        def done(saved: _SavedDetector | None) -> None:
            self._saved = saved
            self._update()

        def failed(error: LcguiError) -> None:
            self.changed.emit()
            executor().unhandled_error.emit(str(error))

        self._loading.submit(load, done, failed=failed)

    def export(self, folder: Path) -> None:
        found, album, search = self.detector, self.photographs.album, self.search
        name, inputs = self.class_name, self._state.work.inputs

        def work() -> Task[None]:
            assert found and album
            album_search.check_targets(folder, album, inputs)
            result = yield from album_search.search_album(found, album, search, name)
            yield from album_search.export(folder, result, found.threshold(search))

        if found and album:
            message = f"Wrote the boxes and the photographs to {folder}."
            table = folder / album_search.TABLE
            self._writes.start(table, work, lambda _: self._state.status_message.emit(message))

    def _on_data_replaced(self) -> None:
        """Drop the old data's detector.

        Its boxes stay on screen until the new ones are ready, but only if the crops keep their
        size.
        """
        self._proposer.clear()
        self._detector.clear()
        if not self._saved:
            shape = self._state.document.data.layout.image_shape
            keeps_boxes = self.view and self.view.scan.detector.shape == shape and not self.obstacle
            (self._view.stop if keeps_boxes else self._view.clear)()

    def _update(self, _: object = None) -> None:
        album = self.photographs.album
        if self._saved and self._saved.source not in self._state.work.results:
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
            photograph = album.photographs[self.photographs.index]
            work = partial(
                detection_view.build_view,
                found,
                album,
                photograph,
                search,
                self.class_name,
                self.view,
            )
            self._view.ask((found, photograph, search), work, self._update)
        self._ask_for_scores(found, album, search)
        self.changed.emit()

    def _ask_for_detector(self) -> None:
        model, problem = self._training.model, self._training.problem
        if model is None or problem is None:
            return
        self._proposer.clear_unless(problem)
        if self._proposer.value or detector.slides(model, problem.data.layout.kind):
            work = partial(Detector.of, model, problem, self._proposer.value)
            self._detector.ask((model, problem), work, self._update)
        else:
            self._detector.clear()
            self._proposer.ask(problem, partial(detector.proposer, problem), self._update)

    def _ask_for_scores(self, found: Detector | None, album: Album | None, search: Search) -> None:
        before = None if self._saved else self._state.document.before_learning
        self.score.clear_unless((found, album, search))
        self._earlier_detector.clear_unless(before)
        key = before, album, search, found and found.photographs
        self._earlier_score.clear_unless(key)
        model_is_final = self._saved or not (self._training.busy or self._detector.busy)
        on_score_page = self._state.view.page == "score"
        if not (found and album and album.annotated and model_is_final and on_score_page):
            return
        scoring = partial(
            album_search.search_album,
            album=album,
            search=search,
            name=self.class_name,
            only_scored=True,
        )
        self.score.ask((found, album, search), partial(scoring, found), self._update, self._update)
        if before and self.score.value:
            self._earlier_detector.ask(before, partial(detector.trained, before), self._update)
        if earlier := self._earlier_detector.value:
            work = partial(scoring, replace(earlier, photographs=found.photographs))
            self._earlier_score.ask(key, work, self._update)
