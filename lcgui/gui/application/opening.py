"""The dialogs for opening data, projects, models and recovery copies."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from lcgui.core.base import files
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.data.dataset import ReadOptions
from lcgui.core.features.weights import FILE, PretrainedWeights
from lcgui.core.project import SUFFIX, MovedDataError, Relink, Stored
from lcgui.core.project.reading import unsaved_in
from lcgui.core.project.saved_models import begins_as_model
from lcgui.core.project.work import Work
from lcgui.gui import preferences
from lcgui.gui.application.columns import ColumnsDialog
from lcgui.gui.application.saving import Callback, Saving, bullet_list
from lcgui.gui.controllers.datasets import Datasets
from lcgui.gui.controllers.jobs import JobRunner
from lcgui.gui.controllers.predicting import Predicting
from lcgui.gui.controllers.projects import Projects
from lcgui.gui.controllers.recovery import Recovery, RecoveryCopy
from lcgui.gui.controllers.state import State
from lcgui.gui.widgets.basic import ask
from lcgui.gui.widgets.files import choose_file, choose_folder
from lcgui.gui.workspaces.panels.data_buttons import choose_test

Relinks = dict[str, Relink]
BeginProject = Callable[[Stored, Relinks], object]


class Opening(QObject):
    def __init__(
        self,
        window: QWidget,
        state: State,
        datasets: Datasets,
        projects: Projects,
        recovery: Recovery,
        saving: Saving,
        predicting: Predicting,
    ) -> None:
        super().__init__(window)
        self._window, self._state, self._datasets = window, state, datasets
        self._projects, self._recovery, self._saving = projects, recovery, saving
        self._predicting = predicting
        self._preparing, self._recovery_reader = state.new_activity(), JobRunner(self)
        self._preparing.pending_work = "preparing the pedestrian files"
        datasets.opened.connect(preferences.remember)
        datasets.columns_needed.connect(self._ask_columns)
        datasets.file_changed.connect(self._offer_changed_file)
        datasets.failed.connect(self.show_error)

    def show_error(self, message: str) -> None:
        ask(self._window, message, {"OK": None})

    def open(self, path: Path) -> None:
        """Open data, a model or a project.

        Undo takes back the opening of data. A project replaces the open one.
        """
        if begins_as_model(path):
            self._predicting.open(path)
        elif path.suffix.lower() == SUFFIX:
            self._open_project(path, self._projects.begin, {})
        else:
            self._datasets.read(path)

    def open_neighbouring_lesson(self, path: Path, to_end: bool) -> None:
        """Open a bundled lesson at its first step or, if `to_end` is true, at its last."""

        def loaded(stored: Stored) -> None:
            def begin() -> None:
                self._state.begin(self._state.work.run_on(stored.project, to_end))

            self._saving.before_closing_project(begin, self._state.work.kept_for_next_lesson)

        self._projects.load(path, {}, loaded, lambda error: self.show_error(str(error)))

    def open_file(self) -> None:
        choose_file(self._window, "Open data, a project, a lesson or a model", self.open)

    def open_folder(self) -> None:
        choose_folder(self._window, "Open a folder of images or of pedestrian features", self.open)

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._datasets.read(text)
        else:
            self._state.status_message.emit(
                "The clipboard has no cells. Copy some from a spreadsheet first."
            )

    def choose_test(self) -> None:
        choose_test(self._window, self._state, self._datasets)

    def new(self) -> None:
        self._saving.before_closing_project(partial(self._state.begin, Work.new()))

    def offer_recovery(self) -> None:
        self._offer_copies(self._recovery.abandoned())

    def _offer_copies(self, copies: list[RecoveryCopy]) -> None:
        """Offer to recover the copies, one at a time.

        Those that are not reached are released, so that the next start offers them.
        """
        if not copies:
            return
        copy, *others = copies

        def begin(stored: Stored, relinks: Relinks) -> None:
            self._state.begin(Work.recovered(stored.project))
            if all(relink.path for relink in relinks.values()):
                self._recovery.take_over(copy)
            else:  # only the copy has the work that uses the missing data, so offer it again
                copy.release()

        def release_all(rest: list[RecoveryCopy]) -> None:
            for each in rest:
                each.release()

        def recover() -> None:
            release_all(others)
            self._open_project(copy.path, begin, {})

        def discard() -> None:
            copy.discard()
            self._offer_copies(others)

        def ask_user(names: list[str]) -> None:
            stamp = files.file_stamp(copy.path)
            when = time.strftime("%d %B at %H:%M", time.localtime(stamp and stamp.modified / 1e9))
            text = f"lcgui closed with unsaved work on {when}. Recover it?\n\n{bullet_list(names)}"
            later = partial(release_all, copies)
            ask(
                self._window, text.strip(), {"Recover": recover, "Discard": discard, "Later": later}
            )

        self._recovery_reader.submit(
            partial(unsaved_in, copy.path), ask_user, failed=lambda _: ask_user([])
        )

    def prepare(self) -> None:
        choose_folder(self._window, "Choose the raw pedestrian folder", self.prepare_folder)

    def prepare_folder(self, folder: Path, overwrite: bool = False) -> None:
        def work() -> Task[list[Path]]:
            from lcgui.core.formats.pedestrians import preparing

            return (yield from preparing.prepare(folder, overwrite))

        def done(files: list[Path]) -> None:
            text = f"Wrote {', '.join(file.name for file in files)} in {files[0].parent}."
            ask(self._window, text, {"Open the data": partial(self.open, files[0]), "Close": None})

        def failed(error: LcguiError) -> None:
            if existing := getattr(error, "existing", None):
                text = f"These files already exist: {', '.join(file.name for file in existing)}."
                replace = partial(self.prepare_folder, folder, overwrite=True)
                ask(self._window, text, {"Replace them": replace, "Keep them": None}, safe=True)
            else:
                self.show_error(str(error))

        self._preparing.start("Preparing the pedestrian files", work, done, failed)

    def ask_for_weights(
        self, weights: PretrainedWeights, retry_after: Callable[[Callable[[], Task[None]]], object]
    ) -> None:
        """Ask where to get pretrained weights.

        Unless the user cancels, `retry_after` is called with the task that fetches them.
        """
        text = (
            f"This needs the weights of {weights.title}, a download of {weights.megabytes}.\n\n"
            f"They come from huggingface.co/{weights.repository} ({weights.licence}), and are "
            f"kept for next time. None of your data is sent.\n\nIf you already have the file "
            f"{FILE}, choose its folder."
        )
        choose = partial(
            choose_folder,
            self._window,
            f"Choose the folder with the weights of {weights.title}",
            lambda folder: retry_after(partial(weights.copy_from, folder)),
        )
        download = partial(retry_after, weights.download)
        ask(
            self._window,
            text,
            {f"Download {weights.megabytes}": download, "Choose a folder…": choose, "Cancel": None},
        )

    def _ask_columns(
        self,
        source: Path | str,
        options: ReadOptions,
        reason: str,
        read: Callable[[ReadOptions], object],
    ) -> None:
        ColumnsDialog(self._window, source, options, reason, read).open()

    def _offer_changed_file(self, path: Path, message: str) -> None:
        text = (
            f"{message}\n\nYou can open the changed file as new data. It starts an untitled "
            "project, and Undo brings you back."
        )
        answers = {"Open it as new data": partial(self._datasets.read, path), "Cancel": None}
        ask(self._window, text, answers, safe=True)

    def _open_project(self, path: Path, begin: BeginProject, relinks: Relinks) -> None:
        """Read a project, and only then ask about unsaved work and open it."""

        def confirmed(stored: Stored) -> None:
            if files.file_stamp(path) == stored.file_stamp:
                begin(stored, relinks)
            else:  # the user chose to save to this same file, so read it again
                self._open_project(path, begin, relinks)

        def failed(error: LcguiError) -> None:
            if isinstance(error, MovedDataError):
                self._ask_for_data(
                    error, lambda more: self._open_project(path, begin, relinks | more)
                )
            else:
                self.show_error(str(error))

        self._projects.load(
            path,
            relinks,
            lambda stored: self._saving.before_closing_project(partial(confirmed, stored)),
            failed,
        )

    def _ask_for_data(self, error: MovedDataError, reopen: Callable[[Relinks], object]) -> None:
        def retry(found: Path | None, may_differ: bool = False) -> None:
            reopen({error.sha256: Relink(found, may_differ)})

        answers: dict[str, Callback | None] = {
            "Find the file…": partial(choose_file, self._window, "Find the data", retry),
            "Find the folder…": partial(choose_folder, self._window, "Find the data", retry),
        }
        if error.differing is not None:
            cost = (
                "If you use it anyway, earlier runs and results are marked as being of older data."
            )
            answers["Use it anyway"] = partial(retry, error.differing, True)
        else:
            cost = "If you open without it, the runs, steps and settings that use it are left out."
            answers["Open without it"] = partial(retry, None)
        ask(self._window, f"{error}\n\n{cost}", answers | {"Cancel": None})
