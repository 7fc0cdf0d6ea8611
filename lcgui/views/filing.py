"""The conversations about files: what to open, where to save, and whether work may be lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from lcgui import preferences
from lcgui.core.dataset import ReadOptions
from lcgui.core.document import Document
from lcgui.core.errors import LcguiError
from lcgui.core.presets import Recipe
from lcgui.core.project import SUFFIX, MovedDataError, Project, Relink
from lcgui.core.tasks import Task
from lcgui.keeper import Keeper
from lcgui.opener import Opener
from lcgui.state import State
from lcgui.views.columns import ColumnsDialog
from lcgui.widgets.basic import ask
from lcgui.widgets.files import choose_file, choose_folder, choose_target

Then = Callable[[], object]


class Filing(QObject):
    def __init__(self, window: QWidget, state: State, opener: Opener, keeper: Keeper) -> None:
        super().__init__(window)
        self._window, self._state, self._opener, self._keeper = window, state, opener, keeper
        self._preparing = state.new_activity()
        opener.opened.connect(preferences.remember)
        opener.columns_wanted.connect(self._ask_columns)
        keeper.data_moved.connect(self._ask_for_data)
        for source in (opener, keeper):
            source.failed.connect(self.complain)

    def complain(self, message: str) -> None:
        ask(self._window, message, {"OK": None})

    def open(self, path: Path) -> None:
        """Data, which undo takes back, or a project, which replaces the current one."""
        if path.suffix.lower() == SUFFIX:
            self.settle(partial(self._keeper.open, path))
        else:
            self._opener.read(path)

    def open_file(self) -> None:
        choose_file(self._window, "Open data, a project or a lesson", self.open)

    def open_folder(self) -> None:
        choose_folder(self._window, "Open a folder of images or of pedestrian features", self.open)

    def paste(self) -> None:
        if text := QApplication.clipboard().text():
            self._opener.read(text)
        else:
            self._state.noticed.emit("The clipboard holds no cells. Copy some in a spreadsheet.")

    def choose_test(self) -> None:
        path = self._state.document.data.path
        choose = choose_folder if path is not None and path.is_dir() else choose_file
        choose(self._window, "Choose the test set", self._opener.attach_test)

    def new(self) -> None:
        self.settle(lambda: self._keeper.begin(Project(Document.example(Recipe()))))

    def save(self, then: Then = lambda: None) -> None:
        if self._keeper.path is None:
            self.save_as(then)
        else:
            self._keeper.save(self._keeper.path, then)

    def save_as(self, then: Then = lambda: None) -> None:
        name = self._keeper.path.stem if self._keeper.path else "project"
        self._choose_target(name, lambda path: self._keeper.save(path, then))

    def save_lesson(self) -> None:
        self._choose_target("lesson", self._keeper.save_lesson)

    def _choose_target(self, name: str, save: Callable[[Path], object]) -> None:
        def chosen(path: Path) -> None:
            target = path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX)
            if target != path and target.exists():
                answers = {"Replace it": partial(save, target), "Cancel": None}
                ask(self._window, f"{target.name} already exists.", answers, safe=True)
            else:
                save(target)

        choose_target(self._window, "Save", name, {SUFFIX[1:]: "lcgui project or lesson"}, chosen)

    def settle(self, then: Then) -> None:
        """Go on once nothing unsaved can be lost."""
        rest = partial(self._settle_displaced, then)
        if self._keeper.unsaved:
            answers: dict[str, Then | None] = {"Save": partial(self.save, rest), "Discard": rest}
            ask(self._window, "Save your work first?", answers | {"Cancel": None})
        else:
            rest()

    def _settle_displaced(self, then: Then) -> None:
        if (earlier := self._keeper.displaced) is None:
            then()
            return
        show = partial(self._state.open, earlier)
        text = f"Your earlier work on {earlier.data.name} was not saved."
        ask(self._window, text, {"Go back to it": show, "Discard": then, "Cancel": None})

    def close_lesson(self) -> None:
        self.settle(self._keeper.close_lesson)

    def offer_recovery(self) -> None:
        for copy in self._keeper.abandoned()[:1]:
            answers: dict[str, Then | None] = {
                "Recover": partial(self.settle, partial(self._keeper.open, copy)),
                "Discard": partial(copy.unlink, missing_ok=True),
                "Later": None,
            }
            ask(self._window, "lcgui ended with unsaved work last time. Recover it?", answers)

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
                text = f"These files exist already: {', '.join(file.name for file in existing)}."
                replace = partial(self.prepare_folder, folder, overwrite=True)
                ask(self._window, text, {"Replace them": replace, "Keep them": None}, safe=True)
            else:
                self.complain(str(error))

        self._preparing.start("Preparing the pedestrian files", work, done, failed)

    def _ask_columns(self, source: Path | str, options: ReadOptions, reason: str) -> None:
        ColumnsDialog(
            self._window, source, options, reason, partial(self._opener.read, source)
        ).open()

    def _ask_for_data(self, path: Path, error: MovedDataError, relinks: dict[str, Relink]) -> None:
        def retry(found: Path | None, may_differ: bool = False) -> None:
            self._keeper.open(path, relinks | {error.sha256: Relink(found, may_differ)})

        answers: dict[str, Then | None] = {
            "Find the file…": partial(choose_file, self._window, "Find the data", retry),
            "Find the folder…": partial(choose_folder, self._window, "Find the data", retry),
        }
        if error.differing is not None:
            answers["Use it anyway"] = partial(retry, error.differing, True)
        else:
            answers["Open without it"] = partial(retry, None)
        ask(self._window, str(error), answers | {"Cancel": None})
