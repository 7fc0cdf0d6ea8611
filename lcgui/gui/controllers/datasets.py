"""Opens other data in the window. The current work stays until the new data is fully read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from lcgui.core import formats
from lcgui.core.base.errors import LcguiError
from lcgui.core.base.tasks import Task
from lcgui.core.comparing import test_sets
from lcgui.core.data.choices import DEFAULT_FEATURES
from lcgui.core.data.dataset import Dataset, ReadOptions, fingerprinting
from lcgui.core.data.examples import Recipe
from lcgui.core.document import Document, edits, opening
from lcgui.core.formats import bundled
from lcgui.gui.controllers.state import State


def _reading(path: Path, options: ReadOptions | None) -> Task[Dataset]:
    from lcgui.core.formats.boxes import detection_set

    options = options or detection_set.with_defaults(path, ReadOptions())
    return (yield from formats.read(path, options))


class Datasets(QObject):
    failed = Signal(str)
    opened = Signal(object)
    """Sent with the path of a file or folder that was read."""
    columns_needed = Signal(object, object, str, object)
    """Sent when the user must choose a table's columns.

    The arguments are its path or text, the options so far, the reason, and what to call with the
    options that are chosen.
    """
    file_changed = Signal(object, str)
    """Sent when the open table's columns cannot be chosen again, with its path and the reason."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._state = state
        self._activity = state.new_activity()
        self._pasted: tuple[Dataset, str] | None = None
        state.data_replaced.connect(self._activity.cancel)

    def read(
        self, source: Path | str, options: ReadOptions | None = None, rereading: bool = False
    ) -> None:
        """Open a file or folder. A string is read as pasted cells.

        With `rereading`, it is the open table with other columns, and not new data.
        """
        chosen, old = options or ReadOptions(), self._state.document
        rereading = rereading and source == self.table_source
        if isinstance(source, Path):
            title, reading = f"Opening {source.name}", _reading(source, options)
        else:
            title, reading = "Reading the pasted cells", formats.read_text(source, chosen)

        def work() -> Task[Document]:
            if rereading:
                yield from opening.check_unchanged(old)
            new = yield from opening.new_document(reading, old)
            return (yield from opening.reread(old, new)) if rereading else new

        def done(document: Document) -> None:
            if rereading and self._state.document is not old:
                self.read(source, options, rereading)
            elif document is not old:
                self._pasted = None if isinstance(source, Path) else (document.whole_data, source)
                self._open_loaded(document)
                if isinstance(source, Path):
                    self.opened.emit(source)

        self._activity.start(title, work, done, partial(self._on_failed, source, chosen, rereading))

    def _on_failed(
        self, source: Path | str, options: ReadOptions, rereading: bool, error: LcguiError
    ) -> None:
        if isinstance(error, formats.AmbiguousLabelError):
            names = " or ".join(f"“{name}”" for name in error.candidates[:4])
            why = f"Is the label {names}?" if names else str(error)
            self.columns_needed.emit(
                source, options, why, partial(self.read, source, rereading=rereading)
            )
        elif isinstance(error, opening.ChangedFileError):
            self.file_changed.emit(source, str(error))
        else:
            self.failed.emit(str(error))

    def bundled(self, key: str, then: Callable[[], object] = lambda: None) -> None:
        def done(document: Document) -> None:
            self._open_loaded(document)
            then()

        title = f"Loading {bundled.BUNDLED[key]}"
        work = partial(opening.new_document, bundled.load(key), self._state.document)
        self._activity.start(title, work, done)

    @property
    def table_source(self) -> Path | str | None:
        """The path or pasted text from which the open table can be read again, if any."""
        data, locked = self._state.document.data, self._state.document.locked
        if self._pasted is not None:
            pasted, text = self._pasted
            if pasted is data or (locked and locked.is_from(pasted) and locked.describes(data)):
                return text
        return data.path if data.images is None and data.layout.kind == "table" else None

    def choose_columns(self) -> None:
        self._state.set_view(workspace="inspect", page="data")

    def read_pixels(self, as_pictures: bool) -> None:
        """Read the open table of pixels again, as pictures or as plain columns."""
        data = self._state.document.data
        options = replace(data.options, features=DEFAULT_FEATURES)
        if data.path is not None:
            self.read(data.path, replace(options, pixels="auto" if as_pictures else "columns"))

    def relabel(self, name: str) -> None:
        self._reread(name, ())

    def leave_out(self, *names: str) -> None:
        self._reread(self._state.document.data.layout.label, names)

    def split_by(self, group: str | None, time: str | None) -> None:
        """Split the open table by other columns: see `ReadOptions.group` and `time`."""
        if (source := self.table_source) is not None:
            options = replace(self._state.document.data.options, group=group, time=time)
            self.read(source, options, rereading=True)

    def _reread(self, label: str | None, drop: tuple[str, ...]) -> None:
        if (source := self.table_source) is not None:
            options = self._state.document.data.options.changed(label, drop)
            self.read(source, options, rereading=True)

    def switch_features(self, features: str, then: Callable[[], object] = lambda: None) -> None:
        """Change the image feature. The split stays, so that the two can be compared."""
        data = self._state.document.data

        def done(data: Dataset) -> None:
            self._state.open(opening.with_features(self._state.document, data))
            then()

        if data.images is not None and features != data.layout.kind:
            self._compute_features(features, done)
        else:
            then()

    def prepare_features(self, features: str, done: Callable[[], object]) -> None:
        """Fetch what a slow feature needs and fill its cache, without switching to it."""
        self._compute_features(features, lambda _: done())

    def _compute_features(self, features: str, done: Callable[[Dataset], object]) -> None:
        data = self._state.document.data

        def work() -> Task[Dataset]:
            from lcgui.core.features import pictures

            converted = yield from pictures.with_features(data, features)
            yield from fingerprinting(converted)
            return converted

        self._activity.start("Computing the features", work, done)

    def attach_test(self, path: Path) -> None:
        """Set the test set.

        It is read at once, so that a file that does not match is refused now.
        """
        document = replace(self._state.document, test=path)

        def done(test: Dataset) -> None:
            self._state.edit(replace(self._state.document, test=path))
            self._state.status_message.emit(
                f"The test set is {test.name}: {test.samples:,} samples."
            )

        self._activity.start(f"Opening {path.name}", partial(test_sets.load, document), done)

    def example(self, recipe: Recipe) -> None:
        """Open an example as other data, even if it is of the kind that is open."""
        old = self._state.document
        self._open_drawing(Document.example(recipe, old.settings, share=old.share, held=old.held))

    def adjust_example(self, recipe: Recipe) -> None:
        """Change the size, noise or seed of the open example, as an edit."""
        old, new = self._state.document, Document.example(recipe)
        data = replace(new.data, classes=old.data.classes, derived_from=old.data.original)
        self._state.edit(replace(old, data=data, ranks=new.ranks, recipe=recipe))

    def clear(self) -> None:
        self._open_drawing(edits.clear(self._state.document))
        if self._state.view.tool != "brush":
            self._state.set_view(tool="point")

    def _open_drawing(self, document: Document) -> None:
        """Open a document of drawn points.

        If the open data was drawn too, the settings and the probe stay.
        """
        state = self._state
        if state.document.data.layout.kind == "drawn":
            state.open(document, replace(state.view, window=None, step=None))
        else:
            settings = opening.fresh_settings(state.document, document.data)
            state.open(replace(document, settings=settings, held=None))

    def _open_loaded(self, document: Document) -> None:
        state, left_detection_set = self._state, bool(self._state.document.data.photographs)
        state.open(document)
        if document.data.photographs:
            state.set_view(workspace="detect", scenes=False)
            state.status_message.emit(document.data.notes[0])
            return
        if left_detection_set and state.view.workspace == "detect":
            state.set_view(workspace="explore")
        if document.test is not None:
            state.status_message.emit(f"Found the test set “{document.test.name}”, for Final test.")
