"""Saving a model, opening one, and applying either to new data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from lcgui.core.base import files
from lcgui.core.base.tasks import Task
from lcgui.core.base.words import counted, escape_undecodable
from lcgui.core.comparing.predictions import OpenedModel, Predictions
from lcgui.core.data.dataset import Identity, fingerprinting
from lcgui.core.document import Document
from lcgui.core.formats.export import write_table
from lcgui.core.learning import settings_text
from lcgui.core.project import applying, saved_models
from lcgui.core.project.saved_models import SavedModel
from lcgui.core.results.declaration import Result
from lcgui.core.results.predictions import OpenModelRequest, PredictionsRequest
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.controllers.writes import Writes

T = TypeVar("T")

REFITTED, ON_SCREEN = "refitted", "on screen"
Which = str | Result
"""`REFITTED`, `ON_SCREEN`, or an opened model."""
_LOOK = "This is the test set, so scoring it has been counted as a look."
_SEEN = "The model learnt from this very data, so these scores flatter it."


class Predicting(QObject):
    changed = Signal()

    def __init__(self, state: State, training: Training, scoring: Scoring, writes: Writes) -> None:
        super().__init__(state)
        self._state, self._training, self._scoring, self._writes = state, training, scoring, writes
        self._which: Which | None = None
        self._shown: Result | None = None
        self._refitted: dict[Document, SavedModel] = {}
        """The open document's, so that saving and applying train it once."""
        self._opening, self.applying = state.new_activity(), state.new_activity()
        self.applying.changed.connect(self._release)
        state.changed.connect(self._follow)
        state.results_changed.connect(self.changed)
        state.replaced.connect(self._forget_choice)
        state.leaving.connect(self._leave)

    @property
    def models(self) -> list[Result]:
        """The saved models that were opened."""
        return self._state.results_of(OpenModelRequest)

    @property
    def predictions(self) -> list[Result]:
        return self._state.results_of(PredictionsRequest)

    @property
    def choices(self) -> dict[Which, str]:
        """The models that can be applied, in words."""
        document = self._state.document
        model = settings_text.value_text("model", document.settings.model)
        rows = counted(document.data.samples, "row")
        choices: dict[Which, str] = {
            REFITTED: f"{model}, refitted on all {rows}",
            ON_SCREEN: f"{model}, as it is on screen",
        }
        for each in self.models:
            choices[each] = f"{each.data_name}: {each.value.title}"
        return choices

    @property
    def usual(self) -> Which:
        """A refit would drop weights that were set by hand."""
        return REFITTED if self._state.document.start is None else ON_SCREEN

    @property
    def which(self) -> Which:
        """The model to apply: the one that was chosen or opened since the data was."""
        if self._which is not None and self._which in self.choices:
            return self._which
        return self.usual

    @property
    def shown(self) -> Result | None:
        """The latest predictions, unless the user has picked others."""
        results = self.predictions
        return self._shown if self._shown in results else next(reversed(results), None)

    def use(self, which: Which) -> None:
        self._which = which
        self.changed.emit()

    def show(self, result: Result) -> None:
        self._shown = result
        self.changed.emit()

    def remove(self, result: Result) -> None:
        self._state.remove_result(result)

    def save(self, which: Which, path: Path) -> None:
        if making := self._making(which):

            def work() -> Task[None]:
                saved_models.write(path, (yield from making()))

            self._writes.start(path, work)

    def open(self, path: Path) -> None:
        def done(opened: OpenedModel) -> None:
            for each in self.models:
                if each.value.sha256 == opened.sha256 and each.source == path:
                    self._which = each
                    self._turn_to_page()
                    return
            self._which = Result(
                OpenModelRequest(), opened, Identity(), escape_undecodable(path.name), source=path
            )
            self._add(self._which)

        self._opening.start(f"Opening {path.name}", partial(applying.open_model, path), done)

    def apply(self, path: Path) -> None:
        if self.applying.busy:
            self._state.noticed.emit("A model is being applied. Wait for it, or cancel it.")
            return
        which, document, name = self.which, self._state.document, escape_undecodable(path.name)
        if (making := self._making(which)) is None:
            return
        whose = self.choices[which]

        def work() -> Task[Result]:
            saved = yield from making()
            data = yield from applying.read(path, saved.description)
            own = "" if isinstance(which, Result) else f" ({document.data.name})"
            if own and _same(data.path, document.origin.path) and not data.layout.split:
                data = replace(data, notes=(_SEEN, *data.notes))
            found = yield from applying.predict(saved, data, whose + own)
            found.summary, found.mistakes  # noqa: B018 (cached here, off the GUI thread)
            if found.evaluation and _is_test(data.path, document):
                found = yield from add_look(replace(found, notes=(_LOOK, *found.notes)))
            yield from fingerprinting(data)
            return Result(PredictionsRequest(), found, data.identity, name, source=path)

        def done(result: Result) -> None:
            self._shown = None
            self._add(result)

        add_look = self._scoring.look_adder(document)
        self.applying.awaited = f"the predictions for {name}"
        self.applying.start(f"Predicting {name}", work, done)
        self._state.work.other_inputs["predicting"] = (path,)

    def export(self, found: Predictions, path: Path) -> None:
        self._writes.start(path, lambda: write_table(path, *found.table()))

    def _making(self, which: Which) -> Callable[[], Task[SavedModel]] | None:
        """A job that gives the model, from what is on screen now."""
        document, refitted = self._state.document, self._refitted
        run, model = self._training.model_run or self._training.run, self._training.model
        if which == ON_SCREEN:
            current = self._training.finished and run is self._training.run
            if run is None or model is None or not current:
                self._state.noticed.emit(self._training.hint or "The model is still training.")
                return None
            return partial(_ready, saved_models.of_run(run, document, model))

        def make() -> Task[SavedModel]:
            if isinstance(which, Result):
                return applying.reopen(which.value, which.source)
            if document not in refitted:
                refitted[document] = yield from applying.refit(document)
            return refitted[document]

        return make

    def _add(self, result: Result) -> None:
        self._state.add_result(result)
        self._turn_to_page()

    def _turn_to_page(self) -> None:
        self._state.look(workspace="inspect", page="predictions")
        self.changed.emit()

    def _follow(self) -> None:
        self._refitted = {}
        self.changed.emit()

    def _forget_choice(self) -> None:
        self._which = None

    def _release(self) -> None:
        if not self.applying.busy:
            self._state.work.other_inputs.pop("predicting", None)

    def _leave(self) -> None:
        self._which = self._shown = None
        self._opening.cancel()
        self.applying.cancel()


def _ready(value: T) -> Task[T]:
    yield from ()
    return value


def _is_test(path: Path | None, document: Document) -> bool:
    """Whether a file is the document's test set, or holds its test share."""
    test = document.test or (document.locked.unsealed().path if document.locked else None)
    return _same(path, test)


def _same(one: Path | None, other: Path | None) -> bool:
    return one is not None and other is not None and files.same(one, other)
