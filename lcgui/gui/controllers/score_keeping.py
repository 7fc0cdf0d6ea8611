"""Keeps the score of the detector on screen, as a result of the project."""

from dataclasses import replace
from itertools import count

from lcgui.core.base.tasks import Task
from lcgui.core.detection import kept_score
from lcgui.core.results.declaration import Result
from lcgui.core.results.detector_score import DetectorScoreRequest
from lcgui.gui.controllers.detecting import Detecting
from lcgui.gui.controllers.state import State


class ScoreKeeping:
    def __init__(self, state: State, detecting: Detecting) -> None:
        self._state, self._detecting = state, detecting
        self._activity = state.new_activity()
        self._activity.pending_work = "a detector's score that is being kept"

    @property
    def can_keep(self) -> bool:
        return self._detecting.is_scored and self._detecting.saved_model is None

    def keep(self) -> None:
        state, detecting = self._state, self._detecting
        found, album = detecting.detector, detecting.photographs.album
        searched, before = detecting.score.value, detecting.measured_before
        if not (self.can_keep and found and album and searched):
            return
        document, step = state.document, detecting.earlier_step

        def work() -> Task[Result]:
            score = yield from kept_score.describe(document, album.name, found, searched, before)
            if step is not None:
                score = replace(score, model=f"{score.model} (at step {step:,} of its training)")
            request, data = DetectorScoreRequest.of(document, step), document.data
            return Result(request, score, data.identity, data.name)

        state.work.choices.add(document)
        self._activity.start("Keeping the score", work, self._add)

    def _add(self, new: Result) -> None:
        state, kept = self._state, self._state.results_of(DetectorScoreRequest)
        for old in kept:
            is_same = (old.request, old.data) == (new.request, new.data)
            if is_same and (old.value.digest, old.value.now) == (new.value.digest, new.value.now):
                state.status_message.emit(f"This score is already kept, as “{old.value.name}”.")
                return
        taken = {result.value.name for result in kept}
        name = next(x for n in count(len(kept) + 1) if (x := f"detector {n}") not in taken)
        state.add_result(replace(new, value=replace(new.value, name=name)))
        state.status_message.emit(f"Kept the score, as “{name}”.")
