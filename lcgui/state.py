"""What the window is working on. Views read it, call its methods, and listen to its signals."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from lcgui.core.document import Document
from lcgui.core.history import History
from lcgui.core.view import View
from lcgui.jobs import Activity

if TYPE_CHECKING:
    from lcgui.core.comparing.kept import Kept


class State(QObject):
    changed = Signal(object)
    """The document changed; the argument is the one before."""
    replaced = Signal()
    """Sent just before `changed` when the data was swapped outright: drop what is in flight."""
    view_changed = Signal(object)
    """The view changed; the argument is the one before."""
    kept_changed = Signal()
    class_picked = Signal()
    test_counted = Signal()
    presenting_changed = Signal()
    noticed = Signal(str)
    """A passing remark for the status bar."""
    activity_changed = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(document)
        self.view = View()
        self.kept: tuple[Kept, ...] = ()
        self.current_class = 0
        self._looks: Counter[object] = Counter()
        self.presenting = False
        self.in_gesture = False
        self.steps_taken = 0
        """Counts undo steps made or travelled; it stands still within a gesture."""
        self._gesture_has_step = False

    @property
    def document(self) -> Document:
        return self.history.current

    @property
    def test_looks(self) -> int:
        """How often the present test set has been scored."""
        return self._looks[self._test_set]

    @property
    def _test_set(self) -> object:
        return self.document.test or self.document.data.name

    def gesture(self, active: bool) -> None:
        """Begin or end a gesture. All of its edits make one undo step."""
        self.in_gesture, self._gesture_has_step = active, False

    def edit(self, document: Document) -> None:
        """Change the settings, the split, or some points."""
        before = self.document
        if document is not before:
            self._record(document)
            # A change shows at the run's end, unless the user is setting the weights at its start.
            step = self.view.step if document.start is before.start else 0
            same_rows = document.data.samples == before.data.samples
            old_view = self.view
            self.view = replace(
                old_view,
                step=None if document.start is None else step,
                sample=old_view.sample if same_rows else None,
            )
            self.changed.emit(before)  # first, so that no view sees a run of another model
            if self.view != old_view:
                self.view_changed.emit(old_view)

    def tune(self, **changes: Any) -> None:
        """Change settings, by their names in `Settings`."""
        self.edit(self.document.tuned(**changes))

    def open(self, document: Document, view: View | None = None) -> None:
        """Turn to other data, as one undo step."""
        before = self.document
        self._record(document)
        self._arrive(before, view or self._view_for_new_data())

    def begin(self, document: Document, view: View, kept: "tuple[Kept, ...]", looks: int) -> None:
        """Start on another project, with a new undo history."""
        before = self.document
        self.gesture(False)
        self.history, self.kept = History(document), kept
        self._looks = Counter({self._test_set: looks})
        self._arrive(before, view)
        self.kept_changed.emit()
        self.test_counted.emit()

    def undo(self) -> None:
        self._travel(-1)

    def redo(self) -> None:
        self._travel(1)

    def look(self, **changes: Any) -> None:
        """Change the view, by the names in `View`."""
        before = self.view
        self.view = replace(before, **changes)
        if self.view != before:
            self.view_changed.emit(before)

    def needs(self, control: str) -> bool:
        """Whether to show a control: while presenting, a lesson's step names those it needs."""
        return not self.presenting or self.view.controls is None or control in self.view.controls

    def pick_class(self, code: int) -> None:
        self.current_class = code
        self.class_picked.emit()

    def set_kept(self, kept: "tuple[Kept, ...]") -> None:
        self.kept = kept
        self.kept_changed.emit()

    def count_test_look(self) -> None:
        self._looks[self._test_set] += 1
        self.test_counted.emit()

    def present(self, presenting: bool) -> None:
        if presenting != self.presenting:
            self.presenting = presenting
            self.presenting_changed.emit()

    def new_activity(self) -> Activity:
        """Make a slot for long jobs, which the status bar will show. Call it once for each use."""
        activity = Activity(self)
        activity.changed.connect(self.activity_changed)
        return activity

    def _record(self, document: Document) -> None:
        if self._gesture_has_step:
            self.history.amend(document)
        else:
            self.history.push(document)
            self.steps_taken += 1
        self._gesture_has_step = self.in_gesture

    def _travel(self, by: int) -> None:
        if not self.history.can_move(by):
            return
        before = self.document
        self.gesture(False)
        self.history.move(by)
        self.steps_taken += 1
        old, new = before.data, self.document.data
        if new is old:
            self.changed.emit(before)
        elif new.layout == old.layout and (before.planar or new.name == old.name):
            self._arrive(before, replace(self.view, sample=None))
        else:
            self._arrive(before, self._view_for_new_data())

    def _view_for_new_data(self) -> View:
        return replace(self.view, window=None, axes=None, probe=None, step=None, sample=None)

    def _arrive(self, before: Document, view: View) -> None:
        data = self.document.data
        if view.sample is not None and view.sample >= data.samples:
            view = replace(view, sample=None)
        if view.axes is not None and max(view.axes) >= data.features:
            view = replace(view, axes=None)
        old_view, self.view = self.view, view
        self.current_class = min(self.current_class, len(data.classes))
        self.replaced.emit()
        self.changed.emit(before)
        self.view_changed.emit(old_view)
