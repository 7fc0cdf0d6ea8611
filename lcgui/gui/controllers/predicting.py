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
from lcgui.core.comparing import submission, test_sets
from lcgui.core.comparing.predictions import OpenedModel, Predictions
from lcgui.core.comparing.submission import SampleSubmission
from lcgui.core.data.dataset import Identity, fingerprinting
from lcgui.core.formats.export import write_table
from lcgui.core.learning import settings_text
from lcgui.core.project import applying, saved_models
from lcgui.core.project.own_files import refuse_input
from lcgui.core.project.saved_models import SavedModel
from lcgui.core.results.declaration import Result
from lcgui.core.results.predictions import OpenModelRequest, PredictionsRequest
from lcgui.gui.controllers.scoring import Scoring
from lcgui.gui.controllers.state import State
from lcgui.gui.controllers.training import Training
from lcgui.gui.controllers.writes import Writes

T = TypeVar("T")

REFITTED, EVERY_ROW, ON_SCREEN = "refitted", "every row", "on screen"
ModelChoice = str | Result
"""The choice of a model: `REFITTED`, `EVERY_ROW`, `ON_SCREEN`, or an opened model."""


class Predicting(QObject):
    changed = Signal()

    def __init__(self, state: State, training: Training, scoring: Scoring, writes: Writes) -> None:
        super().__init__(state)
        self._state, self._training, self._scoring, self._writes = state, training, scoring, writes
        self._choice: ModelChoice | None = None
        self._shown: Result | None = None
        self._refitted: dict[str, SavedModel] = {}
        """The open document's refitted models, so that saving and applying train each only once."""
        self._opening, self.applying = state.new_activity(), state.new_activity()
        self.applying.changed.connect(self._release_input)
        state.changed.connect(self._on_document_changed)
        state.results_changed.connect(self.changed)
        state.data_replaced.connect(self._forget_choice)
        state.project_closing.connect(self._on_project_closing)

    @property
    def models(self) -> list[Result]:
        """The saved models that were opened."""
        return self._state.results_of(OpenModelRequest)

    @property
    def predictions(self) -> list[Result]:
        return self._state.results_of(PredictionsRequest)

    @property
    def choices(self) -> dict[ModelChoice, str]:
        """The models that can be applied, each with its description."""
        document = self._state.document
        model = settings_text.value_text("model", document.settings.model)
        rows = counted(document.data.samples, "row")
        choices: dict[ModelChoice, str] = {
            REFITTED: f"{model}, refitted on all {rows}"
            + " that are not locked" * bool(document.locked),
            ON_SCREEN: f"{model}, as it is on screen",
        }
        if applying.may_use_every_row(document, self._state.work.results):
            rows = counted(document.whole_data.samples, "row")
            choices[EVERY_ROW] = f"{model}, refitted on all {rows}, the locked ones too"
        for each in self.models:
            choices[each] = f"{each.data_name}: {each.value.title}"
        return choices

    @property
    def default_choice(self) -> ModelChoice:
        """The default model: the refitted one, unless a refit would drop weights set by hand."""
        return REFITTED if self._state.document.start is None else ON_SCREEN

    @property
    def choice(self) -> ModelChoice:
        """The model to apply: the one last chosen or opened for this data, or else the default."""
        if self._choice is not None and self._choice in self.choices:
            return self._choice
        return self.default_choice

    @property
    def shown(self) -> Result | None:
        """The predictions to show: the latest, unless the user has picked others."""
        results = self.predictions
        return self._shown if self._shown in results else next(reversed(results), None)

    def choose(self, choice: ModelChoice) -> None:
        self._choice = choice
        self.changed.emit()

    def show(self, result: Result) -> None:
        self._shown = result
        self.changed.emit()

    def remove(self, result: Result) -> None:
        self._state.remove_result(result)

    def save(self, choice: ModelChoice, path: Path) -> None:
        if make_model := self._model_job(choice):

            def work() -> Task[None]:
                saved_models.write(path, (yield from make_model()))

            self._writes.start(path, work)

    def open(self, path: Path) -> None:
        def done(opened: OpenedModel) -> None:
            for each in self.models:
                if each.value.sha256 == opened.sha256 and each.source == path:
                    self._choice = each
                    self._show_page()
                    return
            self._choice = Result(
                OpenModelRequest(), opened, Identity(), escape_undecodable(path.name), source=path
            )
            self._add(self._choice)

        self._opening.start(f"Opening {path.name}", partial(applying.open_model, path), done)

    def apply(self, path: Path) -> None:
        if self.applying.busy:
            self._state.status_message.emit("A model is being applied. Wait for it, or cancel it.")
            return
        choice, document, name = self.choice, self._state.document, escape_undecodable(path.name)
        if (make_model := self._model_job(choice)) is None:
            return
        model_title = self.choices[choice]

        def work() -> Task[Result]:
            saved = yield from make_model()
            data = yield from applying.read(path, saved.description)
            own = "" if isinstance(choice, Result) else f" ({document.data.name})"
            if own and _same_file(data.path, document.origin.path) and not data.layout.split:
                data = replace(data, notes=(applying.TRAINING_DATA_NOTE, *data.notes))
            found = yield from applying.predict(saved, data, model_title + own)
            found.summary, found.mistakes  # noqa: B018 (cached here, off the GUI thread)
            is_test = choice != EVERY_ROW and test_sets.is_test_file(data.path, document)
            if found.evaluation and is_test:
                notes = (applying.look_note(document), *found.notes)
                found = yield from add_look(replace(found, notes=notes))
            yield from fingerprinting(data)
            return Result(PredictionsRequest(), found, data.identity, name, source=path)

        def done(result: Result) -> None:
            self._shown = None
            self._add(result)

        add_look = self._scoring.counter_for(document)
        self.applying.pending_work = f"the predictions for {name}"
        self.applying.start(f"Predicting {name}", work, done)
        self._state.work.other_inputs["predicting"] = (path,)

    def export(self, found: Predictions, path: Path) -> None:
        self._writes.start(path, lambda: write_table(path, *found.table()))

    def read_sample(
        self, result: Result, done: Callable[[SampleSubmission | None], object]
    ) -> None:
        """Read the sample submission that lies beside some predictions' data, if there is one."""
        self._opening.start(
            "Looking for a sample submission",
            lambda: submission.read_sample(submission.find_sample(result.source)),
            done,
        )

    def submit(
        self, found: Predictions, sample: SampleSubmission | None, probabilities: bool, path: Path
    ) -> None:
        def work() -> str:
            refuse_input(path, {sample.path} if sample else set())
            return submission.write(path, found, sample, probabilities)

        self._writes.start(path, work, self._state.status_message.emit)

    def _model_job(self, choice: ModelChoice) -> Callable[[], Task[SavedModel]] | None:
        """Return a job that gives the chosen model, based on what is on screen now."""
        document, refitted = self._state.document, self._refitted
        run, model = self._training.model_run or self._training.run, self._training.model
        if choice == ON_SCREEN:
            current = self._training.finished and run is self._training.run
            if run is None or model is None or not current:
                self._state.status_message.emit(
                    self._training.hint or "The model is still training."
                )
                return None
            return partial(_finished_task, saved_models.of_run(run, document, model))

        def make() -> Task[SavedModel]:
            if isinstance(choice, Result):
                return applying.reopen(choice.value, choice.source)
            if choice not in refitted:
                refit = applying.refit_on_every_row if choice == EVERY_ROW else applying.refit
                refitted[choice] = yield from refit(document)
            return refitted[choice]

        return make

    def _add(self, result: Result) -> None:
        self._state.add_result(result)
        self._show_page()

    def _show_page(self) -> None:
        self._state.set_view(workspace="inspect", page="predictions")
        self.changed.emit()

    def _on_document_changed(self) -> None:
        self._refitted = {}
        self.changed.emit()

    def _forget_choice(self) -> None:
        self._choice = None

    def _release_input(self) -> None:
        if not self.applying.busy:
            self._state.work.other_inputs.pop("predicting", None)

    def _on_project_closing(self) -> None:
        self._choice = self._shown = None
        self._opening.cancel()
        self.applying.cancel()


def _finished_task(value: T) -> Task[T]:
    yield from ()
    return value


def _same_file(one: Path | None, other: Path | None) -> bool:
    return one is not None and other is not None and files.same(one, other)
